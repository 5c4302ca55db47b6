/* An existing model, estimated again on a site's own people. The engine works out each person's
 * terms, so a column means here just what it means when it is scored. */
#pragma once

#include "core/lists/mapping.h"
#include "core/train/outputs.h"
#include "core/train/performance.h"

struct sample_files;

enum refit_part { REFIT_WEIGHTS, REFIT_CALIBRATION, REFIT_INTERCEPT, REFIT_CUTS };
extern const char *const refit_part_names[]; /* ends with NULL, as does the next */

enum cut_rule { CUTS_NEAREST_CORNER, CUTS_MISS_NO_CASE, CUTS_LOG_RANK, CUTS_QUANTILES, CUTS_GIVEN };
extern const char *const cut_rule_names[];

struct refit_plan {
    const struct model *source;
    const struct buffer *source_text; /* for its variants, which its document lacks */
    enum refit_part part;
    /* Set by refit_check if the source's result is more than one weighted sum. Its equation then
     * stays, and the only term that is refitted is that result's log odds (whole.h). */
    bool as_whole;
    enum cut_rule rule;
    const char *const *held; /* the terms whose weights stay; ends with NULL */
    struct outcome_columns columns;
    struct output_plan outputs;
    struct band_plan bands; /* the user's; for REFIT_CUTS, perhaps the names alone */
};

/* Start from {training, arena, plan}. It points into itself, so it stays where it was made. */
struct refit {
    struct training *training;
    struct arena *arena;
    struct refit_plan plan;

    struct dataset data;    /* its design is what is estimated */
    struct design terms;    /* every term of the source; none for REFIT_CUTS */
    double *source_scores;  /* its weighted sum or, for REFIT_CUTS, what its bands cut */
    struct spread *spreads; /* of each input: min, max and levels */
    size_t *warned;         /* how many people each of its warnings holds for */

    struct fit estimated; /* of data.design */
    struct fit fit;       /* what that makes of every term */
    struct outputs outputs;
    struct performance performance;
    struct estimate source_performance;
};

/* Whether this part of the model can be refitted at all. */
MUST_USE bool refit_check(struct refit_plan *plan, struct error *err);

/* A term that is refitted, from the values of the source's graph. */
double refit_term(const struct refit_plan *plan, const double *values, size_t term);

/* Leaves out, with a note, whoever the source gives no exact score. A bad cell is an error.
 * `genotypes`, which may be NULL, takes `file` as its covariates. */
MUST_USE bool refit_read(struct refit *refit, struct table_source file,
                         const struct sample_files *genotypes,
                         const struct mapping_options *mapping, const json_t *vocabulary,
                         struct error *err);

/* One or the other, as the plan's part says. Each sets the bands and the performance. */
MUST_USE bool refit_equation(struct refit *refit, struct error *err);
MUST_USE bool refit_cuts(struct refit *refit, struct error *err);

/* Appends the artefact, loaded and checked. */
MUST_USE bool refit_write(struct refit *refit, struct buffer *out, struct error *err);
