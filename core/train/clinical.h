/* Age, sex, stage and the like in a trainer's tables. They are read by the shared vocabulary's
 * rules, so that a cell means in training what it will mean in scoring. */
#pragma once

#include "core/train/predictor.h"

struct clinical_input {
    struct input input;
    struct predictor predictor; /* without values */
};

/* `name` is one of the vocabulary's. */
MUST_USE bool clinical_open(const struct training *training, const char *name, struct arena *arena,
                            struct clinical_input *clinical, struct error *err);

/* `text` is NULL for a missing cell, which gives NaN. */
MUST_USE bool clinical_read(const struct input *input, const struct table *table, const char *text,
                            uint64_t line, size_t column, double *value, struct error *err);
