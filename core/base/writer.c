#include "core/base/writer.h"

#include "core/base/text.h"

#include <math.h>
#include <sodium.h>

static bool is_plain(char c)
{
    return (signed char)c >= ' ' && c != '"' && c != '\\';
}

/* Copies a word, and says whether all of it is plain. A byte's top bit is set, or becomes so by a
 * borrow, where it is not ASCII, a control, a quote or a slash. */
static inline bool copy_word(char *to, const char *text)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    memcpy(to, &word, sizeof word);
    return !((word | (word - ' ' * ones) | ((word ^ '"' * ones) - ones) |
              ((word ^ '\\' * ones) - ones)) &
             0x80 * ones);
}

/* Copies bytes up to the first that needs an escape, and returns how many. Replies are mostly
 * prose, so it takes eight at a time, and the last eight may overlap those before. */
static inline size_t copy_plain(char *to, const char *text, size_t length)
{
    const size_t word = sizeof(uint64_t);
    size_t at = 0;
    while (at + word < length && copy_word(to + at, text + at))
        at += word;
    if (length >= word && at + word >= length &&
        copy_word(to + length - word, text + length - word))
        return length;
    for (; at < length && is_plain(text[at]); at++)
        to[at] = text[at];
    return at;
}

/* Appends one character that is not plain ASCII, and returns the bytes that it took up. */
static size_t append_special(struct buffer *out, const char *text, size_t length)
{
    const size_t bytes = text_character_bytes(text, length);
    if (bytes > 1)
        buffer_append(out, text, bytes);
    else if (bytes == 0)
        buffer_text(out, "\\ufffd");
    else if (*text < ' ')
        buffer_print(out, "\\u%04x", (unsigned)*text);
    else
        buffer_append(out, (char[]){'\\', *text}, 2);
    return bytes ? bytes : 1;
}

static void append_escaped(struct buffer *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        at += append_special(out, text + at, length - at);
        char *room = buffer_reserve(out, length - at);
        if (!room)
            return;
        const size_t plain = copy_plain(room, text + at, length - at);
        out->size += plain;
        at += plain;
    }
}

static inline void append_quoted(struct buffer *out, const char *text, size_t length)
{
    char *room = buffer_reserve(out, length + 1);
    if (!room)
        return;
    *room = '"';
    const size_t plain = copy_plain(room + 1, text, length);
    out->size += 1 + plain;
    if (plain < length)
        append_escaped(out, text + plain, length - plain);
    buffer_byte(out, '"');
}

static void new_line(struct writer *writer)
{
    buffer_byte(writer->out, '\n');
    for (unsigned i = 0; i < writer->depth; i++)
        buffer_text(writer->out, "  ");
}

static void begin_value(struct writer *writer, const char *key)
{
    if (writer->needs_comma)
        buffer_byte(writer->out, ',');
    writer->needs_comma = true;
    if (writer->pretty && writer->depth)
        new_line(writer);
    if (key) {
        append_quoted(writer->out, key, strlen(key));
        buffer_byte(writer->out, ':');
        if (writer->pretty)
            buffer_byte(writer->out, ' ');
    }
}

static void open_bracket(struct writer *writer, const char *key, char bracket)
{
    begin_value(writer, key);
    buffer_byte(writer->out, bracket);
    writer->needs_comma = false;
    writer->depth++;
}

static void close_bracket(struct writer *writer, char bracket)
{
    writer->depth--;
    if (writer->pretty && writer->needs_comma)
        new_line(writer);
    buffer_byte(writer->out, bracket);
    writer->needs_comma = true;
}

void write_object(struct writer *writer, const char *key)
{
    open_bracket(writer, key, '{');
}

void write_object_end(struct writer *writer)
{
    close_bracket(writer, '}');
}

void write_array(struct writer *writer, const char *key)
{
    open_bracket(writer, key, '[');
}

void write_array_end(struct writer *writer)
{
    close_bracket(writer, ']');
}

void write_raw(struct writer *writer, const char *key, const char *json, size_t length)
{
    begin_value(writer, key);
    buffer_append(writer->out, json, length);
}

void write_null(struct writer *writer, const char *key)
{
    write_raw(writer, key, "null", 4);
}

void write_bool(struct writer *writer, const char *key, bool value)
{
    write_raw(writer, key, value ? "true" : "false", value ? 4 : 5);
}

void write_text_span(struct writer *writer, const char *key, const char *text, size_t length)
{
    begin_value(writer, key);
    append_quoted(writer->out, text, length);
}

void write_text(struct writer *writer, const char *key, const char *text)
{
    if (text)
        write_text_span(writer, key, text, strlen(text));
    else
        write_null(writer, key);
}

void write_optional_text(struct writer *writer, const char *key, const char *text)
{
    if (text)
        write_text(writer, key, text);
}

void write_hex(struct writer *writer, const char *key, const unsigned char *bytes, size_t size)
{
    write_raw(writer, key, "\"", 1);
    char *room = buffer_reserve(writer->out, 2 * size + 1);
    if (room) {
        sodium_bin2hex(room, 2 * size + 1, bytes, size);
        writer->out->size += 2 * size;
    }
    buffer_byte(writer->out, '"');
}

void write_number(struct writer *writer, const char *key, double value)
{
    begin_value(writer, key);
    if (isfinite(value))
        buffer_number(writer->out, value);
    else
        buffer_text(writer->out, "null");
}

void write_integer(struct writer *writer, const char *key, int64_t value)
{
    const int64_t exact_as_double = 1000000000000000;
    begin_value(writer, key);
    if (value > -exact_as_double && value < exact_as_double)
        buffer_number(writer->out, (double)value);
    else
        buffer_print(writer->out, "%lld", (long long)value);
}

void write_numbers(struct writer *writer, const char *key, const double *values, size_t count)
{
    const bool pretty = writer->pretty;
    write_array(writer, key);
    writer->pretty = false;
    for (size_t i = 0; i < count; i++)
        write_number(writer, NULL, values[i]);
    write_array_end(writer);
    writer->pretty = pretty;
}

static void write_members(struct writer *writer, const char *key, const json_t *json)
{
    const char *name;
    json_t *member;
    write_object(writer, key);
    json_object_foreach ((json_t *)json, name, member)
        write_json(writer, name, member);
    write_object_end(writer);
}

void write_json(struct writer *writer, const char *key, const json_t *json)
{
    if (json_is_object(json)) {
        write_members(writer, key, json);
    } else if (json_is_array(json)) {
        write_array(writer, key);
        for (size_t i = 0; i < json_array_size(json); i++)
            write_json(writer, NULL, json_array_get(json, i));
        write_array_end(writer);
    } else if (json_is_string(json)) {
        write_text(writer, key, json_string_value(json));
    } else if (json_is_integer(json)) {
        write_integer(writer, key, json_integer_value(json));
    } else if (json_is_real(json)) {
        write_number(writer, key, json_real_value(json));
    } else if (json_is_boolean(json)) {
        write_bool(writer, key, json_is_true(json));
    } else if (json) {
        write_null(writer, key);
    }
}
