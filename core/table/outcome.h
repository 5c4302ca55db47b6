/* The columns that say what became of each person. Both functions give NaN for a missing cell. */
#pragma once

#include "core/table/frame.h"

/* 1 for a case or an event, else 0. Without `case_value` the cells must be 0 and 1, or words such
 * as yes and no, malignant and benign, dead and alive. With it, the column may have one other
 * value. */
MUST_USE double *outcome_read(const struct frame *frame, size_t column, const char *case_value,
                              struct arena *arena, struct error *err);

/* Follow-up in years. `unit` is days, weeks, months or years; if NULL, the heading must say which.
 */
MUST_USE double *outcome_read_years(const struct frame *frame, size_t column, const char *unit,
                                    struct arena *arena, struct error *err);
