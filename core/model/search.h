/* Finds how high or low a node can go over all values of the unknown inputs that no rule denies.
 *
 * Branch and bound: a box of values gets a ceiling from interval arithmetic, and the box with the
 * highest ceiling is split until some real patient reaches it. Stopping early leaves a ceiling that
 * still holds, so the work can be capped. */
#pragma once

#include "core/model/dependence.h"

struct search {
    const struct dependence *dependence;
    const uint32_t *denied; /* conditions that must be false */
    size_t denied_count;
    /* Scratch space. */
    double *values, *point;
    struct span *spans, *slopes, *corner, *gradient;
    bool *narrowed;
};

struct extreme {
    bool possible; /* false if the rules leave no patient at all */
    bool exact;    /* whether a patient reaches the bound, to a millionth of it */
    double bound;
    double *where; /* the values of the best patient found, or NULL */
};

MUST_USE bool search_open(struct search *search, const struct dependence *dependence,
                          struct arena *arena, struct error *err);

/* `direction` is 1 for the highest value of `target` and -1 for the lowest. */
MUST_USE bool search_extreme(struct search *search, uint32_t target, double direction,
                             struct extreme *extreme, struct arena *arena, struct error *err);

/* Evaluates the graph at a point, into search->values, and says whether the rules allow it. */
bool search_visit(struct search *search, const double *point);
