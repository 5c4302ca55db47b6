/* Reads what a table says of a study's samples: batch, tissue, age, stage and outcome. */
#pragma once

#include "core/train/name_index.h"
#include "core/train/prognostic/study.h"

struct fact_reader {
    const struct prognostic_sources *sources;
    struct prognostic_study *study;
    struct name_index by_sample;
    const char **batch_names; /* by sample; a batch column replaces them */
    bool *listed;             /* by sample: whether a row was found */
};

/* A column that is merely named `batch` counts only in sources->samples: each series matrix numbers
 * its own. */
MUST_USE bool facts_read(const struct fact_reader *reader, const struct frame *frame,
                         struct error *err);

/* Each row's sample id, in the arena. */
MUST_USE const char **facts_sample_ids(const struct frame *frame, struct arena *arena,
                                       struct error *err);
