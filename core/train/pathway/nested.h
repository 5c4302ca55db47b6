/* The held-out AUC of each of a series of logistic models, each with more columns than the last.
 *
 * The searches fit up to millions of these, so none gets a Hessian of its own. The models share
 * one Gram matrix, whose leading blocks precondition conjugate gradients, and each starts where
 * the last one ended. They reach the same maximum as core/stats/fit.h, to about a hundredth of a
 * standard error. */
#pragma once

#include "core/stats/fit.h"
#include "core/train/algebra.h"

struct split {
    const size_t *train, *test; /* rows */
    size_t train_count, test_count;
};

struct nested_models {
    struct design design;
    const uint8_t *outcome; /* by row of the design */
    const size_t *widths;   /* how many leading columns each model has; never falling */
    size_t count;
};

/* Writes one AUC for each model. A column that the earlier ones explain is passed over. */
MUST_USE bool nested_aucs(const struct algebra *algebra, const struct nested_models *models,
                          const struct split *split, double *aucs, struct error *err);
