#include "core/genetics/bulk.h"

#include "core/base/document.h"
#include "core/base/number.h"
#include "core/base/place.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

/* So that no product or sum of them overflows. */
static const double largest_number = 1e30;

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static const char *past_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

static const char *past_string(const char *quote, const char *end)
{
    const char *at = quote + 1;
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

/* Follows only brackets and quotes; NULL if they never close. Counts the arrays directly inside. */
static const char *past_brackets(const char *at, const char *end, size_t *count)
{
    static const bool matters[256] = {['"'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1};
    for (size_t depth = 0; at < end;) {
        const char c = *at;
        if (!matters[(unsigned char)c]) {
            at++;
            continue;
        }
        at = c == '"' ? past_string(at, end) : at + 1;
        if (c == '[' || c == '{')
            *count += ++depth == 2;
        else if (c != '"' && --depth == 0)
            return at;
    }
    return NULL;
}

bool bulk_find(const char *text, size_t size, bool paged, struct bulk *bulk, struct arena *arena,
               struct buffer *rest, struct error *err)
{
    *bulk = (struct bulk){{"variants"}, {"genes"}, {"pathways"}};
    struct bulk_rows *const members[] = {&bulk->variants, &bulk->genes, &bulk->pathways};
    const char *opening = size ? memchr(text, '{', size) : NULL;
    if (!opening)
        return true;
    const char *copied = text, *end = text + size;
    struct slice key = {"", 0};
    for (const char *at = opening + 1; at && at < end;) {
        const char *start = at;
        size_t count = 0;
        at = *at == '"'                 ? past_string(at, end)
             : *at == '[' || *at == '{' ? past_brackets(at, end, &count)
                                        : at + 1;
        if (*start == '"' && at - start >= 2)
            key = (struct slice){start + 1, (size_t)(at - start) - 2};
        for (size_t i = 0; at && *start == '[' && i < COUNT_OF(members); i++) {
            if (!slice_is(key, members[i]->name))
                continue;
            *members[i] = (struct bulk_rows){members[i]->name, start + 1,     at, count,
                                             .first = true,    .arena = arena};
            members[i]->kept = paged ? start : NULL;
            buffer_append(rest, copied, (size_t)(start - copied));
            buffer_text(rest, "[]");
            copied = at;
        }
    }
    if (copied != text)
        buffer_append(rest, copied, (size_t)(end - copied));
    return buffer_check(rest, err);
}

void bulk_refuse(struct bulk_rows *rows, const char *format, ...)
{
    if (rows->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    error_format(&rows->err, ERR_INVALID, "", format, arguments);
    va_end(arguments);
    pointer_add_key(&rows->err, rows->name, strlen(rows->name));
    if (rows->row)
        pointer_add_index(&rows->err, rows->row - 1);
    if (rows->cell)
        pointer_add_index(&rows->err, rows->cell - 1);
    rows->failed = true;
    rows->at = rows->end;
}

bool bulk_check(const struct bulk_rows *rows, struct error *err)
{
    if (rows->failed)
        *err = rows->err;
    return !rows->failed;
}

static bool take(struct bulk_rows *rows, char sign)
{
    const bool there = rows->at < rows->end && *rows->at == sign;
    rows->at += there;
    return there;
}

bool bulk_next_item(struct bulk_rows *rows)
{
    const bool first = rows->first;
    rows->first = false;
    rows->at = past_space(rows->at, rows->end);
    if (take(rows, ']'))
        return false;
    if (!first && !take(rows, ','))
        bulk_refuse(rows, "is not valid JSON: a comma or ] must come next");
    rows->at = past_space(rows->at, rows->end);
    return !rows->failed;
}

bool bulk_array(struct bulk_rows *rows)
{
    return rows->first = take(rows, '[');
}

/* Whole pages only, since those at the ends are shared with other members. */
static void let_go(struct bulk_rows *rows)
{
    const size_t page = (size_t)getpagesize();
    const char *from = rows->kept + -(uintptr_t)rows->kept % page;
    const char *to = rows->at - (uintptr_t)rows->at % page;
    if (from < to)
        madvise((void *)from, (size_t)(to - from), MADV_DONTNEED);
    rows->kept = to > rows->kept ? to : rows->kept;
}

bool bulk_next_row(struct bulk_rows *rows)
{
    const size_t cells = rows->cell;
    rows->cell = 0;
    if (rows->kept && ((size_t)(rows->at - rows->kept) > MIB(2) || rows->row == rows->count))
        let_go(rows);
    if (rows->row && bulk_next_item(rows))
        bulk_refuse(rows, "must have %zu cells", cells);
    if (!rows->at || !bulk_next_item(rows))
        return false;
    if (++rows->row > rows->count || !bulk_array(rows))
        bulk_refuse(rows, "must be an array");
    return !rows->failed;
}

void bulk_next_cell(struct bulk_rows *rows)
{
    rows->cell++;
    if (!bulk_next_item(rows))
        bulk_refuse(rows, "is missing");
}

bool bulk_null(struct bulk_rows *rows)
{
    const bool is_null = rows->end - rows->at >= 4 && memcmp(rows->at, "null", 4) == 0;
    rows->at += is_null ? 4 : 0;
    return is_null;
}

bool bulk_is_text(const struct bulk_rows *rows)
{
    return rows->at < rows->end && *rows->at == '"';
}

static struct slice unescape(struct bulk_rows *rows, const char *quote)
{
    struct error why;
    rows->at = past_string(quote, rows->end);
    json_t *json = document_parse(quote, (size_t)(rows->at - quote), 1, &why);
    const char *text =
        json ? arena_copy(rows->arena, json_string_value(json), json_string_length(json), &why)
             : NULL;
    json_decref(json);
    if (!text)
        bulk_refuse(rows, "%s", why.detail);
    return slice_of(text);
}

struct slice bulk_text(struct bulk_rows *rows)
{
    if (!take(rows, '"')) {
        bulk_refuse(rows, "must be a string");
        return slice_of(NULL);
    }
    const char *start = rows->at, *at = start;
    while (at < rows->end && *at != '"' && *at != '\\' && (signed char)*at >= ' ')
        at++;
    rows->at = at;
    return take(rows, '"') ? (struct slice){start, (size_t)(at - start)}
                           : unescape(rows, start - 1);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *past_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

/* By JSON's grammar, which is narrower than number_parse's. The member ends in a bracket, so this
 * cannot run off its end. */
static struct slice take_number(struct bulk_rows *rows)
{
    const char *start = rows->at;
    if (start == rows->end)
        return slice_of(NULL);
    const char *at = start + (*start == '-');
    if (!is_digit(*at))
        return slice_of(NULL);
    at = *at == '0' ? at + 1 : past_digits(at);
    if (*at == '.' && is_digit(at[1]))
        at = past_digits(at + 1);
    if (*at == 'e' || *at == 'E')
        at = past_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    rows->at = at;
    return (struct slice){start, (size_t)(at - start)};
}

static double to_number(struct bulk_rows *rows, struct slice text)
{
    double number;
    if (number_parse(text.text, text.length, &number) && fabs(number) <= largest_number)
        return number;
    bulk_refuse(rows, "must be a number from -%g to %g", largest_number, largest_number);
    return 0;
}

double bulk_number(struct bulk_rows *rows)
{
    return to_number(rows, take_number(rows));
}

uint32_t bulk_below(struct bulk_rows *rows, uint64_t limit)
{
    const struct slice text = take_number(rows);
    uint32_t whole;
    const double number = slice_whole(text, &whole) ? whole
                          : text.length             ? to_number(rows, text)
                                                    : -1;
    if (number >= 0 && number < (double)limit && number == (double)(uint32_t)number)
        return (uint32_t)number;
    bulk_refuse(rows, "must be a whole number below %llu", (unsigned long long)limit);
    return 0;
}

void bulk_numbers(struct bulk_rows *rows, double *numbers, size_t count)
{
    size_t read = 0;
    for (; bulk_next_item(rows) && read <= count; read++) {
        const double number = bulk_number(rows);
        if (read < count)
            numbers[read] = number;
    }
    if (read != count)
        bulk_refuse(rows, "must hold %zu numbers", count);
}
