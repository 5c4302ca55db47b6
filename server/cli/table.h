/* A daemon's JSON replies, printed for people. Control characters never reach the terminal. */
#pragma once

#include "core/base/member.h"
#include "core/report/summary.h"

enum { TABLE_MAX_COLUMNS = 16 };

struct column {
    const char *heading;
    const char *member; /* of each row; "a.b" is the member b of a */
    size_t max_width;   /* longer texts are cut; 0 for no limit */
    int digits;         /* significant ones, of a number; 0 for all */
};

/* `rows` is an array of objects, or one object. The columns end with {0}. */
MUST_USE bool table_print(const json_t *rows, const struct column *columns, struct error *err);

/* The same after an empty line, and nothing at all if the array is empty. */
MUST_USE bool section_print(const json_t *rows, const struct column *columns, struct error *err);

/* One object, with a line for each of the columns that it has. */
MUST_USE bool record_print(const json_t *object, const struct column *columns, struct error *err);

/* A report's headings, sentences and tables. */
MUST_USE bool report_print(const struct summary *summary, struct error *err);

/* Blanks the C0 and C1 controls, cuts the cell to max_width and returns its width in characters. */
size_t tidy_cell(struct buffer *cell, size_t max_width);
