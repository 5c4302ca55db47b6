/* Chooses the variants of a genetic risk score from some of a study's people (Zhao et al.,
 * Oncotarget 2018): equilibrium in controls, association, linkage, then backward selection. */
#pragma once

#include "core/stats/estimate.h"
#include "core/train/grs/study.h"

/* Of more variants than this, only those with the strongest trend tests get an odds ratio. */
enum { GRS_MAX_FITTED = 1000 };

struct grs_variant {
    size_t index;           /* in the cohort */
    struct variant variant; /* counting the risk allele, with its frequency in controls */
    const char *label;
    double case_frequency, hardy_weinberg_p;
    struct estimate odds_ratio; /* for a copy of the risk allele */
    enum fate fate;
    bool swapped; /* whether the cohort counts the other allele */
    /* Of the risk allele in every row of the study, for those that reach backward selection. The
     * controls' mean stands in for a missing call. */
    double *copies;
};

struct grs_selection {
    struct grs_variant *fitted; /* by rising P */
    size_t fitted_count;
    const struct grs_variant **selected;
    size_t count;
    size_t fates[FATE_COUNT];
};

/* `rows` may repeat. */
MUST_USE bool grs_select(const struct grs_study *study, const size_t *rows, size_t count,
                         struct arena *arena, struct grs_selection *selection, struct error *err);
