#include "core/model/spline.h"

#include <math.h>

enum { TURNS_PER_PIECE = 4 };

double spline_value(const struct spline *spline, double x)
{
    double value = spline->slope * x;
    for (size_t i = 0; i < spline->knot_count && x > spline->knots[i]; i++) {
        const double past = x - spline->knots[i];
        value += spline->weights[i] * past * past * past;
    }
    return value;
}

double spline_derivative(const struct spline *spline, double x)
{
    double derivative = spline->slope;
    for (size_t i = 0; i < spline->knot_count && x > spline->knots[i]; i++)
        derivative += 3 * spline->weights[i] * (x - spline->knots[i]) * (x - spline->knots[i]);
    return derivative;
}

bool spline_prepare(struct spline *spline, struct arena *arena, struct error *err)
{
    if (!ARENA_NEW(arena, spline->turns, TURNS_PER_PIECE * spline->knot_count, err))
        return false;
    for (size_t piece = 0; piece < spline->knot_count; piece++) {
        /* At a distance t past this knot, the derivative is a t² + b t + c. */
        const double knot = spline->knots[piece], c = spline_derivative(spline, knot);
        double a = 0, b = 0;
        for (size_t i = 0; i <= piece; i++) {
            a += 3 * spline->weights[i];
            b += 6 * spline->weights[i] * (knot - spline->knots[i]);
        }
        /* The form of the roots that survives a = 0, as past a restricted spline's last knot. */
        const double q = -(b + copysign(sqrt(b * b - 4 * a * c), b)) / 2;
        const double distances[TURNS_PER_PIECE] = {0, q / a, c / q, -b / (2 * a)};
        const double end = piece + 1 < spline->knot_count ? spline->knots[piece + 1] : INFINITY;
        for (size_t i = 0; i < TURNS_PER_PIECE; i++)
            if (distances[i] >= 0 && knot + distances[i] < end)
                spline->turns[spline->turn_count++] = knot + distances[i];
    }
    return true;
}
