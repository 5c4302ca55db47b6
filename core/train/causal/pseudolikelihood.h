/* The smooth part of what mgm.h minimises, one variable at a time. */
#pragma once

#include "core/train/causal/mgm.h"

struct feature_list {
    size_t *items;
    size_t count;
};

/* A variable's mean negative log-likelihood given the others, but for a constant. Its weights must
 * be zero outside `used`. Sets its rows of mgm->slopes at `wanted`, which includes `used`, and on
 * the diagonal. `work` has room for a number for each padded row and class, and for each feature.
 */
double pseudolikelihood_loss(const struct mgm *mgm, const struct sampled *variable,
                             struct feature_list used, struct feature_list wanted, double *work);
