/* Reads a cohort's table into observations, scoring each row where the study names a model. */
#pragma once

#include "core/evaluation/observations.h"
#include "core/lists/mapping.h"

struct cohort_file {
    struct table_source source;
    enum table_format format;
    uint64_t max_bytes; /* after gunzip; 0 for no limit */
    struct mapping_options mapping;
    const json_t *vocabulary;
    /* Asked if the file has no column of the name that the score is held against. */
    bool (*find_model)(void *context, const char *name, struct score_source *found,
                       struct error *err);
    void *context;
};

enum { READING_MAX_REASONS = 8, READING_MAX_WARNINGS = 8, READING_COLUMNS = 7 };

struct left_out {
    const char *reason, *example; /* the example is why the first of them was, or NULL */
    uint64_t count, first_line;
};

/* A warning of a model's, and to how many rows it gave it. */
struct warned {
    const char *code, *detail;
    size_t score;
    uint64_t count;
};

/* Start from (struct reading){0}. */
struct reading {
    struct observations observations;
    uint64_t rows_read, rows_estimated;
    struct left_out left_out[READING_MAX_REASONS]; /* unused ones have no count */
    struct warned warned[READING_MAX_WARNINGS];    /* likewise */

    struct arena arena;
    struct buffer columns[READING_COLUMNS];
};

/* A row that lacks something is left out and counted. A value that cannot be right is an error. */
MUST_USE bool reading_run(struct reading *reading, const struct study *study,
                          const struct cohort_file *file, struct error *err);
void reading_close(struct reading *reading);
