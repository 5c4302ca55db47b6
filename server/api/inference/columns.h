/* The output tensors: each has one element for each row. */
#pragma once

#include "server/api/scores/scoring.h"

enum column_kind {
    COLUMN_OUTPUT,
    COLUMN_STATUS,
    COLUMN_BAND,
    COLUMN_LOW,
    COLUMN_HIGH,
    COLUMN_ASK,
    COLUMN_MESSAGE,
    COLUMN_ID,
};

struct column {
    const char *name;
    enum column_kind kind;
    size_t output; /* that it is the value or a bound of */
    enum { COLUMN_WANTED, COLUMN_IF_NEEDED } sent;
};

struct columns {
    struct column *items;
    size_t count;
};

MUST_USE bool columns_list(struct columns *columns, const struct model *model, struct arena *arena,
                           struct error *err);

/* Keeps those that a request's `outputs` names, in its order. The status stays in any case, to be
 * sent if some row's number would mislead without it. */
MUST_USE bool columns_choose(struct columns *columns, struct view outputs, struct arena *arena,
                             struct error *err);

const char *column_datatype(const struct column *column);

/* One row's element of any column but the id, which the audit entry gives. */
void column_write(struct writer *writer, const struct column *column, const struct scoring *row);

/* Appends the problems as one line. */
void problems_describe(struct buffer *out, const struct problem *problems);
