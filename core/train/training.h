/* What every trainer is told, and what it tells back on the way. */
#pragma once

#include "core/base/buffer.h"

#include <jansson.h>

enum { TRAINING_MAX_FILES = 64 };

struct training_file {
    char role[32]; /* what it is to the trainer, such as "cohort" */
    unsigned char sha256[32];
};

struct training {
    const char *name, *title;         /* of the artefact; the title may be NULL */
    const char *outcome, *population; /* in the user's words, or NULL */
    bool synthetic;                   /* whether the data are */
    uint64_t seed;
    size_t threads;
    size_t folds;      /* 0 for no cross-validation */
    size_t bootstraps; /* for the correction for overfitting; may be 0 */

    struct training_file files[TRAINING_MAX_FILES];
    size_t file_count;
    json_t *vocabulary; /* from vocabulary_open, or NULL */
    /* Called from any thread; may be NULL. */
    void (*progress)(const char *stage, size_t done, size_t count);
    struct buffer notes; /* sentences, each ending in a NUL */
};

/* Something that both the user and the artefact's readers should know. One thread at a time. */
void training_note(struct training *training, const char *format, ...) PRINTF_LIKE(2);

/* Steps through the notes, starting from NULL and ending there. */
const char *training_next_note(const struct training *training, const char *note);

static inline void training_progress(const struct training *training, const char *stage,
                                     size_t done, size_t count)
{
    if (training->progress)
        training->progress(stage, done, count);
}

/* Releases the vocabulary and the notes. */
void training_close(struct training *training);
