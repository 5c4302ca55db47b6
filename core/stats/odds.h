/* Odds ratios across ordered groups of a score: deciles, quartiles or bands. */
#pragma once

#include "core/stats/roc.h"

struct odds_group {
    double cases, controls;
    double lowest, highest, mean; /* of its scores; NaN if it is empty */
};

/* Fills cut_count + 1 groups. For deciles, take the cuts from ranking_cuts. */
void odds_groups(const struct roc *roc, const double *cuts, size_t cut_count,
                 struct odds_group *groups);

/* With Woolf's interval, which is also that of a logistic regression on the groups. NaN if any of
 * the four counts is 0. */
struct estimate odds_ratio(const struct odds_group *group, const struct odds_group *reference);

/* Cochran and Armitage's test: the score test of a logistic slope on the group's number. */
struct chi_square odds_trend(const struct odds_group *groups, size_t count);
