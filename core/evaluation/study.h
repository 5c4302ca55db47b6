/* What to evaluate and how, as the command and the API both ask for it (docs/validation.md). */
#pragma once

#include "core/model/model.h"

#include <stdatomic.h>

enum { STUDY_MAX_CUTS = 19, STUDY_MIN_REPLICATES = 100, STUDY_MAX_REPLICATES = 100000 };

/* A column of the file, or a model to score each row with. */
struct score_source {
    const char *column;
    const struct model *model;
    int64_t version; /* of the model, if a daemon holds it */
};

/* Texts are borrowed, and NULL where not given. */
struct study {
    struct score_source score, against;
    const char *outcome, *time, *by, *predicted; /* columns */
    const char *case_value;
    const char *design, *type, *time_unit, *cuts; /* as typed */
    double horizon;                               /* in the unit of time; 0 for the model's own */
    int64_t top, replicates, seed;

    const char *option_mark; /* put before an option's name in messages */
    size_t threads, max_rows, memory_bytes;
    double max_draws;             /* rows times replicates */
    const atomic_bool *abandoned; /* once true, long work stops; may be NULL */

    /* Set by study_check. */
    bool case_control, declared_index, declared_probability;
    double units_a_year; /* 0 if unknown */
    double cut_values[STUDY_MAX_CUTS];
    size_t cut_count;
};

/* Reads the typed values, and refuses options that contradict each other. */
MUST_USE bool study_check(struct study *study, struct error *err);

/* In days it is a whole number, so that someone seen on the anniversary has reached it. */
double study_horizon(double years, double units_a_year);

/* False once the study has been abandoned. */
MUST_USE bool study_continues(const struct study *study, struct error *err);
