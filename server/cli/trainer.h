/* What the `train` commands share: their common options, their files, progress and the result.
 *
 *     struct trainer trainer;
 *     trainer_open(&trainer, "local-logistic");
 *     options_parse, with trainer.options among the usage's tables
 *     ok = trainer_start(...) && (train into trainer.artefact) && trainer_finish(...);
 *     trainer_close(&trainer); */
#pragma once

#include "core/genetics/variant.h"
#include "core/table/frame.h"
#include "core/train/training.h"
#include "server/program/options.h"

struct destination {
    const char *option, *path;
};

struct trainer {
    struct training training;
    struct arena arena;
    struct buffer artefact;
    /* -o, --name, --title, --about-outcome, --about-population, --synthetic, --seed, --threads,
     * --folds. Change `folds` after trainer_open for another default. */
    struct option_row options[10];
    const char *output;
    int64_t seed, threads, folds;
    struct destination destinations[4];
    size_t destination_count;
};

void trainer_open(struct trainer *trainer, const char *default_name);
/* Takes up the options, and fails now if the result could not be written later. */
MUST_USE bool trainer_start(struct trainer *trainer, struct error *err);

/* The same for another file, unless `path` is NULL. Call it before reading any, so that none that
 * is read can be overwritten. */
MUST_USE bool trainer_will_write(struct trainer *trainer, const char *option, const char *path,
                                 struct error *err);

/* Refuses a file that an output would overwrite. The calls that hash a file do this themselves. */
MUST_USE bool trainer_will_read(const struct trainer *trainer, const char *path, struct error *err);

/* Records a file's SHA-256 for the artefact. A role that is used again gets a number. */
MUST_USE bool trainer_hash_file(struct trainer *trainer, const char *role, const char *path,
                                struct error *err);
/* The same for a file that has been read. */
MUST_USE bool trainer_hash_bytes(struct trainer *trainer, const char *role, const char *path,
                                 const struct buffer *bytes, struct error *err);
/* The same for a VCF, or for a .bed with its .bim and .fam. */
MUST_USE bool trainer_hash_cohort(struct trainer *trainer, const char *role, const char *path,
                                  struct error *err);
/* Reads a table, or standard input for "-", and records its hash. The caller closes the frame. */
MUST_USE struct frame *trainer_read_frame(struct trainer *trainer, const char *role,
                                          const char *path, const struct table_options *options,
                                          const char *const *keep, struct error *err);

/* Writes the artefact. Notes go to standard error, and so does a summary from about.training:
 * `rows`, `events`, `coefficients` and `performance`, where the artefact has them. */
MUST_USE bool trainer_finish(struct trainer *trainer, struct error *err);
void trainer_print_notes(const struct trainer *trainer);
void trainer_close(struct trainer *trainer);

/* The items of "a, b,c", ending with NULL, or none if the text is NULL. `count` may be NULL. */
MUST_USE const char **trainer_split(struct trainer *trainer, const char *text, size_t *count,
                                    struct error *err);
/* `option` is without its dashes. */
MUST_USE bool trainer_check_count(const char *option, int64_t value, int64_t least, int64_t most,
                                  struct error *err);
/* That each number among these options is from 0 to 1. */
MUST_USE bool trainer_check_shares(const struct option_row *options, struct error *err);
/* The value of --build, which may be NULL. */
MUST_USE bool trainer_read_build(const char *name, enum build *build, struct error *err);
/* Up to `most` rising numbers from such a list. */
MUST_USE bool trainer_rising(struct trainer *trainer, const char *option, const char *text,
                             double *numbers, size_t most, size_t *count, struct error *err);
