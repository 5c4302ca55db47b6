#include "core/train/variant_quality.h"

#include <math.h>

struct tails {
    double all, as_rare;
};

/* Adds every count of heterozygotes on one side of that seen, each with its chance relative to
 * it: upwards for a step of 1, downwards for -1. */
static void add_side(const size_t genotypes[3], double step, struct tails *tails)
{
    double none = (double)genotypes[0], one = (double)genotypes[1], two = (double)genotypes[2];
    for (double chance = 1; chance > 1e-20 && isfinite(tails->all);) {
        chance *= step > 0 ? 4 * none * two / ((one + 2) * (one + 1))
                           : one * (one - 1) / (4 * (none + 1) * (two + 1));
        one += 2 * step;
        none -= step;
        two -= step;
        tails->all += chance;
        tails->as_rare += chance <= 1 + 1e-9 ? chance : 0;
    }
}

double hardy_weinberg_p(const size_t genotypes[3])
{
    struct tails tails = {1, 1};
    add_side(genotypes, 1, &tails);
    add_side(genotypes, -1, &tails);
    return tails.as_rare / tails.all;
}

struct variant_quality variant_quality_of(const double *copies, const size_t *rows, size_t count)
{
    size_t genotypes[3] = {0};
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = copies[rows ? rows[i] : i];
        if (isnan(value))
            continue;
        genotypes[(value >= 0.5) + (value >= 1.5)]++;
        sum += value;
    }
    const double called = (double)(genotypes[0] + genotypes[1] + genotypes[2]);
    return (struct variant_quality){called / (double)count, sum / (2 * called),
                                    hardy_weinberg_p(genotypes)};
}

enum quality_verdict quality_verdict(struct variant_quality quality, struct quality_floors floors)
{
    if (!(quality.call_rate > 0) || quality.call_rate < floors.call_rate)
        return QUALITY_UNCALLED;
    const double minor = fmin(quality.frequency, 1 - quality.frequency);
    /* The margin keeps 1 - 0.95 from falling short of 0.05. */
    if (minor <= 0 || minor + 1e-12 < floors.minor_frequency)
        return QUALITY_RARE;
    return quality.hardy_weinberg_p < floors.hardy_weinberg_p ? QUALITY_DISEQUILIBRIUM
                                                              : QUALITY_PASSED;
}

double linkage_r(const double *first, const double *second, size_t count)
{
    double n = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(first[i] + second[i]))
            continue;
        n++;
        a += first[i];
        b += second[i];
        aa += first[i] * first[i];
        bb += second[i] * second[i];
        ab += first[i] * second[i];
    }
    const double spread_a = n * aa - a * a, spread_b = n * bb - b * b;
    if (!(spread_a > 1e-12 * n * aa && spread_b > 1e-12 * n * bb))
        return 0;
    return (n * ab - a * b) / sqrt(spread_a * spread_b);
}
