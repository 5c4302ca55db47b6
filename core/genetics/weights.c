#include "core/genetics/weights.h"

static double weight_of_copies(const struct weights *weights, size_t variant, unsigned copies)
{
    const double per_copy = weights->per_copy[variant];
    return isnan(per_copy) ? weights->by_copies[variant][copies] : per_copy * copies;
}

double hardy_weinberg(double frequency, unsigned copies)
{
    const double other = 1 - frequency;
    return copies == 0   ? other * other
           : copies == 1 ? 2 * frequency * other
                         : frequency * frequency;
}

double weight_expected(const struct weights *weights, size_t variant, double frequency)
{
    if (!isnan(weights->per_copy[variant]))
        return weights->per_copy[variant] * 2 * frequency;
    double mean = 0;
    for (unsigned copies = 0; copies <= 2; copies++)
        mean += hardy_weinberg(frequency, copies) * weights->by_copies[variant][copies];
    return mean;
}

double weight_extreme(const struct weights *weights, size_t variant, int direction)
{
    double extreme = weight_of_copies(weights, variant, 0);
    for (unsigned copies = 1; copies <= 2; copies++) {
        const double weight = weight_of_copies(weights, variant, copies);
        extreme = direction * weight > direction * extreme ? weight : extreme;
    }
    return extreme;
}

void weights_finish(struct weights *weights, size_t count)
{
    enum { SUM_BITS = 62, SMALLEST_EXPONENT = -900 };
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most += isnan(weights->per_copy[i])
                    ? fmax(weight_extreme(weights, i, 1), -weight_extreme(weights, i, -1))
                    : 2 * fabs(weights->per_copy[i]);
    int exponent;
    frexp(most, &exponent);
    weights->units =
        ldexp(1, SUM_BITS - (exponent > SMALLEST_EXPONENT ? exponent : SMALLEST_EXPONENT));
}

void weights_moments(const struct weights *weights, const struct variant_set *set, double *mean,
                     double *deviation)
{
    double variance = *mean = set->frequencies ? 0 : NAN;
    for (size_t i = 0; set->frequencies && i < set->count; i++) {
        const double expected = weight_expected(weights, i, set->frequencies[i]);
        *mean += expected;
        for (unsigned copies = 0; copies <= 2; copies++) {
            const double gap = weight_of_copies(weights, i, copies) - expected;
            variance += hardy_weinberg(set->frequencies[i], copies) * gap * gap;
        }
    }
    *deviation = sqrt(variance);
}
