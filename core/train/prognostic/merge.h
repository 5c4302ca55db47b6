/* Brings expression files to the log2 scale and joins them on the probes that all of them have. */
#pragma once

#include "core/table/expression.h"
#include "core/train/prognostic/study.h"

/* What the vocabulary allows of a gene's log2 expression, either way from 0. */
enum { LOG2_LIMIT = 25 };

/* Sets the study's expression, samples, probes and genes. Samples keep the files' order. The files'
 * values are changed. */
MUST_USE bool expression_merge(const struct prognostic_sources *sources,
                               struct expression_file *files, struct prognostic_study *study,
                               struct error *err);
