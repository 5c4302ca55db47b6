/* A FILE operand, in a form that can be read more than once even if it is a pipe. */
#pragma once

#include "core/base/buffer.h"
#include "core/table/table.h"

struct operand_file {
    struct table_source source;
    struct buffer start; /* its first bytes */
    bool is_whole;       /* whether those are all of it */
};

/* "-" is standard input. A long pipe is copied to an unnamed file in $TMPDIR. Close it even after
 * a failure. */
MUST_USE bool operand_file_open(struct operand_file *file, const char *path, struct error *err);
void operand_file_close(struct operand_file *file);

/* Sets *path to an operand that is a regular file. For any other, such as a pipe, sets *copy to an
 * unnamed file with its bytes, which the caller closes. */
MUST_USE bool operand_seekable(const char *operand, const char **path, int *copy,
                               struct error *err);

/* Whether it looks like one JSON document, and not like a table or NDJSON. */
bool operand_file_is_document(const struct operand_file *file);
