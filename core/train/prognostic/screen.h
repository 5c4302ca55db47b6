/* Chen and Chen's choice of genes, from some of the patients: ComBat, SAM across tissues and
 * outcome groups, then accelerated failure time models of each gene and of all together. Nothing
 * about the other patients is looked at. */
#pragma once

#include "core/stats/random.h"
#include "core/train/prognostic/study.h"

enum { SCREEN_MAX_GENES = 100 };

struct screen_settings {
    double fdr;
    size_t permutations;
    double group_months[2]; /* poor is an event before the first; good, none by the second */
    double screen_p, select_p;
    size_t max_genes;
};

struct screen {
    const struct screen_settings *settings;
    const struct algebra *algebra;
    const struct prognostic_study *study;
    const struct dataset *patients; /* their outcome and clinical terms */
    const size_t *sample_of;        /* each patient's */
    const size_t *fixed_probes;     /* to take in place of screening, or NULL */
    size_t fixed_count;
};

enum contrast {
    HEALTHY_TUMOUR,
    NORMAL_TUMOUR,
    ALL_TISSUES,
    POOR_GOOD,
    ALL_OUTCOMES,
    CONTRAST_COUNT
};
extern const char *const contrast_names[CONTRAST_COUNT];

struct signature {
    struct combat combat; /* fitted on tumours, and applied to every sample of their batches */
    size_t probes[SCREEN_MAX_GENES], count;
    const double *values[SCREEN_MAX_GENES]; /* adjusted, by patient */
    /* How many each step let through. */
    bool compared[CONTRAST_COUNT];
    size_t called[CONTRAST_COUNT], common_probes, prognostic_genes;
};

/* Learns from the patients in `rows`, which may repeat, and from the samples that are no patient.
 */
MUST_USE bool screen_run(const struct screen *screen, const size_t *rows, size_t count,
                         struct random *random, struct arena *arena, struct signature *signature,
                         struct error *err);
