/* Turns a study's genotypes into predictors: the independently associated SNPs, and each pathway's
 * effect. A missing call counts as the training cohort's mean, as it will in scoring. */
#pragma once

#include "core/train/pathway/study.h"

struct assembly {
    struct predictors predictors;
    size_t *pathways[SET_COUNT]; /* the gene set of each column of effects */
    size_t independent_snps;     /* of which predictors.snps has up to max_snps */
    size_t mapped_genes[SET_COUNT];
    size_t absent_from_test; /* usable variants */
};

/* An input's value as the models take it. */
double clinical_term(const struct pathway_study *study, size_t clinical, double value);

MUST_USE bool predictors_assemble(const struct pathway_study *study, size_t max_snps,
                                  size_t threads, struct arena *arena, struct assembly *assembly,
                                  struct error *err);
