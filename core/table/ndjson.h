/* NDJSON as a table: each line is an object whose members, and those of its `inputs`, are cells. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/number.h"
#include "core/table/lines.h"

#include <jansson.h>

enum { NDJSON_MAX_VALUES = 200000 };

/* Start from (struct ndjson){0}. */
struct ndjson {
    json_t *columns; /* from each name, in order, to its index */
    json_t *object;  /* the row that the cells point into */
    struct buffer numerals;
};

/* The columns are the names that appear anywhere in the sample. */
MUST_USE bool ndjson_find_columns(struct ndjson *ndjson, struct table_source sample,
                                  struct error *err);

/* A value as a cell would hold it. The text may be in `numeral`. */
struct cell cell_from_json(const json_t *json, char numeral[NUMBER_TEXT_BYTES]);

/* The next line with anything on it. */
MUST_USE bool ndjson_next_line(struct lines *lines, struct line *line, struct error *err);

/* Fills a cell for each column, blank where the member is null or absent. *fault is set if the
 * line is no such object. */
MUST_USE bool ndjson_split(struct ndjson *ndjson, const struct line *line, struct cell *cells,
                           const char **fault, struct error *err);
void ndjson_close(struct ndjson *ndjson);
