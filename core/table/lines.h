/* The lines of a file, of a pipe or of memory, gunzipped if need be. The door to zlib. */
#pragma once

#include "core/table/table.h"

struct lines;

struct line {
    char
        *text; /* NULL at the end; the caller's to change until the next call, as is text[length] */
    size_t length;
    uint64_t number;
};

/* Skips a byte-order mark, and refuses a workbook or UTF-16 with advice on saving it. */
MUST_USE struct lines *lines_open(struct table_source source, size_t max_line_bytes,
                                  uint64_t max_bytes, struct error *err);
void lines_close(struct lines *lines);

/* The first lines, whole, to look at before reading any. */
struct table_source lines_sample(const struct lines *lines);

/* Without its LF, CRLF or CR. */
MUST_USE bool lines_next(struct lines *lines, struct line *line, struct error *err);

double lines_progress(const struct lines *lines);
