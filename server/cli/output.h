/* What the command prints. */
#pragma once

#include "core/base/buffer.h"

/* One line on standard error. */
void print_error(const struct error *err);

/* Writes the text and a line end to a file, or to standard output if path is NULL or "-". */
MUST_USE bool print_document(struct buffer *text, const char *path, struct error *err);

/* Whether both name one regular file. */
bool is_same_file(const char *path, const char *other);

/* Fails if `path`, which `option` writes, is the file `input`. Either may be NULL. */
MUST_USE bool output_spares(const char *option, const char *path, const char *input,
                            struct error *err);
