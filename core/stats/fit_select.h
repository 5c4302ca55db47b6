/* Backward selection by likelihood ratio. */
#pragma once

#include "core/stats/fit.h"

/* Columns leave in groups, so that a category's indicators stay together. */
struct selection {
    const size_t *group_of; /* each column's; NULL if each column is its own group */
    size_t groups;
    const bool *forced; /* groups that never leave; may be NULL */
    double threshold;   /* a group leaves while its P value is the largest, and above this */
};

/* Fills kept[group] and, unless it is NULL, p[group]: its P value when it left, or at the end; NaN
 * if forced. Fits are lenient, so a collinear group leaves, and one that separates stays. */
MUST_USE bool fit_backward(const struct fit_problem *problem, const struct selection *selection,
                           bool *kept, double *p, struct error *err);
