/* Expression files and clinical tables, joined into one study on the log2 scale. */
#pragma once

#include "core/train/clinical.h"
#include "core/train/dataset.h"
#include "core/train/prognostic/combat.h"

enum expression_scale {
    SCALE_LOG2,
    SCALE_LINEAR,      /* becomes log2(1 + value) */
    SCALE_TWO_CHANNEL, /* log10 of the ratio to a reference RNA */
};

struct expression_source {
    const char *path;
    enum expression_scale scale;
};

enum fact { FACT_BATCH, FACT_TISSUE, FACT_AGE, FACT_STAGE, FACT_TIME, FACT_EVENT, FACT_COUNT };
enum { NAMED_FACTS = FACT_TIME };
extern const char *const fact_names[NAMED_FACTS];

struct prognostic_sources {
    const struct expression_source *matrices; /* with none, `genes` are columns of `samples` */
    size_t matrix_count;
    const struct frame *samples; /* a row for each; NULL if the series matrices say enough */
    const char *probes;          /* each probe's gene; NULL if the rows are genes */
    const char *reference;       /* the reference RNA's log2 expression, for two channels */
    /* NULL for the fact's own name, and "none" to do without. Age and stage must otherwise be
     * there.
     */
    const char *columns[NAMED_FACTS];
    struct outcome_columns outcome; /* if it has no outcome, none is read */
    const struct table_options *table;
    const char *const *genes; /* to fit without screening, ending with NULL; may be NULL */
};

enum tissue { TISSUE_TUMOUR, TISSUE_NORMAL, TISSUE_HEALTHY };

struct prognostic_study {
    struct arena arena;
    struct clinical_input age, stage;

    struct matrix expression; /* a row for each sample, a column for each probe */
    const char **samples, **probes;
    const char **genes; /* of each probe, or NULL */
    size_t unshared_probes, sparse_probes, filled_values;

    struct batches batches;
    /* By sample, and NaN where unknown; NULL for a fact that is not used. Time is in years. A
     * sample with no row, no batch or no tissue has NaN as its tissue, and takes no part. */
    double *facts[FACT_COUNT];
};

/* Call prognostic_study_close afterwards, even on failure. */
MUST_USE bool prognostic_study_read(struct training *training,
                                    const struct prognostic_sources *sources,
                                    struct prognostic_study *study, struct error *err);
void prognostic_study_close(struct prognostic_study *study);

/* The tumours, rising, in the arena. */
MUST_USE size_t *study_tumours(const struct prognostic_study *study, struct arena *arena,
                               size_t *count, struct error *err);

/* Says how many probes a fit left alone, naming one, and what `became` of them. */
void study_note_constant(struct training *training, const struct prognostic_study *study,
                         const struct combat *combat, const char *became);
