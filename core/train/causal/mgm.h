/* The undirected mixed graphical model of Lee and Hastie (2015), with Sedgewick's (2016) penalty
 * for each type of edge.
 *
 * Given the others, a number is normal and a category multinomial, and two variables share the
 * weights between them. The fit minimises the mean negative log pseudolikelihood plus, for each
 * pair, its penalty times the norm of its weights. Two variables alone are joined when their
 * correlation is above half the penalty. */
#pragma once

#include "core/train/causal/sample.h"

/* Also the number of categories at an edge's ends. */
enum edge_type { EDGE_NUMBERS, EDGE_MIXED, EDGE_CATEGORIES, EDGE_TYPES };

struct mgm {
    const struct sample *sample;
    double *weights; /* between features, symmetric; the diagonal holds categories' intercepts */
    double *slopes;  /* row i: the gradient of the loss of feature i's own variable */
    double step;
};

/* Starts with no edges. The sample is borrowed. */
MUST_USE bool mgm_open(struct mgm *mgm, const struct sample *sample, struct arena *arena,
                       struct error *err);

/* Goes on from the last fit, until no gradient is further than `tolerance` from optimal. */
MUST_USE bool mgm_fit(struct mgm *mgm, const double penalties[EDGE_TYPES], double tolerance,
                      struct error *err);

/* The norm of the weights between two variables: 0 if they have no edge. */
double mgm_strength(const struct mgm *mgm, size_t a, size_t b);

/* Fills joined[count * count]. */
void mgm_edges(const struct mgm *mgm, bool *joined);
