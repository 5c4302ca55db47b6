/* The results of a list, as CSV or NDJSON with a row for each patient, and their counts.
 * docs/lists.md gives the columns. No CSV cell can become a spreadsheet formula. */
#pragma once

#include "core/model/score.h"
#include "core/table/table.h"

struct sheet {
    const struct model *model;
    enum table_format format;
    const char *ending; /* of every row, from where its id goes */
};

/* `version` is 0 offline, where rows have neither a version nor an id. */
MUST_USE bool sheet_open(struct sheet *sheet, const struct model *model, enum table_format format,
                         int64_t version, struct arena *arena, struct error *err);

void sheet_write_header(const struct sheet *sheet, struct buffer *out);

/* Each returns the offset in `out` at which the row's id belongs. */
size_t sheet_write_row(const struct sheet *sheet, struct buffer *out, const struct patient *patient,
                       const struct result *result);
size_t sheet_write_erased(const struct sheet *sheet, struct buffer *out);

struct tally {
    uint64_t rows, erased;
    uint64_t statuses[STATUS_INVALID + 1];
    uint64_t bands[MODEL_MAX_NAMES];
    uint64_t to_ask; /* rows with a question to ask */
};

void tally_count(struct tally *tally, const struct model *model, const struct result *result);
void tally_add(struct tally *tally, const struct tally *more);
