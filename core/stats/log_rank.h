/* Whether groups differ in survival, and the three groups that differ most. */
#pragma once

#include "core/stats/survival.h"

/* `group` is each row's, below `groups`. A group with no one at risk at any event adds no degree
 * of freedom; the test is NaN if fewer than two are left. */
MUST_USE bool log_rank(const struct follow_up *follow_up, const uint32_t *group, size_t groups,
                       struct chi_square *test, struct arena *arena, struct error *err);

struct best_cuts {
    double cuts[2];    /* scores that occur; one on a cut is in the higher group */
    double chi_square; /* the greatest of many, so no chi-square table gives its P value */
};

/* The cuts with the greatest log-rank statistic among those where risk rises from group to group
 * and each group holds at least `least_share` of the rows. All NaN if there are none.
 *
 * Every pair is tried for up to 1,000 distinct scores. Beyond that the candidates are 1,000
 * quantiles, or percentiles above 50,000 rows. */
MUST_USE bool best_two_cuts(const struct follow_up *follow_up, const struct ranking *score,
                            double least_share, struct best_cuts *best, struct arena *arena,
                            struct error *err);
