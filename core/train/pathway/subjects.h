/* The people who are both in a cohort's genotypes and in a phenotype table, and pass quality
 * control: all of age, sex, pack-years and diagnosis, and at least 90% of their genotypes. */
#pragma once

#include "core/genotype_files/cohort.h"
#include "core/train/clinical.h"
#include "core/train/pathway/predictors.h"

struct subject {
    size_t sample; /* of the cohort */
    enum disease disease;
    double clinical[CLINICAL_COUNT]; /* as the engine holds them */
};

struct subjects {
    struct subject *items; /* in the cohort's order */
    size_t count;
    size_t without_genotypes, incomplete, poorly_called; /* rows that were left out */
};

/* `inputs` has one for each of clinical_names. `outcome` names the column of diagnoses, or is
 * NULL for its usual names. */
MUST_USE bool subjects_read(const char *path, const char *outcome,
                            const struct clinical_input *inputs, const struct cohort *cohort,
                            struct arena *arena, struct subjects *subjects, struct error *err);
