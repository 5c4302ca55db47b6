/* The one engine for the bootstrap, cross-validation and random splits.
 *
 * It draws the rows and calls a task for each sample, in parallel. A sample depends on the seed
 * and its index alone, so a task that stores its result by index gives the same answer on any
 * number of threads. */
#pragma once

#include "core/base/arena.h"
#include "core/stats/estimate.h"
#include "core/stats/random.h"

enum resampling_scheme {
    RESAMPLE_BOOTSTRAP, /* train is drawn with replacement; test is the rows never drawn */
    RESAMPLE_FOLDS,     /* within a repeat, each row is in the test set of one fold */
    RESAMPLE_SPLIT,     /* train is a fraction drawn without replacement; test is the rest */
};

struct resampling {
    enum resampling_scheme scheme;
    size_t rows;
    const uint8_t *strata; /* each row's class, whose share every sample keeps; or NULL */
    size_t repeats;
    size_t folds;    /* for RESAMPLE_FOLDS */
    double fraction; /* for RESAMPLE_SPLIT */
    uint64_t seed;
    size_t threads;
};

/* Valid during the task. Rows rise, except in a bootstrap's training set. */
struct resample {
    size_t index; /* below resampling_samples: repeat * folds + fold */
    size_t repeat, fold;
    size_t worker; /* below the thread count */
    const size_t *train, *test;
    size_t train_count, test_count;
    struct random random;  /* the task's own stream */
    struct arena *scratch; /* emptied after the task */
};

typedef bool resampling_task(void *context, struct resample *sample, struct error *err);

size_t resampling_samples(const struct resampling *plan);
MUST_USE bool resampling_run(const struct resampling *plan, resampling_task *task, void *context,
                             struct error *err);

/* `value` with the percentile interval of its bootstrap replicates, their standard deviation, and
 * the normal test against 0. Replicates that are NaN are passed over. */
MUST_USE bool bootstrap_estimate(double value, const double *replicates, size_t count,
                                 struct estimate *estimate, struct arena *arena, struct error *err);
