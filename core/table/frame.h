/* A whole table in memory, by column. It takes about as much room as the text of the columns kept.
 * Once open it never changes, so any number of threads may read it. */
#pragma once

#include "core/table/table.h"

struct frame {
    struct table *table; /* at its end; for table_name, table_fail and the like */
    size_t row_count, column_count;
    const uint64_t *lines; /* of each row, for messages */
};

/* `keep` names the columns that must be there and are kept, and ends with NULL. If it is NULL, all
 * are. Columns are numbered as in the file either way. `options` may be NULL. */
MUST_USE struct frame *frame_open(struct table_source source, const struct table_options *options,
                                  const char *const *keep, struct error *err);
void frame_close(struct frame *frame);

/* As table_find. The column must also have been kept. */
MUST_USE bool frame_find(const struct frame *frame, const char *name, size_t *column,
                         struct error *err);

/* Each gives one item for each row, in the arena. Texts point into the frame. */

/* NaN where a cell is missing. */
MUST_USE double *frame_numbers(const struct frame *frame, size_t column, struct arena *arena,
                               struct error *err);
/* NULL where a cell is missing. */
MUST_USE const char **frame_texts(const struct frame *frame, size_t column, struct arena *arena,
                                  struct error *err);

#define LEVEL_MISSING UINT32_MAX

struct levels {
    const char **names; /* in order of first appearance and as first spelled, ending with NULL */
    size_t count;
    uint32_t *of_row; /* an index into names, or LEVEL_MISSING */
};

/* Spellings that differ only in ASCII letter case are one level. */
MUST_USE bool frame_levels(const struct frame *frame, size_t column, struct levels *levels,
                           struct arena *arena, struct error *err);

/* Whether every cell that is not missing is written as a number. */
bool frame_is_numeric(const struct frame *frame, size_t column);
