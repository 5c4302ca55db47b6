/* Whether predicted probabilities match what happened. */
#pragma once

#include "core/stats/odds.h"

/* `observed` is the share with the outcome, of which the variance is `variance`. */
struct estimate observed_over_expected(double observed, double variance, double expected);

/* The mean squared error. `weight` may be NULL; otherwise it averages 1. */
struct estimate brier_score(const double *probability, const uint8_t *outcome, const double *weight,
                            size_t count);

/* With a degree of freedom for each group, as suits a model that was fitted on other rows. */
struct chi_square hosmer_lemeshow(const struct odds_group *groups, size_t count);

/* True positives less weighted false ones, for each person, if all above the cut are treated. */
double net_benefit(struct confusion confusion, double threshold);

/* Tested against 0 and 1. A value is NaN where the fit has no finite answer. */
struct recalibration {
    struct estimate intercept; /* with the slope held at 1 */
    struct estimate slope;
    size_t certain_rows; /* left out, since a probability of 0 or 1 has no log odds */
};

/* Logistic regressions on the log odds. */
MUST_USE bool recalibrate_binary(const double *probability, const uint8_t *outcome, size_t count,
                                 struct recalibration *result, struct arena *arena,
                                 struct error *err);

/* A Cox regression on log(-log(1 - probability)), up to the horizon. It has no intercept. */
MUST_USE bool recalibrate_censored(const double *probability, const double *time,
                                   const uint8_t *event, size_t count, double horizon,
                                   struct recalibration *result, struct arena *arena,
                                   struct error *err);

/* For one unit of the score, by Cox regression; NaN where that has no finite answer. */
MUST_USE bool hazard_ratio(const double *score, const double *time, const uint8_t *event,
                           size_t count, struct estimate *ratio, struct arena *arena,
                           struct error *err);
