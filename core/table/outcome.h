/* The columns that say what became of each person. A missing cell gives NaN. */
#pragma once

#include "core/table/frame.h"

struct outcome_coder {
    const struct table *table;
    size_t column;
    const char *case_value;  /* or NULL */
    const char *case_option; /* how the user gives that, for messages; NULL if they cannot */
    struct arena *arena;     /* needed only with a case_value */
    const char *other_value; /* the coder's own */
};

/* 1 for a case or an event, else 0. Without `case_value` the cells must be 0 and 1, or words such
 * as yes and no, malignant and benign, dead and alive. With it, the column may have one other
 * value. */
MUST_USE bool outcome_code(struct outcome_coder *coder, struct cell cell, uint64_t line,
                           double *code, struct error *err);

/* The same for a whole column. */
MUST_USE double *outcome_read(const struct frame *frame, size_t column, const char *case_value,
                              struct arena *arena, struct error *err);

struct time_unit {
    const char *name;
    double per_year;
};

/* `unit` is days, weeks, months or years; if NULL, the heading must say which. Otherwise NULL. */
const struct time_unit *outcome_time_unit(const char *heading, const char *unit);

/* Follow-up in years, from a unit that is found likewise. */
MUST_USE double *outcome_read_years(const struct frame *frame, size_t column, const char *unit,
                                    struct arena *arena, struct error *err);
