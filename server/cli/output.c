#include "server/cli/output.h"

#include <stdio.h>

void print_error(const struct error *err)
{
    char line[sizeof *err];
    error_describe(err, line, sizeof line);
    fprintf(stderr, "oncorisk: %s\n", line);
}

bool print_document(struct buffer *text, const char *path, struct error *err)
{
    buffer_byte(text, '\n');
    if (!buffer_check(text, err))
        return false;
    const bool to_file = path && strcmp(path, "-") != 0;
    FILE *stream = to_file ? fopen(path, "w") : stdout;
    if (!stream)
        return fail_errno(err, "create", path);
    const bool written = fwrite(text->data, 1, text->size, stream) == text->size;
    const bool closed = (to_file ? fclose(stream) : fflush(stream)) == 0;
    return (written && closed) || fail_errno(err, "write to", to_file ? path : "standard output");
}
