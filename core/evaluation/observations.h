/* Scores beside outcomes, with nothing missing: what an evaluation works on. */
#pragma once

#include "core/evaluation/study.h"

enum { OBSERVATIONS_MAX_SUBGROUPS = 50 };

struct scores {
    struct score_source source;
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
    const char *subgroup_names[OBSERVATIONS_MAX_SUBGROUPS];
    size_t subgroup_count;
};

/* Sets what a model's main output says of itself. */
void scores_describe(struct scores *scores, struct score_source source);
const char *scores_name(const struct scores *scores);

MUST_USE bool observations_of_subgroup(const struct observations *all, size_t subgroup,
                                       struct observations *part, struct arena *arena,
                                       struct error *err);
