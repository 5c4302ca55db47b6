/* A logistic model on the outcome's Markov blanket in a causal graph (Raghu et al. 2019). */
#pragma once

#include "core/train/causal/candidates.h"
#include "core/train/causal/discovery.h"
#include "core/train/regression.h"

struct causal_plan {
    struct graph_settings settings; /* 0 for those to be chosen */
    struct regression_plan regression;
};

/* It points into itself, so it stays where it was made. */
struct causal {
    const struct candidates *columns;
    const struct causal_plan *plan;
    struct discovery discovery;
    size_t *predictors; /* the variables of the blanket, in the order of data.predictors */
    struct dataset data;
    struct regression regression;
    bool *chosen_in_fold; /* by fold, then variable */
};

/* Learns the graph and the model, and then both again in each fold. */
MUST_USE bool causal_train(struct training *training, const struct candidates *columns,
                           const struct causal_plan *plan, struct arena *arena,
                           struct causal *causal, struct error *err);

size_t causal_times_chosen(const struct causal *causal, size_t folds, size_t variable);

/* Appends the artefact, loaded and checked, with the graph in about.training.graph. */
MUST_USE bool causal_write(const struct training *training, const struct causal *causal,
                           struct arena *arena, struct buffer *out, struct error *err);
