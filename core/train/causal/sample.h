/* Some rows of a mixed table, in the form that the graph is learnt from.
 *
 * A number becomes one feature with mean 0 and variance 1. A category of L classes becomes L - 1
 * orthonormal contrasts, centred, whose variances add up to 1: that scaling is Lee and Hastie's
 * weighting of the penalty. A missing cell is 0 in its features, which is their mean. */
#pragma once

#include "core/base/arena.h"
#include "core/stats/lanes.h"

enum { SAMPLE_MAX_VARIABLES = 500, SAMPLE_MAX_CLASSES = 64 };

struct measure {
    const double *values; /* by row; NaN where missing */
    bool categorical;     /* the values are then whole, from 0 and below SAMPLE_MAX_CLASSES */
};

struct measures {
    const struct measure *items;
    size_t count;
};

struct sampled {
    size_t first, width; /* its features; it has none if it is constant in these rows */
    size_t classes;      /* that occur; 0 for a number */
    double *values;      /* by row, padded with NaN, and with the classes numbered afresh */
    double *codes;       /* a class's features are codes[class * width...] */
    double *shares;      /* of each class */
    bool has_gaps;
};

struct sample {
    size_t rows, count, width;
    struct sampled *variables;
    double *features; /* one after another */
    double *gram;     /* width x width: their mean products */
};

/* `rows` may be NULL for the first `row_count`. */
MUST_USE bool sample_make(struct measures measures, const size_t *rows, size_t row_count,
                          struct arena *arena, struct sample *sample, struct error *err);

static inline size_t sample_padded(size_t rows)
{
    return (rows + LANES - 1) / LANES * LANES;
}

static inline double *sample_feature(const struct sample *sample, size_t feature)
{
    return sample->features + feature * sample->rows;
}
