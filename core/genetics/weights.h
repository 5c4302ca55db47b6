/* A weight for each variant of a set, and what each call adds to their sum.
 *
 * Sums are kept as 64-bit whole numbers of a unit fitted to the weights. Whole numbers add in any
 * order to the same bits, so a score is the same from any file, alone or in a cohort, on any number
 * of threads and with any instruction set. */
#pragma once

#include "core/genetics/calls.h"
#include "core/genetics/variant_set.h"

#include <math.h>

struct weights {
    const char *name;
    double *per_copy;       /* NaN where by_copies holds instead */
    double (*by_copies)[3]; /* NULL if every weight is per copy */
    double units;           /* in a weight of 1: a power of two */
};

/* Between whole numbers of copies, a weight that is not per copy is interpolated. */
static inline double weight_at(const struct weights *weights, size_t variant, uint16_t dosage)
{
    const double copies = (double)dosage / DOSAGE_ONE;
    if (!isnan(weights->per_copy[variant]))
        return weights->per_copy[variant] * copies;
    const double *steps = weights->by_copies[variant] + (dosage > DOSAGE_ONE);
    const double part = dosage > DOSAGE_ONE ? copies - 1 : copies;
    return steps[0] * (1 - part) + steps[1] * part;
}

static inline int64_t weight_units(const struct weights *weights, double weight)
{
    return (int64_t)(weight * weights->units);
}

/* The mean under Hardy-Weinberg proportions. */
double weight_expected(const struct weights *weights, size_t variant, double frequency);

/* The least (direction -1) or most (1) that a variant can add. */
double weight_extreme(const struct weights *weights, size_t variant, int direction);

/* Sets `units`, once every weight is in place. */
void weights_finish(struct weights *weights, size_t count);

/* Of the sum, for independent variants in Hardy-Weinberg proportions. NaN if any lacks a frequency.
 */
void weights_moments(const struct weights *weights, const struct variant_set *set, double *mean,
                     double *deviation);

/* The chance of 0, 1 or 2 copies. */
double hardy_weinberg(double frequency, unsigned copies);
