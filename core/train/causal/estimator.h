/* A predictor as a regression on its parents in the graph, for when it is unknown. A parent is any
 * neighbour that the marks allow to be a cause, other than the outcome. */
#pragma once

#include "core/train/causal/causal.h"

struct estimator {
    size_t *variables;   /* the predictor, then its parents */
    size_t count;        /* 0 if it cannot be estimated */
    struct dataset data; /* of those variables */
    struct spread *spreads;
    size_t own_terms; /* the design's first, which are the predictor's */
    struct fit fit;   /* on the other terms */
};

MUST_USE bool estimator_fit(const struct causal *causal, size_t variable, struct arena *arena,
                            struct estimator *estimator, struct error *err);

/* The `estimate` member of the predictor's declaration. */
void estimator_write(struct writer *writer, const struct estimator *estimator);

/* What that gives for values[], which is by variable. NaN if a parent's category is new to it. */
double estimator_apply(const struct estimator *estimator, const double *values);
