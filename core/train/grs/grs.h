/* The four genetic risk scores of Zhao et al. (Oncotarget 2018), each with and without family
 * history, as logistic models of one set of variants. */
#pragma once

#include "core/train/grs/select.h"
#include "core/train/outputs.h"
#include "core/train/performance.h"

/* A model's number is its score's, plus GRS_SCORES with family history. That alone comes last. */
enum grs_score { GRS_COUNT, GRS_WEIGHTED, GRS_RELATIVE, GRS_REGRESSION, GRS_SCORES };
enum { GRS_FAMILY_ALONE = 2 * GRS_SCORES, GRS_MODELS };
enum { GRS_MAX_VARIANTS = 200 };

extern const char *const grs_model_names[GRS_MODELS + 1]; /* the paper's, and then NULL */
extern const char *const grs_score_names[GRS_REGRESSION]; /* as outputs and terms */

/* The caller sets the first three members. It stays where it was made. */
struct grs {
    struct grs_study study;
    size_t served; /* the model that the artefact holds */
    struct output_plan plan;

    struct grs_selection selection;
    size_t model_count;
    struct performance performance[GRS_MODELS];
    struct design design; /* of the served model: genetic terms, then family history's */
    struct fit fit;
    struct outputs outputs;
};

MUST_USE bool grs_train(struct training *training, struct grs *grs, struct arena *arena,
                        struct error *err);

/* The three summed scores of someone with copies[i] risk alleles at selected variant i. */
void grs_scores(const struct grs_selection *selection, const double *copies,
                double scores[GRS_REGRESSION]);
/* The logarithm of the controls' mean product of odds ratios, which wGRS2 is divided by. */
double grs_log_mean_odds(const struct grs_selection *selection);

/* about.training's `variants`, `interactions`, `models` and `comparisons`. It may add a note. */
MUST_USE bool grs_write_report(struct writer *writer, struct training *training,
                               const struct grs *grs, struct arena *arena, struct error *err);

/* Appends the artefact, loaded and checked. */
MUST_USE bool grs_write(struct training *training, const struct grs *grs,
                        const struct band_plan *bands, struct arena *arena, struct buffer *out,
                        struct error *err);
