#include "core/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *err, enum error_code code, const char *field, const char *format,
                  va_list arguments)
{
    /* Through a copy, so that a caller can reword err with its own text as an argument. */
    struct error next = {.code = code};
    snprintf(next.field, sizeof next.field, "%s", field);
    vsnprintf(next.detail, sizeof next.detail, format, arguments);
    *err = next;
}

void error_set(struct error *err, enum error_code code, const char *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_format(err, code, field, format, arguments);
    va_end(arguments);
}

void error_set_errno(struct error *err, const char *action, const char *path)
{
    error_set(err, ERR_STORAGE, "", "cannot %s %s: %s", action, path, strerror(errno));
}

void error_describe(const struct error *err, char *text, size_t size)
{
    snprintf(text, size, "%s%s%s", err->field, err->field[0] ? ": " : "", err->detail);
}
