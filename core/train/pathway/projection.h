/* The principal components of those pathway effects, and pathway-by-smoking effects, that differ
 * between cases and controls. It is fitted on some people and frozen for everyone else. */
#pragma once

#include "core/train/pathway/predictors.h"
#include "core/train/pca.h"

/* One for each set of weights, with interactions, and one of the overall effects without. */
enum { PROJECTION_PLAIN = SET_COUNT, PROJECTION_COUNT };

struct feature {
    size_t pathway;
    bool interacts; /* times pack-years */
};

struct projection {
    struct feature *features; /* a row of the loadings for each */
    struct pca pca;
    struct matrix scores; /* of every person; a column for each component that there is */
};

struct projection_plan {
    const struct algebra *algebra;
    const struct predictors *predictors;
    const size_t *rows; /* the people to learn from */
    size_t row_count;
    double filter_p;
    size_t components;
};

MUST_USE bool projections_fit(const struct projection_plan *plan, struct arena *arena,
                              struct projection projections[PROJECTION_COUNT], struct error *err);
