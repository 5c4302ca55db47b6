/* Chen and Chen's prognostic index, from a site's files to its artefact. */
#pragma once

#include "core/stats/log_rank.h"
#include "core/train/prognostic/screen.h"
#include "core/train/regression.h"

struct prognostic_plan {
    struct screen_settings screen;
    struct output_plan outputs;
    struct band_plan bands; /* on the index; with none, the best two cuts are found */
};

enum { BY_INDEX, BY_BAND, BY_CLINICAL, MEASURE_COUNT };

/* Set `plan`, and zero the rest. It points into itself, so it stays put. */
struct prognostic_model {
    struct prognostic_plan plan;
    struct algebra *algebra;
    struct prognostic_study study;
    struct dataset patients; /* with age and the stage's code, where they are used */
    struct screen screen;
    struct signature signature;
    struct regression_plan cox_plan;
    struct dataset data;   /* the adjusted genes, then the patients' predictors */
    struct regression cox; /* its fitted values are the index */
    struct band_plan bands;
    struct performance performance[MEASURE_COUNT];
    struct survival_curve *curves; /* of each band's patients; held out, if there are folds */
    struct chi_square log_rank;    /* of those; NaN without folds */
};

/* Call prognostic_close afterwards, even on failure. */
MUST_USE bool prognostic_train(struct training *training, const struct prognostic_sources *sources,
                               struct prognostic_model *model, struct error *err);
void prognostic_close(struct prognostic_model *model);

/* The paper's: 0 for IA, 1 for IB to IIB, and 3 from III on. */
double prognostic_stage_code(const struct input *stage, double level);
extern const char prognostic_stage_expression[];

/* Appends the artefact, loaded and checked. */
MUST_USE bool prognostic_write(const struct training *training,
                               const struct prognostic_model *model, struct buffer *out,
                               struct error *err);

/* Its part of about.training. */
void prognostic_write_report(struct writer *writer, const struct prognostic_model *model);
