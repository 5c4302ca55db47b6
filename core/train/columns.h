/* Tables whose columns go by different names in different programs' output. */
#pragma once

#include "core/table/table.h"

enum { COLUMNS_MAX_KINDS = 32 };

struct column_kind {
    const char *const *names; /* the best first, ending with NULL */
    bool required;
};

#define COLUMN_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define SAMPLE_NAMES                                                                               \
    COLUMN_NAMES("sample", "sample_id", "geo_accession", "iid", "#iid", "id", "subject")
#define GENE_NAMES COLUMN_NAMES("gene", "symbol", "gene_symbol", "gene_name", "hgnc_symbol")

/* TABLE_NO_COLUMN if an optional one is absent. */
MUST_USE bool column_find(const struct table *table, struct column_kind kind, size_t *column,
                          struct error *err);

/* `columns` has each kind's place in the row. */
typedef bool row_reader(void *context, const struct table *table, const struct row *row,
                        const size_t *columns, struct error *err);

/* Passes each row of a file to `read`. An error names the file. */
MUST_USE bool columns_read(const char *path, const struct column_kind *kinds, size_t kind_count,
                           row_reader *read, void *context, struct error *err);

/* NULL and NaN if the column is absent or the cell is missing. */
const char *column_text(const struct table *table, const struct row *row, size_t column);
MUST_USE bool column_number(const struct table *table, const struct row *row, size_t column,
                            double *value, struct error *err);

/* A place on a chromosome, or NaN. One with a fraction is an error: its point may group thousands.
 */
MUST_USE bool column_position(const struct table *table, const struct row *row, size_t column,
                              double *value, struct error *err);
/* As chromosome_parse, but it also takes a number as a spreadsheet may write it, such as 1.0. */
uint8_t column_chromosome(const struct table *table, const struct row *row, size_t column);

/* Fails unless a table and the samples of `what`, which share `joined` ids, can be about the same
 * people. Either may cover many more than the other, but not both. */
MUST_USE bool ids_check_join(size_t joined, size_t rows, size_t samples, const char *what,
                             struct error *err);

/* Puts the file's name before err's detail. */
void error_in_file(struct error *err, const char *path);
#define fail_in_file(...) (error_in_file(__VA_ARGS__), error_false())
