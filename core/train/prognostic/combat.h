/* ComBat (Johnson, Li and Rabinovic 2007): removes each batch's shift and spread from each probe,
 * with parametric empirical Bayes priors and no covariates, as sva does by default.
 *
 * The whole adjustment comes to one straight line for each probe and batch, so it can be fitted on
 * some samples and then applied to any other sample of those batches, alone. */
#pragma once

#include "core/base/arena.h"
#include "core/train/algebra.h"

struct batches {
    const size_t *of_sample;
    const char *const *names;
    size_t count;
};

struct combat_line {
    double offset, scale;
};

struct combat {
    size_t batch_count;
    struct combat_line *lines; /* probe × batch_count + batch */
    /* For each probe, a batch in which it is constant, or NULL. Such a probe is left as it is. */
    const char **constant_in;
};

/* `expression` has a row for each sample and a column for each probe. Only the samples listed are
 * used. A batch needs two of them, or none. */
MUST_USE bool combat_fit(const struct matrix *expression, const struct batches *batches,
                         const size_t *samples, size_t count, struct arena *arena,
                         struct combat *combat, struct error *err);

/* Adjusts every sample, in place. */
void combat_apply(const struct combat *combat, const struct batches *batches,
                  const struct matrix *expression);

static inline struct combat_line combat_line(const struct combat *combat, size_t probe,
                                             size_t batch)
{
    return combat->lines[probe * combat->batch_count + batch];
}

static inline double combat_adjust(struct combat_line line, double value)
{
    return line.offset + line.scale * value;
}
