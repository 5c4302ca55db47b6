/* Bytes, or an array of anything, that grow at the end.
 *
 * Failure is sticky: write freely, then ask buffer_check once. Start from (struct buffer){0}. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

MUST_USE bool buffer_grow(struct buffer *buffer, size_t more);

/* Room for `more` bytes after the end, or NULL. The caller adds what it used to size. */
MUST_USE static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
    const bool fits = more < buffer->capacity - buffer->size || buffer_grow(buffer, more);
    return fits ? buffer->data + buffer->size : NULL;
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    char *room = size ? buffer_reserve(buffer, size) : NULL;
    if (room) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

static inline void buffer_byte(struct buffer *buffer, int byte)
{
    buffer_append(buffer, &(char){(char)byte}, 1);
}

static inline void buffer_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_print(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* A finite number, in the shortest form that reads back exactly. */
void buffer_number(struct buffer *buffer, double value);

/* The contents with a NUL after them, valid until the next write. Empty after a failure. */
const char *buffer_string(struct buffer *buffer);

MUST_USE static inline bool buffer_check(const struct buffer *buffer, struct error *err)
{
    return !buffer->failed || fail_memory(err);
}

void buffer_close(struct buffer *buffer);
