/* Significance analysis of microarrays (Tusher, Tibshirani and Chu 2001): which probes differ
 * between two or three groups, at a false discovery rate that is measured by permutation. */
#pragma once

#include "core/base/arena.h"
#include "core/stats/random.h"
#include "core/train/algebra.h"

enum { SAM_MAX_GROUPS = 3 };

struct sam_data {
    size_t probes, count, groups;
    const size_t *group; /* of each of `count` samples; no group is empty */
    /* Gives a probe's value in each sample, so that no copy of the whole matrix is needed. */
    void (*read)(const void *context, size_t probe, double *values);
    const void *context;
};

struct sam {
    double fudge;       /* s0, which keeps a tiny variance from making a large statistic */
    double *statistics; /* d of each probe; with two groups, positive if the second is higher */
    double *q_values;   /* the lowest false discovery rate at which each probe is called */
};

MUST_USE bool sam_run(const struct algebra *algebra, const struct sam_data *data,
                      size_t permutations, struct random *random, struct arena *arena,
                      struct sam *sam, struct error *err);
