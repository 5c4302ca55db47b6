/* A CSV or NDJSON file as a source of patients. */
#pragma once

#include "core/lists/list.h"
#include "core/lists/mapping.h"

struct list_file {
    struct list_source source;
    enum table_format format;
};

struct list_limits {
    uint64_t rows, bytes; /* 0 for no limit */
};

/* Reads the file through once, so that whatever would fail it as a whole does so before any row is
 * scored: a quote left open, a cut gzip, a column that some row needs. So it cannot be a pipe. */
MUST_USE struct list_file *list_file_open(struct table_source bytes, enum table_format format,
                                          struct mapping *mapping, struct list_limits limits,
                                          struct error *err);
void list_file_close(struct list_file *file);
