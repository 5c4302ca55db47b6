#include "core/model/spline.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { TURNS_PER_PIECE = 4 };

static double past_last_knot(const struct spline *spline, double x)
{
    return spline->knot_count ? x - spline->knots[spline->knot_count - 1] : 0;
}

double spline_value(const struct spline *spline, double x)
{
    const double t = past_last_knot(spline, x), *tail = spline->tail;
    if (t > 0)
        return tail[0] + t * (tail[1] + t * (tail[2] + t * tail[3]));
    double value = spline->slope * x;
    for (size_t i = 0; i < spline->knot_count && x > spline->knots[i]; i++) {
        const double past = x - spline->knots[i];
        value += spline->weights[i] * past * past * past;
    }
    return value;
}

double spline_derivative(const struct spline *spline, double x)
{
    const double t = past_last_knot(spline, x), *tail = spline->tail;
    if (t > 0)
        return tail[1] + t * (2 * tail[2] + t * 3 * tail[3]);
    double derivative = spline->slope;
    for (size_t i = 0; i < spline->knot_count && x > spline->knots[i]; i++)
        derivative += 3 * spline->weights[i] * (x - spline->knots[i]) * (x - spline->knots[i]);
    return derivative;
}

/* A sum that is within rounding of 0, given the size of its terms, is meant to be 0. */
static double without_residue(double sum, double size)
{
    return fabs(sum) <= 16 * DBL_EPSILON * size ? 0 : sum;
}

bool spline_prepare(struct spline *spline, struct arena *arena, struct error *err)
{
    if (!ARENA_NEW(arena, spline->turns, TURNS_PER_PIECE * spline->knot_count, err))
        return false;
    for (size_t piece = 0; piece < spline->knot_count; piece++) {
        /* At a distance t past this knot, the derivative is a t² + b t + c. */
        const double knot = spline->knots[piece], c = spline_derivative(spline, knot);
        double a = 0, b = 0, a_size = 0, b_size = 0;
        for (size_t i = 0; i <= piece; i++) {
            const double weight = spline->weights[i], distance = knot - spline->knots[i];
            a += 3 * weight;
            b += 6 * weight * distance;
            a_size += 3 * fabs(weight);
            b_size += 6 * fabs(weight) * distance;
        }
        a = without_residue(a, a_size);
        b = without_residue(b, b_size);
        if (piece + 1 == spline->knot_count)
            memcpy(spline->tail, (double[]){spline_value(spline, knot), c, b / 2, a / 3},
                   sizeof spline->tail);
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
