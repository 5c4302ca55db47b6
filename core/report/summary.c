#include "core/report/summary.h"

#include "core/base/member.h"
#include "core/report/page.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate(struct summary *summary, size_t size)
{
    struct error ignored;
    summary->arena.budget = ARENA_UNLIMITED / 2;
    void *room = arena_alloc(&summary->arena, 1, size, &ignored);
    summary->failed |= !room;
    return room;
}

const char *summary_print(struct summary *summary, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = allocate(summary, size);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text ? text : "";
}

void summary_add(struct summary *summary, enum block_kind kind, const char *const *cells)
{
    struct block *block = allocate(summary, sizeof *block);
    if (!block)
        return;
    block->kind = kind;
    *(summary->last ? &summary->last->next : &summary->first) = block;
    summary->last = block;
    for (; *cells; cells++)
        summary_cell(summary, *cells);
}

void summary_cell(struct summary *summary, const char *cell)
{
    if (!summary->failed && summary->last->cell_count < SUMMARY_MAX_COLUMNS)
        summary->last->cells[summary->last->cell_count++] = cell;
}

void summary_figure(struct summary *summary, figure *draw, const json_t *part)
{
    summary_add(summary, BLOCK_FIGURE, (const char *[]){NULL});
    if (!summary->failed) {
        summary->last->draw = draw;
        summary->last->part = part;
    }
}

/* Enough decimals that a small value does not print as zero. */
static int decimals(double value, enum style style)
{
    const double size = fabs(style == AS_PERCENT ? 100 * value : value);
    const int usual = style == AS_PERCENT ? 1 : style == AS_DECIMAL ? 3 : size < 10 ? 2 : 1;
    return size > 0 && size < pow(10, 1 - usual) && style != AS_RATIO
               ? (int)fmin(1 - floor(log10(size)), usual + 2)
               : usual;
}

static const char *styled(struct summary *summary, double value, enum style style, int places)
{
    if (isnan(value))
        return "–";
    switch (style) {
    case AS_COUNT:
        return summary_print(summary, "%.0f", value);
    case AS_SCORE:
        return summary_print(summary, fabs(value) < 1e4 ? "%.4g" : "%.7g", value);
    case AS_P:
        return value < 0.001 ? "<0.001" : summary_print(summary, "%.3f", value);
    case AS_PERCENT:
    case AS_DECIMAL:
    case AS_RATIO:
        break;
    }
    return summary_print(summary, "%.*f", places, style == AS_PERCENT ? 100 * value : value);
}

const char *summary_number(struct summary *summary, const json_t *object, const char *path,
                           enum style style)
{
    const double value = member_number(object, path);
    return summary_print(summary, "%s%s", styled(summary, value, style, decimals(value, style)),
                         style == AS_PERCENT && !isnan(value) ? "%" : "");
}

const char *summary_estimate(struct summary *summary, const json_t *object, const char *path,
                             enum style style)
{
    const json_t *estimate = member_at(object, path);
    const char *value = summary_number(summary, estimate, "value", style);
    if (!member_at(estimate, "ci"))
        return value;
    const int places = decimals(member_number(estimate, "value"), style);
    return summary_print(summary, "%s (%s to %s)", value,
                         styled(summary, member_number(estimate, "ci.0"), style, places),
                         styled(summary, member_number(estimate, "ci.1"), style, places));
}

const char *summary_test(struct summary *summary, const json_t *test)
{
    const double p = member_number(test, "p");
    if (isnan(p))
        return "cannot be computed";
    return summary_print(summary, "chi-square %.2f on %.0f df, P %s %.3f",
                         member_number(test, "chi_square"), member_number(test, "df"),
                         p < 0.001 ? "<" : "=", fmax(p, 0.001));
}

void summary_write_page(const struct summary *summary, struct buffer *out)
{
    static void (*const write_text[])(struct buffer *,
                                      const char *) = {[BLOCK_HEADING] = page_heading,
                                                       [BLOCK_PARAGRAPH] = page_paragraph,
                                                       [BLOCK_NOTE] = page_note,
                                                       [BLOCK_WARNING] = page_warning};
    page_begin(out, summary->title, summary->subtitle);
    for (const struct block *block = summary->first; block; block = block->next) {
        if (block->kind == BLOCK_FIGURE) {
            block->draw(out, summary->evaluation, block->part);
        } else if (block->kind == BLOCK_TABLE || block->kind == BLOCK_ROW) {
            (block->kind == BLOCK_TABLE ? page_table : page_row)(out, block->cells);
            if (!block->next || block->next->kind != BLOCK_ROW)
                page_table_end(out);
        } else {
            write_text[block->kind](out, block->cells[0]);
        }
    }
    page_end(out);
}

void summary_close(struct summary *summary)
{
    arena_close(&summary->arena);
}
