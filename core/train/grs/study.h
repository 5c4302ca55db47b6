/* The people and variants that a genetic risk score can be built from. Nothing here looks at who is
 * a case, so it is done once, outside the folds. */
#pragma once

#include "core/genotype_files/cohort.h"
#include "core/train/dataset.h"
#include "core/train/variant_quality.h"

struct grs_settings {
    struct quality_floors floors; /* the call rate is also each person's */
    double association_p;         /* a variant's own P must be below this */
    double max_r2;                /* and its r squared with each stronger one below this */
    double select_above;          /* for backward selection; 0 for none */
    size_t max_variants;          /* that enter it */
};

/* What becomes of a variant, in the order of the steps. */
enum fate {
    FATE_UNSUITABLE, /* not two alleles on an autosome, or with neither an id nor a position */
    FATE_UNCALLED,
    FATE_RARE,
    FATE_DISEQUILIBRIUM,
    FATE_SEPARATES,
    FATE_UNASSOCIATED,
    FATE_LINKED,
    FATE_OVER_LIMIT,
    FATE_ELIMINATED,
    FATE_SELECTED,
    FATE_COUNT,
};

struct grs_study {
    const struct cohort *cohort;
    struct grs_settings settings;
    struct dataset data; /* its one predictor, if it has any, is family history */
    size_t *sample_of;   /* each row's place in the cohort */
    size_t *variants;    /* those of the cohort that passed */
    size_t variant_count;
    size_t fates[FATE_COUNT]; /* of the rest */
};

/* The caller sets the cohort and the settings. `family_history` is a column's name, or NULL. */
MUST_USE bool grs_study_read(struct training *training, const struct frame *phenotypes,
                             const struct outcome_columns *columns, const char *family_history,
                             struct arena *arena, struct grs_study *study, struct error *err);

/* Fills copies[data.rows], with NaN where there is no call. */
void grs_copies(const struct grs_study *study, size_t variant, double *copies);
