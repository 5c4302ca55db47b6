/* StEPS (Sedgewick et al. 2016): settings under which subsamples agree about the graph.
 *
 * An edge that a share s of the subsamples have has the instability 2s(1 - s), the chance that two
 * of them disagree about it. */
#pragma once

#include "core/train/causal/fci.h"
#include "core/train/causal/independence.h"
#include "core/train/causal/mgm.h"

enum { STEPS_SUBSAMPLES = 20 };

struct graph_settings {
    double penalties[EDGE_TYPES];
    double alpha;
};

struct steps_problem {
    struct measures measures;
    const size_t *rows; /* NULL for the first row_count */
    size_t row_count;
    const uint8_t *strata; /* by row of the measures */
    uint64_t seed;
    size_t threads;
};

/* Chooses the penalties if the first is 0, and alpha if it is. Fills stability[count * count] with
 * the share of subsamples in which each edge then survives the tests. */
MUST_USE bool steps_choose(const struct steps_problem *problem, struct graph_settings *settings,
                           double *stability, struct error *err);

/* How data are searched, in the subsamples and in the whole. */
struct fci_plan steps_search_plan(struct independence *tests, double alpha);
