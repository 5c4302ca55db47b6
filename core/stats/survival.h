/* Time to an event, with right censoring. Someone censored at the time of an event outlived it. */
#pragma once

#include "core/stats/estimate.h"
#include "core/stats/ranking.h"

struct follow_up {
    struct ranking time;
    const uint8_t *event;
    size_t events;
};

/* Borrows the events. ERR_INVALID if a time is negative. */
MUST_USE bool follow_up_make(const double *time, const uint8_t *event, size_t count,
                             struct follow_up *follow_up, struct arena *arena, struct error *err);

/* One step for each distinct time, of an event or of censoring. */
struct survival_step {
    double time, survival;
    double greenwood; /* the variance of the logarithm of survival */
    uint32_t at_risk, events;
};

struct survival_curve {
    struct survival_step *steps;
    size_t step_count, rows, events;
};

/* Kaplan and Meier's curve for each group. `group` may be NULL if there is one. */
MUST_USE struct survival_curve *kaplan_meier(const struct follow_up *follow_up,
                                             const uint32_t *group, size_t groups,
                                             struct arena *arena, struct error *err);

/* With Greenwood's interval on the log scale. NaN past the end of follow-up, unless none is left.
 */
struct estimate survival_at(const struct survival_curve *curve, double time);
size_t survival_at_risk(const struct survival_curve *curve, double time);
/* NaN if the curve stays above one half. */
double survival_median(const struct survival_curve *curve);

/* Turns follow-up into a weighted yes or no at a horizon: whether each row had the event by then,
 * and the inverse of its chance of staying uncensored that long. One censored sooner weighs 0. */
void survival_at_horizon(const struct follow_up *follow_up, double horizon, uint8_t *outcome,
                         double *weight);
