/* Reads a table row by row, as people save it: CSV with any usual separator, or NDJSON, gzipped or
 * not. It finds the header under any title, skips empty rows, and gives every cell as UTF-8.
 *
 * Memory does not grow with the number of rows. One thread at a time, though any thread may use
 * the functions that take a const table. */
#pragma once

#include "core/base/arena.h"

/* Where the bytes are. Memory and descriptor stay the caller's. A regular file is read from its
 * start without moving its offset, so it can be opened again. */
struct table_source {
    const char *path;  /* if not NULL, opened and closed by the table */
    const void *bytes; /* otherwise, if not NULL */
    size_t size;
    int file; /* otherwise */
};

enum table_format { TABLE_DETECT, TABLE_CSV, TABLE_NDJSON };

/* Zero is the default for each. What they point to must outlive the table. */
struct table_options {
    enum table_format format;
    const char *const *expected; /* names likely to be in the header, which help to find it */
    const char *const *missing;  /* more words for "no value"; both lists end with NULL */
    char decimal;                /* '.' or ',', to settle what 1,234 and 1.234 mean */
    char comment;                /* lines that start with it are skipped */
    bool whole_json;             /* an NDJSON line is one cell, left unparsed, and has no header */
    size_t max_row_bytes;        /* 64 MiB */
    uint64_t max_bytes;          /* after gunzip; no limit */
};

/* Without quotes or the spaces around it, and with a NUL after it. */
struct cell {
    const char *text;
    size_t length;
};

struct row {
    const struct cell *cells; /* one for each column; NULL after the last row */
    uint64_t line;            /* of the file, from 1, where the row starts */
    const char *fault;        /* why the cells cannot be trusted, or NULL */
};

struct table;

/* `options` may be NULL. */
MUST_USE struct table *table_open(struct table_source source, const struct table_options *options,
                                  struct error *err);
void table_close(struct table *table);

/* The next row, valid until the next call. A row with too many or too few cells is an error:
 *
 *     struct row row;
 *     bool read;
 *     while ((read = table_next(table, &row, err)) && row.cells)
 */
MUST_USE bool table_next(struct table *table, struct row *row, struct error *err);
/* The same, but such a row comes with its fault, and only a broken file is an error. */
MUST_USE bool table_next_any(struct table *table, struct row *row, struct error *err);

/* For a caller that opens the path twice: a pipe would give the second only what the first left. */
MUST_USE bool table_check_rereadable(const char *path, struct error *err);

enum table_format table_format(const struct table *table);
size_t table_width(const struct table *table);
/* As written. A column of row names may have the empty name. */
const char *table_name(const struct table *table, size_t column);
/* How much of the source has been read, from 0 to 1, or NaN for a pipe. */
double table_progress(const struct table *table);
/* From now on, the spaces around this column's cells are part of them. */
void table_keep_spaces(struct table *table, size_t column);

#define TABLE_NO_COLUMN SIZE_MAX

/* By its name in any letter case and spacing. Having two such is an error. So is having none, with
 * the nearest name, except that table_find_optional gives TABLE_NO_COLUMN. */
MUST_USE bool table_find(const struct table *table, const char *name, size_t *column,
                         struct error *err);
MUST_USE bool table_find_optional(const struct table *table, const char *name, size_t *column,
                                  struct error *err);
/* For callers that use every column: an error if two have exactly the same name. */
MUST_USE bool table_check_names(const struct table *table, struct error *err);

/* Blank, NA, N/A, #N/A, NaN, NULL, "." or "?" in any letter case. */
bool cell_is_missing(struct cell cell);
/* That, or one of the options' words. */
bool table_is_missing(const struct table *table, struct cell cell);

enum cell_number { CELL_NUMBER, CELL_NOT_NUMBER, CELL_AMBIGUOUS };
/* Reads decimal commas and grouped thousands. 1,234 or 1.234 is ambiguous if the rest of the file
 * does not show which mark is which. */
enum cell_number table_parse_number(const struct table *table, struct cell cell, double *value);
/* What to say, after the line and column, of a cell that is CELL_AMBIGUOUS. */
extern const char table_ambiguous_number[];

/* NaN if the cell is missing. An error names the line and the column. */
MUST_USE bool table_number(const struct table *table, struct cell cell, uint64_t line,
                           size_t column, double *value, struct error *err);

/* ERR_INVALID, worded "line 7, column age: …"; false. */
void table_error(const struct table *table, uint64_t line, size_t column, struct error *err,
                 const char *format, ...) PRINTF_LIKE(5);
#define table_fail(...) (table_error(__VA_ARGS__), error_false())
