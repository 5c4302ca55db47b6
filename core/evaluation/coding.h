/* Cells as categories: an outcome as 0 or 1, and a label as its index. */
#pragma once

#include "core/evaluation/observations.h"
#include "core/table/table.h"

enum { CODE_MISSING = UINT8_MAX };

/* Reads 0 and 1, and pairs of words such as yes and no. False if the text is none of them. */
bool outcome_from_text(const char *text, uint8_t *outcome);

/* The index of the text among the labels, in any letter case. It is added if it is new, unless
 * there are `most` already, which is ERR_TOO_LARGE. */
MUST_USE bool labels_index(struct labels *labels, const char *text, size_t most, uint8_t *index,
                           struct arena *arena, struct error *err);

/* Start from (struct outcome_coder){study, table, column, arena}. */
struct outcome_coder {
    const struct study *study;
    const struct table *table;
    size_t column;
    struct arena *arena;
    struct labels seen;
    uint8_t codes[LABELS_MAX];
    const char *control; /* the value that is not the study's case value, once it has been met */
};

/* 0, 1 or CODE_MISSING. */
MUST_USE bool outcome_code(struct outcome_coder *coder, const struct row *row, uint8_t *code,
                           struct error *err);
