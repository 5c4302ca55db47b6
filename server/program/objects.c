#include "server/program/objects.h"

#include <stdio.h>
#include <string.h>

/* The next byte that is not white space or part of a byte-order mark. It stays unread. */
static int peek(FILE *file)
{
    int byte;
    while ((byte = getc(file)) > 0 && strchr(" \t\r\n\xef\xbb\xbf", byte)) {
    }
    return ungetc(byte, file);
}

static bool visit_next(FILE *file, int first_byte, object_visitor *visit, void *context,
                       struct error *err)
{
    if (first_byte == 0xff || first_byte == 0xfe)
        return fail(err, ERR_UNSUPPORTED, "", "the file is UTF-16; save it as UTF-8");
    if (first_byte == 0x1f)
        return fail(err, ERR_UNSUPPORTED, "", "the file is compressed; unpack it first");
    if (first_byte != '{')
        return fail(err, ERR_MALFORMED, "", "this is not a JSON object");
    json_error_t cause;
    json_t *json = json_loadf(file, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &cause);
    const bool visited = json ? visit(context, &(struct place){json}, err)
                              : fail(err, ERR_MALFORMED, "", "%s",
                                     feof(file) ? "the file is cut short" : cause.text);
    json_decref(json);
    return visited;
}

bool objects_visit(const char *path, object_visitor *visit, void *context, struct error *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file)
        return fail_errno(err, "open", path);
    bool visited = true;
    size_t count = 0;
    for (int byte; visited && (byte = peek(file)) != EOF; count++)
        visited = visit_next(file, byte, visit, context, err);
    if (ferror(file)) {
        visited = fail_errno(err, "read", path);
    } else if (!visited) {
        char cause[sizeof err->field + sizeof err->detail + 2];
        error_describe(err, cause, sizeof cause);
        fail(err, err->code, "", "%s, object %zu: %s", path, count, cause);
    }
    if (file != stdin)
        fclose(file);
    return visited;
}
