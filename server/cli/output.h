/* What the command prints. */
#pragma once

#include "core/base/buffer.h"

/* One line on standard error. */
void print_error(const struct error *err);

/* Writes the text and a line end to a file, or to standard output if path is NULL or "-". */
MUST_USE bool print_document(struct buffer *text, const char *path, struct error *err);
