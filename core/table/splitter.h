/* Splits lines into records of cells. The door to libcsv. */
#pragma once

#include "core/table/lines.h"

enum { SPLITTER_MAX_CELLS = 2000000 };

struct dialect {
    char separator; /* a space stands for any run of them */
    char comment;
    bool padded;        /* whether spaces follow separators, for the look of it */
    size_t kept_spaces; /* the column that is not trimmed, or TABLE_NO_COLUMN */
    size_t max_record_bytes;
};

struct splitter;

/* Both are borrowed, and the dialect is read again for each record. */
MUST_USE struct splitter *splitter_open(struct lines *lines, const struct dialect *dialect,
                                        struct error *err);
void splitter_close(struct splitter *splitter);

/* The next record with anything in it, and the number of its cells. Valid until the next call. */
MUST_USE bool splitter_next(struct splitter *splitter, struct row *record, size_t *count,
                            struct error *err);
