/* Quality control of variants, and the linkage between two. Both read copies of one allele by
 * person, from 0 to 2, with NaN where there is no call. */
#pragma once

#include <stddef.h>

struct variant_quality {
    double call_rate;
    double frequency;        /* of the counted allele; NaN if there is no call */
    double hardy_weinberg_p; /* of the dosages rounded to whole copies */
};

/* Among the rows listed, or the first `count` if `rows` is NULL. */
struct variant_quality variant_quality_of(const double *copies, const size_t *rows, size_t count);

/* A variant passes at or above each. */
struct quality_floors {
    double call_rate, minor_frequency, hardy_weinberg_p;
};

enum quality_verdict {
    QUALITY_PASSED,
    QUALITY_UNCALLED,
    QUALITY_RARE, /* or without variation, whatever the floor */
    QUALITY_DISEQUILIBRIUM,
    QUALITY_VERDICTS,
};

enum quality_verdict quality_verdict(struct variant_quality quality, struct quality_floors floors);

/* The exact test of Wigginton, Cutler and Abecasis (2005), from the people with 0, 1 and 2 copies.
 */
double hardy_weinberg_p(const size_t genotypes[3]);

/* Pearson's r of the copies, among people called at both; 0 if either is constant there. */
double linkage_r(const double *first, const double *second, size_t count);
