/* MGM-FCI-MAX from end to end: from rows to a graph and one variable's Markov blanket. */
#pragma once

#include "core/train/causal/steps.h"

struct discovery {
    struct graph_settings settings;
    struct pag pag;
    double *stability; /* as steps_choose gives it */
    double outcome_p;  /* of the outcome's strongest association, corrected for their number */
    bool *blanket;
};

/* Settings that are 0 are chosen. The result is in the arena. */
MUST_USE bool discover(const struct steps_problem *problem, size_t outcome,
                       struct graph_settings settings, struct arena *arena,
                       struct discovery *discovery, struct error *err);
