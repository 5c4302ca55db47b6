#include "server/cli/output.h"

#include <stdio.h>
#include <sys/stat.h>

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

bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool output_spares(const char *option, const char *path, const char *input, struct error *err)
{
    return !path || !input || !is_same_file(path, input) ||
           fail(err, ERR_INVALID, "", "%s would overwrite %s, which is being read", option, input);
}
