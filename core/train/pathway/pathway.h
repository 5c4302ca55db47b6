/* Qian et al.'s pathway model, from a site's files to its artefact. */
#pragma once

#include "core/train/pathway/assemble.h"
#include "core/train/pathway/comparison.h"

enum { PATHWAY_OUTPUTS = SUBTYPE_COUNT + 1 };
extern const char *const pathway_output_names[PATHWAY_OUTPUTS]; /* each subtype's, then `score` */

/* Set `settings`, less its algebra, and zero the rest. It points into itself, so it stays put. */
struct pathway_model {
    struct ladder_settings settings;
    struct algebra *algebra;
    struct pathway_study study;
    struct assembly assembly;
    struct learnt learnt;
    const double *covariance;            /* of the served fit */
    struct comparison in_folds, on_test; /* either may be of no people */
};

/* Call pathway_close afterwards, even on failure. */
MUST_USE bool pathway_train(struct training *training, const struct study_sources *sources,
                            struct pathway_model *model, struct error *err);
void pathway_close(struct pathway_model *model);

/* The one that is served: the sixth, in its multinomial form. */
static inline const struct learnt_rung *pathway_served(const struct pathway_model *model)
{
    return &model->learnt.rungs[RUNG_SUBTYPES];
}

/* Appends the artefact, loaded and checked. */
MUST_USE bool pathway_write(const struct pathway_model *model, struct buffer *out,
                            struct error *err);

/* Its part of about.training. */
void pathway_write_report(struct writer *writer, const struct pathway_model *model);
