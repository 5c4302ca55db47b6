#include "core/stats/scale.h"

#include <math.h>

struct scale scale_covering(double low, double high, size_t wanted_steps)
{
    /* Each end is divided first, since their difference may overflow. */
    double least = high / (double)wanted_steps - low / (double)wanted_steps;
    if (!(least > 0))
        least = low != 0 ? fabs(low) / 10 : 1;
    least = fmax(least, fmax(fabs(low) * 1e-12, 1e-300));
    const double exponent = floor(log10(least)), digits = least / pow(10, exponent) - 1e-9;
    const double step = digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10;
    const double width = step * pow(10, exponent), first = floor(low / width + 1e-9);
    const double steps = ceil(high / width - 1e-9) - first;
    return (struct scale){first, step, (int)exponent,
                          (size_t)fmin(fmax(steps, 1), (double)wanted_steps + 2)};
}

double scale_mark(const struct scale *scale, size_t index)
{
    const double whole = (scale->first + (double)index) * scale->step;
    return scale->exponent < 0 ? whole / pow(10, -scale->exponent)
                               : whole * pow(10, scale->exponent);
}
