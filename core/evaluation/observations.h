/* Scores beside outcomes, with nothing missing: what an evaluation works on. */
#pragma once

#include "core/evaluation/study.h"
#include "core/model/score.h"

enum { LABELS_MAX = 50 };

/* The distinct values of a column, as first spelled. */
struct labels {
    const char *names[LABELS_MAX];
    size_t count;
};

struct scores {
    struct score_source source;
    const char *label; /* tells it from the other score */
    bool is_probability;
    double horizon_years; /* of a model's risk; 0 if it has none */
    double *values;
    /* A model's bands, or those that the study's cuts make. */
    double *bands; /* each row's, from 0; band_count where it has none. NULL without bands. */
    size_t band_count;
    const char *const *band_names;
    const double *cuts; /* between the bands, if they are on this score's own scale */
};

struct observations {
    size_t rows;
    uint8_t *outcome;
    double *time; /* or NULL */
    struct scores scores[2];
    size_t score_count; /* the second is what the first is compared against */
    uint8_t *subgroup;  /* or NULL */
    struct labels subgroups;
    struct labels classes; /* if classes are predicted: outcomes and scores are then indices */
};

/* Adds a score, with what a model's main output says of itself. */
MUST_USE bool observations_add_scores(struct observations *observations, struct score_source source,
                                      struct arena *arena, struct error *err);

/* Once all the rows are in: whether a column is a probability, and which bands there are. */
MUST_USE bool observations_complete(struct observations *observations, const struct study *study,
                                    struct arena *arena, struct error *err);

/* A result with outputs, as a value and a band. A chance of survival becomes a risk. */
double result_risk(const struct model *model, const struct result *result);
size_t result_band(const struct model *model, const struct result *result);

MUST_USE bool observations_of_subgroup(const struct observations *all, size_t subgroup,
                                       struct observations *part, struct arena *arena,
                                       struct error *err);
