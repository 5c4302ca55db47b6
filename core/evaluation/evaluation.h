/* Validates a score on a cohort's outcomes. docs/validation.md describes the JSON. */
#pragma once

#include "core/base/writer.h"
#include "core/evaluation/reading.h"

/* Checks the study, reads the file and writes one object. *rows is how many were used. */
MUST_USE bool evaluation_run(struct study *study, const struct cohort_file *file,
                             struct writer *writer, size_t *rows, struct error *err);
