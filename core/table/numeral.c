#include "core/table/numeral.h"

#include "core/base/number.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NUMERAL = 64, GROUP_DIGITS = 3 };

static size_t sign_bytes(struct cell cell)
{
    if (strncmp(cell.text, "\u2212", 3) == 0)
        return 3;
    return cell.text[0] == '-' || cell.text[0] == '+';
}

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (isdigit((unsigned char)text[count]))
        count++;
    return count;
}

/* The bytes of a mark between thousands, if one is here: `mark`, an apostrophe or a space. */
static size_t group_mark_bytes(const char *text, char mark)
{
    if (*text == mark || *text == '\'' || *text == ' ')
        return 1;
    if (strncmp(text, "\u202f", 3) == 0 || strncmp(text, "\u2019", 3) == 0)
        return 3;
    return strncmp(text, "\u00a0", 2) == 0 ? 2 : 0;
}

/* Reads the cell as having this decimal mark, and the other between any thousands. */
static bool parse_with(struct cell cell, char decimal, double *value)
{
    char plain[LONGEST_NUMERAL + 1];
    if (cell.length >= LONGEST_NUMERAL)
        return false;
    const char *at = cell.text + sign_bytes(cell), *const end = cell.text + cell.length;
    char *out = plain;
    if (at != cell.text && cell.text[0] != '+')
        *out++ = '-';
    size_t digits = count_digits(at), mark;
    const bool may_group = digits >= 1 && digits <= GROUP_DIGITS && *at != '0';
    if (!digits && *at != decimal)
        return false;
    do {
        out = mempcpy(out, at, digits);
        at += digits;
        mark = may_group ? group_mark_bytes(at, decimal == '.' ? ',' : '.') : 0;
        at += mark;
    } while (mark && (digits = count_digits(at)) == GROUP_DIGITS);
    if (mark || (*at == '.' && decimal != '.'))
        return false;
    if (*at == decimal) {
        *out++ = '.';
        at++;
    }
    out = mempcpy(out, at, (size_t)(end - at));
    return number_parse(plain, (size_t)(out - plain), value);
}

enum cell_number numeral_parse(struct cell cell, struct notation notation, double *value)
{
    if (number_parse(cell.text, cell.length, value) &&
        (notation.point == MARK_DECIMAL || !memchr(cell.text, '.', cell.length)))
        return CELL_NUMBER;
    double with_point, with_comma;
    const bool point = parse_with(cell, '.', &with_point);
    const bool comma = parse_with(cell, ',', &with_comma);
    if (!point && !comma)
        return number_parse(cell.text, cell.length, value) ? CELL_NUMBER : CELL_NOT_NUMBER;
    *value = point ? with_point : with_comma;
    if (!point || !comma || with_point == with_comma)
        return CELL_NUMBER;
    const bool has_comma = memchr(cell.text, ',', cell.length);
    const enum mark_meaning meaning = has_comma ? notation.comma : notation.point;
    *value = has_comma == (meaning == MARK_DECIMAL) ? with_comma : with_point;
    return meaning == MARK_UNCLEAR ? CELL_AMBIGUOUS : CELL_NUMBER;
}

char numeral_decimal_mark(struct cell cell)
{
    double value;
    if (!strpbrk(cell.text, ".,"))
        return 0;
    const bool point = parse_with(cell, '.', &value), comma = parse_with(cell, ',', &value);
    if (point == comma)
        return 0;
    return point ? '.' : ',';
}
