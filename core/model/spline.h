/* A cubic spline as papers print it: slope × x, plus weight × max(x - knot, 0)³ for each knot.
 *
 * An expression could say the same, but its large terms nearly cancel, which interval arithmetic
 * cannot see. As one operation, its range is known exactly. */
#pragma once

#include "core/base/arena.h"

struct spline {
    double slope;
    const double *knots, *weights;
    size_t knot_count;
    /* Every x at which the spline or its derivative can turn. */
    double *turns;
    size_t turn_count;
    /* Past the last knot, as a polynomial in the distance from it. Far out there, the cubes of a
     * restricted spline would cancel to noise. */
    double tail[4];
};

/* Finds the turns, once the rest is set. */
MUST_USE bool spline_prepare(struct spline *spline, struct arena *arena, struct error *err);

double spline_value(const struct spline *spline, double x);
double spline_derivative(const struct spline *spline, double x);
