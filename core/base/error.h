/* The one error convention: a fallible function returns false (or NULL) and fills the
 * struct error that it takes last. Messages name fields, never a patient's values. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum error_code {
    ERR_MALFORMED = 1, /* the bytes cannot be read as their format */
    ERR_INVALID,       /* they can, but what they say is not allowed */
    ERR_NOT_APPLICABLE,
    ERR_UNSUPPORTED, /* a format that we do not read */
    ERR_TOO_LARGE,
    ERR_NOT_FOUND,
    ERR_GONE,
    ERR_CONFLICT,
    ERR_PRECONDITION,
    ERR_UNAUTHENTICATED,
    ERR_FORBIDDEN,
    ERR_METHOD,
    ERR_RATE_LIMITED,
    ERR_OVERLOADED,
    ERR_UPSTREAM,
    ERR_NO_MEMORY,
    ERR_STORAGE,
};

struct error {
    enum error_code code;
    char field[128];  /* JSON Pointer to the culprit, or empty */
    char detail[384]; /* safe to send; it may quote a name that the caller chose, so never logged */
};

void error_format(struct error *err, enum error_code code, const char *field, const char *format,
                  va_list arguments) __attribute__((format(printf, 4, 0)));
void error_set(struct error *err, enum error_code code, const char *field, const char *format, ...)
    PRINTF_LIKE(4);

static inline bool error_false(void)
{
    return false;
}

/* Fills err and is false, so that failing takes one statement. Does not allocate. A macro, since
 * static analysis does not look into variadic functions for their result. */
#define fail(...) (error_set(__VA_ARGS__), error_false())

static inline bool fail_memory(struct error *err)
{
    return fail(err, ERR_NO_MEMORY, "", "out of memory");
}

/* ERR_STORAGE, worded "cannot ACTION PATH: what errno says". */
void error_set_errno(struct error *err, const char *action, const char *path);
#define fail_errno(...) (error_set_errno(__VA_ARGS__), error_false())

/* The field, if there is one, and the detail as one line. */
void error_describe(const struct error *err, char *text, size_t size);
