/* A logistic or Cox model of a table's columns, from the data to the artefact. */
#pragma once

#include "core/train/outputs.h"
#include "core/train/performance.h"

struct regression_plan {
    const char *method;  /* for the artefact */
    double select_above; /* backward selection drops predictors whose P is above this; 0 for none */
    const bool *forced;  /* predictors that selection keeps; may be NULL */
    struct output_plan outputs;
    struct band_plan bands; /* on `probability` */
};

/* It points into itself, so it stays where it was made. */
struct regression {
    const struct regression_plan *plan;
    const struct dataset *candidates;
    bool *kept;          /* for each of the candidates' predictors */
    double *selection_p; /* likewise; NULL without selection */
    struct dataset data; /* with the kept predictors alone */
    struct fit fit;
    struct outputs outputs;
    struct performance performance;
};

/* Selects and fits on every row, and sets performance.fitted. */
MUST_USE bool regression_fit(struct training *training, const struct dataset *candidates,
                             const struct regression_plan *plan, struct arena *arena,
                             struct regression *regression, struct error *err);

/* Fills in the performance. A trainer that chose the candidates from the data must instead call
 * performance_estimate itself, with a learner that chooses them again. */
MUST_USE bool regression_validate(const struct training *training, struct regression *regression,
                                  struct arena *arena, struct error *err);

/* For learners: fits the predictors for which kept[] is true (all, if it is NULL) on the sample's
 * training rows, and scores every row. `start` may be NULL. */
MUST_USE bool regression_learn(const struct dataset *data, const bool *kept, const double *start,
                               struct resample *sample, double *scores, struct error *err);

/* Appends the artefact, loaded and checked. `patch` is as for artefact_finish. */
MUST_USE bool regression_write(const struct training *training, const struct regression *regression,
                               const char *patch, struct buffer *out, struct error *err);

/* about.training's `rows`, `events` and `rows_left_out`. */
void regression_write_counts(struct writer *writer, const struct dataset *data);

/* Refuses more terms than the events can bear, and notes when they are few. */
MUST_USE bool regression_check_events(struct training *training, const struct dataset *data,
                                      size_t terms, struct error *err);
