/* Reads GWAS summary statistics for a cohort's variants, and joins several studies by fixed-effect,
 * inverse-variance meta-analysis. A study is a file, or each value of a file's `study` column. */
#pragma once

#include "core/train/pathway/builds.h"
#include "core/train/pathway/lookup.h"

struct gwas_files {
    const char *const *paths;
    size_t count;
};

struct gwas {
    /* By variant of the cohort, for the allele that it counts; both 0 if no study has it. */
    double *log_odds, *z;
    size_t studies, variants;
    /* Rows that were left out: with other alleles than the cohort's, and a study's less precise
     * rows for one variant. */
    size_t mismatched, repeated;
};

MUST_USE bool gwas_read(struct gwas_files files, const struct lookup *lookup,
                        struct build_witness *witness, struct arena *arena, struct gwas *gwas,
                        struct error *err);
