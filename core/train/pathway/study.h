/* A site's files, read, checked and joined: the people, the variants that pass quality control,
 * their weights, and the genes and pathways that they belong to. */
#pragma once

#include "core/train/pathway/gene_map.h"
#include "core/train/pathway/gwas.h"
#include "core/train/pathway/subjects.h"
#include "core/train/variant_quality.h"

struct study_sources {
    const char *genotypes, *phenotypes;
    /* Either may be NULL for the same file as in training; with both NULL there is no test. */
    const char *test_genotypes, *test_phenotypes;
    const char *reference; /* genotypes for linkage; NULL for the training cohort's */
    const char *outcome;   /* the column of diagnoses, or NULL */
    struct gwas_files gwas[SET_COUNT];
    struct gene_map_files gene_map;
    const char *gene_sets;
    enum build build;
    struct quality_floors floors;
    double gwas_p, conditional_p;
};

struct study_cohort {
    struct cohort *owned; /* NULL if it shares the training cohort's */
    struct lookup lookup;
    struct subjects subjects;
};

/* The id of one of its subjects. */
static inline const char *study_sample(const struct study_cohort *cohort, size_t subject)
{
    return cohort->lookup.cohort->samples[cohort->subjects.items[subject].sample];
}

struct pathway_study {
    const struct study_sources *sources;
    struct arena arena;
    struct clinical_input inputs[CLINICAL_COUNT];
    struct study_cohort training, test, reference;
    struct gwas gwas[SET_COUNT];
    double least_z; /* of an associated variant */
    /* By variant of the training cohort. */
    bool *usable;        /* associated in some set, fit to be scored, and of good quality */
    double *frequencies; /* of those */
    size_t verdicts[QUALITY_VERDICTS]; /* of the associated variants */
    size_t unscorable;                 /* associated too, but left out before that */
    struct gene_sets sets;
    struct index_list *gene_variants; /* usable ones, by gene */
};

/* Call pathway_study_close afterwards, even on failure. */
MUST_USE bool pathway_study_read(struct training *training, const struct study_sources *sources,
                                 struct pathway_study *study, struct error *err);
void pathway_study_close(struct pathway_study *study);

/* A variant's log odds ratio in a set; 0 unless it is associated there. */
double pathway_study_weight(const struct pathway_study *study, size_t set, size_t variant);

/* A training variant in the test or the reference cohort. */
struct found pathway_study_find(const struct pathway_study *study,
                                const struct study_cohort *cohort, size_t variant);
