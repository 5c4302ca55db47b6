#include "core/base/text.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static bool is_separator(char c)
{
    return c == ' ' || c == '_' || c == '-';
}

/* A hyphen that opens the text is a minus sign, and counts. */
static const char *skip_separators(const char *at, const char *start, const char *end)
{
    while (at != end && is_separator(*at) && !(at == start && *at == '-'))
        at++;
    return at;
}

/* Whether the separators from `gap` to `next` make a range, as in I-II or 1-9, which would be
 * another value without them. */
static bool is_range(const char *start, const char *gap, const char *next)
{
    if (gap == start || !memchr(gap, '-', (size_t)(next - gap)))
        return false;
    const int before = tolower((unsigned char)gap[-1]), after = tolower((unsigned char)*next);
    return (before == 'i' && after == 'i') || (isdigit(before) && isdigit(after));
}

bool text_matches(const char *text, size_t length, const char *name)
{
    const char *const end = text + length;
    for (const char *a = text, *b = name;; a++, b++) {
        const char *const a_gap = a, *const b_gap = b;
        a = skip_separators(a, text, end);
        b = skip_separators(b, name, NULL);
        if (a == end || !*b)
            return a == end && !*b;
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if ((a == a_gap) != (b == b_gap) && (is_range(text, a_gap, a) || is_range(name, b_gap, b)))
            return false;
    }
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const bool same = tolower((unsigned char)a[i]) == tolower((unsigned char)b[j]);
            const size_t replaced = diagonal + !same;
            diagonal = row[j + 1];
            row[j + 1] = least(replaced, least(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    const size_t typed_length = strnlen(nearest->typed, LONGEST_NAME);
    const size_t length = strnlen(name, LONGEST_NAME);
    const size_t distance = edit_distance(nearest->typed, typed_length, name, length);
    const size_t longer = length > typed_length ? length : typed_length;
    if (2 * distance <= longer + 1 && (!nearest->name || distance < nearest->distance)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

size_t text_character_bytes(const char *text, size_t length)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80)
        return 1;
    const size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || bytes > length)
        return 0;
    unsigned point = lead & (0x7fU >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < smallest[bytes] || point > 0x10ffff || surrogate ? 0 : bytes;
}

bool hex_parse(const char *text, unsigned char *bytes, size_t size)
{
    return strlen(text) == 2 * size &&
           sodium_hex2bin(bytes, size, text, 2 * size, NULL, NULL, NULL) == 0;
}
