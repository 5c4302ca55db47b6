/* Writes JSON straight into a buffer, with numbers in their shortest exact form.
 *
 * Each call takes the member's key, or NULL inside an array and at the top. The output is always
 * valid JSON: a NULL text and a number that is not finite become null, and bytes that are not
 * UTF-8 become U+FFFD. Failure sticks to the buffer. Start from (struct writer){.out = &buffer}. */
#pragma once

#include "core/base/buffer.h"

#include <jansson.h>

struct writer {
    struct buffer *out;
    bool pretty; /* one member a line, for files that people read */
    bool needs_comma;
    unsigned depth;
};

void write_object(struct writer *writer, const char *key);
void write_object_end(struct writer *writer);
void write_array(struct writer *writer, const char *key);
void write_array_end(struct writer *writer);

void write_text(struct writer *writer, const char *key, const char *text);
void write_text_span(struct writer *writer, const char *key, const char *text, size_t length);
/* Leaves the member out if text is NULL. */
void write_optional_text(struct writer *writer, const char *key, const char *text);
void write_hex(struct writer *writer, const char *key, const unsigned char *bytes, size_t size);
void write_number(struct writer *writer, const char *key, double value);
void write_integer(struct writer *writer, const char *key, int64_t value);
void write_bool(struct writer *writer, const char *key, bool value);
void write_null(struct writer *writer, const char *key);
void write_numbers(struct writer *writer, const char *key, const double *values, size_t count);
/* Leaves the member out if json is NULL. */
void write_json(struct writer *writer, const char *key, const json_t *json);
/* Text that is already one JSON value. */
void write_raw(struct writer *writer, const char *key, const char *json, size_t length);
