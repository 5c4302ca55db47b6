/* How well a way of building models does on people whom it has not seen: the AUC, or Harrell's C
 * where there are times. The whole procedure is run again on each resample, selection included. */
#pragma once

#include "core/stats/resampling.h"
#include "core/train/dataset.h"

/* Builds each model from sample->train alone, and scores every row of the dataset with it, into
 * scores[model * rows + row]. Higher is riskier, and scores from different samples must be on one
 * scale, since they are pooled. Called on several threads at once. */
typedef bool learner(void *context, struct resample *sample, double *scores, struct error *err);

struct performance {
    struct estimate apparent;        /* on the people whom the model was built from */
    struct estimate cross_validated; /* of `held_out`; NaN without folds */
    double corrected;                /* apparent, less the bootstrap's optimism; NaN without it */
    const double *fitted;            /* each row's score from the final model */
    double *held_out;                /* and from the fold that left it out; NULL without folds */
};

/* The caller sets performance[model].fitted. Only the dataset's rows, events and times are used. */
MUST_USE bool performance_estimate(const struct training *training, const struct dataset *data,
                                   learner *learn, void *context, size_t models,
                                   struct performance *performance, struct arena *arena,
                                   struct error *err);

/* The AUC or C of one score for each row. */
MUST_USE bool performance_measure(const struct dataset *data, const double *scores,
                                  struct estimate *estimate, struct error *err);

struct scored_rows {
    const double *scores, *times; /* the times may be NULL */
    const uint8_t *events;
    size_t count;
};

/* Copies a sample's training rows into its scratch arena. */
MUST_USE bool performance_training_rows(const struct dataset *data, const double *scores,
                                        const struct resample *sample, struct scored_rows *rows,
                                        struct error *err);

/* The members `metric`, `apparent` and, where known, `cross_validated` and `bootstrap_corrected`.
 */
void performance_write(struct writer *writer, const struct dataset *data,
                       const struct performance *performance);
