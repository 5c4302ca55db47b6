#include "core/base/buffer.h"

#include "core/base/number.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 1000 };

bool buffer_grow(struct buffer *buffer, size_t more)
{
    if (buffer->failed || more > SIZE_MAX / 4) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    if (capacity <= buffer->size + more)
        capacity = buffer->size + more + 1;
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_print(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = buffer_reserve(buffer, (size_t)length + 1);
    if (!room)
        return;
    va_start(arguments, format);
    buffer->size += (size_t)vsnprintf(room, (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void buffer_number(struct buffer *buffer, double value)
{
    char *room = buffer_reserve(buffer, NUMBER_TEXT_BYTES);
    if (room)
        buffer->size += number_format(value, room);
}

const char *buffer_string(struct buffer *buffer)
{
    char *end = buffer_reserve(buffer, 1);
    if (!end || buffer->failed)
        return "";
    *end = '\0';
    return buffer->data;
}

void buffer_close(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
