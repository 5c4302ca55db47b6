/* Stepwise selection of independently associated SNPs from summary statistics, with linkage from a
 * reference cohort (Yang et al. 2012). It works on z scores, so it takes every SNP to have been
 * tested in about as many people. */
#pragma once

#include "core/genotype_files/cohort.h"

struct signal {
    size_t variant;      /* the caller's own number for it */
    size_t in_reference; /* its variant there */
    uint64_t locus;
    double z; /* of the allele that the reference counts */
    bool selected;
};

/* Marks those that are below `p` when given all the others marked. Signals come in order of locus.
 */
MUST_USE bool conditional_select(const struct cohort *reference, struct signal *signals,
                                 size_t count, double p, size_t threads, struct error *err);
