/* Everything that the six models can be built from, with a row for each person. Nothing here was
 * chosen by looking at these people's outcomes. */
#pragma once

#include "core/train/algebra.h"

#include <stdint.h>

enum disease { NO_CANCER, ADENOCARCINOMA, SQUAMOUS, OTHER_CANCER, DISEASE_COUNT };
enum { SUBTYPE_COUNT = DISEASE_COUNT - 1 };
extern const char *const disease_names[DISEASE_COUNT + 1]; /* ends with NULL */

enum clinical { CLINICAL_AGE, CLINICAL_SEX, CLINICAL_PACK_YEARS, CLINICAL_COUNT };
extern const char *const clinical_names[CLINICAL_COUNT + 1]; /* of the inputs, then NULL */

/* The three sets of GWAS weights. */
enum weight_set { SET_OVERALL, SET_ADENOCARCINOMA, SET_SQUAMOUS, SET_COUNT };
extern const char *const set_names[SET_COUNT];

/* Dosages are counted from their mean, so a product with pack-years does not depend on which
 * allele a file happens to count. */
struct predictors {
    size_t training_count; /* these people come first, and any test cohort after them */
    uint8_t *disease, *is_case;
    struct matrix clinical; /* sex is 1 for a woman */
    /* For each independently associated SNP, strongest first: its dosage, then that times
     * pack-years. */
    struct matrix snps;
    struct matrix effects[SET_COUNT]; /* of each pathway */
};
