/* What makes a column unfit for a graph. Each `why_` gives the reason, or NULL if there is none. */
#pragma once

#include "core/train/causal/sample.h"
#include "core/train/predictor.h"

enum { SCREENING_LEAST_IN_CLASS = 5 };

bool screening_names_identifier(const char *name);

/* Whether the column has too many different texts for a category. */
bool screening_is_free_text(const struct frame *frame, size_t column);

const char *why_serial_number(const struct predictor *predictor, size_t rows);
const char *why_uninformative(const struct predictor *predictor, size_t rows);

/* Makes missing the cells of each class with too few rows, and returns a bit for each of those. */
uint64_t screening_blank_rare(const struct predictor *predictor, size_t rows);

/* Sets fixed[v] for each variable whose variance `source` all but wholly explains. */
MUST_USE bool screening_find_fixed(const struct sample *sample, size_t source, bool *fixed,
                                   struct arena *arena, struct error *err);
