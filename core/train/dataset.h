/* People with an outcome and predictors, and the design matrix that those make. All of it lives in
 * an arena, and borrows texts from the frame. */
#pragma once

#include "core/stats/fit.h"
#include "core/train/predictor.h"

enum { DATASET_MAX_TERMS = 300, DATASET_MIN_EVENTS = 10 };

/* One column of the design. A number or a boolean is one term, named after it. A category has an
 * indicator, named like stage=IIA, for each level that occurs but the first; so have bins. */
struct dataset_term {
    const char *expression;
    bool indicator;
    double low, high; /* an indicator is 1 from low up to, but not at, high */
};

struct dataset {
    size_t rows;
    size_t rows_read;           /* before those with a missing cell were left out */
    const uint64_t *lines;      /* of each row in its file, or NULL */
    const char *const *samples; /* each row's id, or NULL */
    const char *outcome_name;
    struct response response; /* logistic, or Cox with times in years */
    const uint8_t *events;    /* response.values again, as the metrics take them */
    size_t event_count;
    const double *offset; /* a known part of each complete row's linear predictor, or NULL */
    struct predictor *predictors;
    size_t predictor_count;

    struct design design; /* its names are the terms' */
    const struct dataset_term *terms;
    const size_t *predictor_of; /* each term's */
};

/* Columns by name. Only `outcome` is needed. */
struct outcome_columns {
    const char *outcome, *case_value;
    const char *time, *time_unit;
};

/* Sets the rows, lines and response from a frame. Add the predictors, then call dataset_complete.
 */
MUST_USE bool dataset_read_outcome(struct dataset *data, const struct frame *frame,
                                   const struct outcome_columns *columns, struct arena *arena,
                                   struct error *err);

/* Leaves out the rows for which dropped[] is true. For use before dataset_complete. */
MUST_USE bool dataset_drop(struct dataset *data, const bool *dropped, struct arena *arena,
                           struct error *err);

/* Leaves out each row with a missing cell, with a note, and makes the events and the design. It
 * needs rows, outcome_name, response and predictors. Refuses too few events and a constant column.
 */
MUST_USE bool dataset_complete(struct training *training, struct dataset *data, struct arena *arena,
                               struct error *err);

/* The same people with only the predictors for which kept[] is true. */
MUST_USE bool dataset_keep(const struct dataset *data, const bool *kept, struct arena *arena,
                           struct dataset *subset, struct error *err);

/* The events, or for a logistic outcome the smaller of cases and controls. */
size_t dataset_information(const struct dataset *data);

static inline double dataset_term_value(const struct dataset_term *term, double predictor_value)
{
    return term->indicator ? predictor_value >= term->low && predictor_value < term->high
                           : predictor_value;
}
