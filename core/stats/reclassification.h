/* Whether a new score moves cases up and controls down from an old one (Pencina et al., Stat Med
 * 2008 and 2011). Intervals and tests use the asymptotic standard errors. */
#pragma once

#include "core/stats/estimate.h"

struct risk_scale {
    const double *score;
    const double *cuts; /* rising; the two scales need as many, but not the same ones */
    size_t cut_count;   /* with none, any change of score is a move: the continuous index */
};

struct reclassification {
    struct estimate total, cases, controls;
};

struct reclassification net_reclassification(struct risk_scale new_scale,
                                             struct risk_scale old_scale, const uint8_t *outcome,
                                             size_t count);

/* Integrated discrimination improvement. The scores must be probabilities. */
struct estimate integrated_improvement(const double *new_score, const double *old_score,
                                       const uint8_t *outcome, size_t count);
