#include "server/program/objects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 1 << 20 };

struct reading {
    FILE *file;
    void *context;
    object_visitor *visit_object;
    line_visitor *visit_line;
    char *line;
};

/* The next byte that is not white space or part of a byte-order mark. It stays unread. */
static int peek(FILE *file)
{
    int byte;
    while ((byte = getc(file)) > 0 && strchr(" \t\r\n\xef\xbb\xbf", byte)) {
    }
    return ungetc(byte, file);
}

static bool fail_cut_short(struct error *err)
{
    return fail(err, ERR_MALFORMED, "", "the file is cut short");
}

static bool read_object(const struct reading *reading, struct error *err)
{
    json_error_t cause;
    json_t *json =
        json_loadf(reading->file, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &cause);
    if (!json)
        return feof(reading->file) ? fail_cut_short(err)
                                   : fail(err, ERR_MALFORMED, "", "%s", cause.text);
    const bool visited = reading->visit_object(reading->context, &(struct place){json}, err);
    json_decref(json);
    return visited;
}

static bool read_line(const struct reading *reading, struct error *err)
{
    const size_t size = fgets(reading->line, LINE_BYTES, reading->file) ? strlen(reading->line) : 0;
    const bool at_end = feof(reading->file);
    if (!at_end && (size == 0 || reading->line[size - 1] != '\n'))
        return fail(err, ERR_MALFORMED, "", "the line is over 1 MiB long, or holds a NUL");
    struct view object;
    void *document = view_parse(reading->line, size, &object, err);
    if (!document)
        return at_end ? fail_cut_short(err)
                      : fail(err, ERR_MALFORMED, "", "the line is not one whole JSON object");
    const bool visited = reading->visit_line(reading->context, object, err);
    view_close(document);
    return visited;
}

static bool read_next(const struct reading *reading, int first_byte, struct error *err)
{
    if (first_byte == 0xff || first_byte == 0xfe)
        return fail(err, ERR_UNSUPPORTED, "", "the file is UTF-16; save it as UTF-8");
    if (first_byte == 0x1f)
        return fail(err, ERR_UNSUPPORTED, "", "the file is compressed; unpack it first");
    if (first_byte != '{')
        return fail(err, ERR_MALFORMED, "", "this is not a JSON object");
    return reading->line ? read_line(reading, err) : read_object(reading, err);
}

static bool read_all(const char *path, struct reading reading, struct error *err)
{
    FILE *file = reading.file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file)
        return fail_errno(err, "open", path);
    bool visited = true;
    size_t count = 0;
    for (int byte; visited && (byte = peek(file)) != EOF; count++)
        visited = read_next(&reading, byte, err);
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

bool objects_visit(const char *path, object_visitor *visit, void *context, struct error *err)
{
    return read_all(path, (struct reading){.context = context, .visit_object = visit}, err);
}

bool objects_visit_lines(const char *path, line_visitor *visit, void *context, struct error *err)
{
    const struct reading reading = {
        .context = context, .visit_line = visit, .line = malloc(LINE_BYTES)};
    const bool visited = reading.line ? read_all(path, reading, err) : fail_memory(err);
    free(reading.line);
    return visited;
}
