/* Each separator is tried on the sample. The one that shows the names that the caller expects wins
 * or, failing that, the one that gives most rows the same number of cells. */
#include "core/table/layout.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>

enum { SAMPLE_ROWS = 300, NAMES_SEARCHED = 2000 };

static const char separators[] = "\t;,| ";

struct shape {
    uint64_t line;
    size_t cells, filled, extent; /* extent: up to the last cell that is filled */
    size_t numbers, expected;
    bool starts_blank, is_remark;
};

struct trial {
    char separator;
    struct shape rows[SAMPLE_ROWS];
    size_t count;
    size_t usual_cells, agreeing; /* the commonest count of cells above one, and its rows */
    size_t named_row;             /* the first with the most expected names */
    size_t points, commas;        /* cells that prove a decimal mark */
};

static bool is_expected(struct cell cell, const char *const *names)
{
    for (; names && *names; names++)
        if (text_matches(cell.text, cell.length, *names))
            return true;
    return false;
}

static struct shape shape_of(const struct row *record, size_t count, const char *const *expected)
{
    struct shape shape = {record->line, count};
    for (size_t i = 0; i < count; i++) {
        const struct cell cell = record->cells[i];
        double value;
        if (i == 0) {
            shape.starts_blank = cell.length == 0;
            shape.is_remark = cell.text[0] == '#';
        }
        if (!cell.length)
            continue;
        shape.filled++;
        shape.extent = i + 1;
        if (i < NAMES_SEARCHED &&
            numeral_parse(cell, (struct notation){MARK_DECIMAL}, &value) != CELL_NOT_NUMBER)
            shape.numbers++;
        else if (i < NAMES_SEARCHED)
            shape.expected += is_expected(cell, expected);
    }
    return shape;
}

static void count_marks(struct trial *trial, const struct row *record, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char mark = numeral_decimal_mark(record->cells[i]);
        trial->points += mark == '.';
        trial->commas += mark == ',';
    }
}

/* Looks at the shapes of the first rows or, given the header's line, at the numbers below it. */
static bool read_sample(struct trial *trial, struct table_source sample,
                        const struct table_options *options, uint64_t header_line,
                        struct error *err)
{
    const struct dialect dialect = {trial->separator, options->comment, true, TABLE_NO_COLUMN,
                                    sample.size};
    struct lines *lines = lines_open(sample, sample.size, 0, err);
    struct splitter *splitter = lines ? splitter_open(lines, &dialect, err) : NULL;
    bool read = splitter;
    struct row record;
    size_t count;
    while (read && (header_line || trial->count < SAMPLE_ROWS) &&
           (read = splitter_next(splitter, &record, &count, err)) && record.cells) {
        if (!header_line && !record.fault)
            trial->rows[trial->count++] = shape_of(&record, count, options->expected);
        else if (header_line && record.line > header_line)
            count_marks(trial, &record, count);
    }
    splitter_close(splitter);
    lines_close(lines);
    /* A quote left open may be the wrong separator's doing, or close beyond the sample. */
    return read || (splitter && err->code == ERR_MALFORMED);
}

static void summarise(struct trial *trial)
{
    trial->usual_cells = 1;
    for (size_t i = 0; i < trial->count; i++) {
        const struct shape *row = &trial->rows[i];
        size_t agreeing = 0;
        for (size_t j = 0; j < trial->count; j++)
            agreeing += trial->rows[j].cells == row->cells && !trial->rows[j].is_remark;
        const bool is_stray = agreeing < 2 && i + 1 < trial->count;
        if (row->cells > 1 && !is_stray && agreeing && agreeing >= trial->agreeing) {
            trial->agreeing = agreeing;
            trial->usual_cells = row->cells;
        }
        if (row->expected > trial->rows[trial->named_row].expected)
            trial->named_row = i;
    }
}

static size_t expected_names(const struct trial *trial)
{
    return trial->count ? trial->rows[trial->named_row].expected : 0;
}

static bool is_better(const struct trial *trial, const struct trial *best)
{
    /* Names and titles hold spaces, so spaces must be clearly what divides the rows. */
    if (trial->separator == ' ')
        return trial->agreeing > 2 * best->agreeing && 2 * trial->agreeing > trial->count &&
               expected_names(trial) >= expected_names(best);
    if (expected_names(trial) != expected_names(best))
        return expected_names(trial) > expected_names(best);
    if (expected_names(trial) && trial->rows[trial->named_row].cells == 1)
        return false;
    return trial->agreeing > best->agreeing;
}

/* A title has fewer cells filled than the names below it. */
static bool is_title(const struct trial *trial, size_t index, size_t last)
{
    const struct shape *row = &trial->rows[index];
    const size_t filled = row->filled + (row->starts_blank && row->filled > 1);
    if (row->cells + 1 < trial->usual_cells || (trial->usual_cells == 1 && row->cells > 1))
        return true;
    for (const struct shape *next = row + 1; next <= &trial->rows[last]; next++) {
        if (row->is_remark && next == row + 1 && next->is_remark)
            return true;
        if (next->cells <= trial->usual_cells &&
            (next->numbers ? filled == 1 && next->filled > 2 : next->filled > filled))
            return true;
        if (next->numbers && 2 * next->filled > trial->usual_cells)
            break;
    }
    return false;
}

static size_t find_header(const struct trial *trial)
{
    if (expected_names(trial) > 1 ||
        (expected_names(trial) && trial->rows[trial->named_row].cells == 1 &&
         trial->separator == separators[0] && trial->usual_cells == 1))
        return trial->named_row;
    size_t index = 0;
    while (index + 1 < trial->count && is_title(trial, index, trial->count - 1))
        index++;
    const struct shape *named = &trial->rows[trial->named_row];
    return named->expected && named->filled >= trial->rows[index].filled ? trial->named_row : index;
}

static void measure(struct layout *layout, const struct trial *trial, size_t header_index)
{
    const struct shape *header = &trial->rows[header_index];
    const size_t rows = trial->count - header_index - 1;
    size_t usual = 0, reaching = 0, beyond_names = 0;
    for (const struct shape *row = header + 1; row < trial->rows + trial->count; row++) {
        usual += row->cells == trial->usual_cells;
        reaching += row->cells == header->cells + 1 && row->extent == row->cells;
        beyond_names += row->extent > header->extent && row->cells == header->cells;
    }
    layout->header_line = header->line;
    /* Among commas, one cell too many is as likely to be a decimal comma that was not quoted. */
    layout->unnamed_rows =
        trial->separator != ',' && rows > 1 && usual == rows && 2 * reaching > rows;
    layout->width =
        (2 * beyond_names > rows ? header->cells : header->extent) + layout->unnamed_rows;
    layout->usual_cells = 2 * usual > rows && !reaching ? trial->usual_cells : header->cells;
}

static struct notation notation_of(const struct trial *trial, char decimal)
{
    if (decimal)
        return decimal == '.' ? (struct notation){MARK_DECIMAL, MARK_THOUSANDS}
                              : (struct notation){MARK_THOUSANDS, MARK_DECIMAL};
    /* Semicolons are what a spreadsheet separates with where the comma is the decimal mark. */
    const bool semicolons = trial->separator == ';';
    if (trial->points)
        return (struct notation){trial->commas && semicolons ? MARK_UNCLEAR : MARK_DECIMAL,
                                 trial->commas || semicolons ? MARK_UNCLEAR : MARK_THOUSANDS};
    if (trial->commas || semicolons)
        return (struct notation){MARK_UNCLEAR, MARK_DECIMAL};
    return (struct notation){MARK_DECIMAL, MARK_UNCLEAR};
}

/* What only the header's own text shows: whether it is written "a, b, c", and whether it is quoted,
 * as by R. Unless it is, a header that lacks one name could as well lack the last as the first. */
static bool read_header_text(struct layout *layout, struct table_source sample, bool names_inputs,
                             struct error *err)
{
    struct lines *lines = lines_open(sample, sample.size, 0, err);
    struct line line = {0};
    bool read = lines;
    while (read && line.number < layout->header_line)
        read = lines_next(lines, &line, err);
    if (read && line.text) {
        layout->dialect.padded =
            memmem(line.text, line.length, (char[]){layout->dialect.separator, ' '}, 2);
        if (layout->unnamed_rows && names_inputs && line.text[0] != '"')
            read = fail(err, ERR_MALFORMED, "",
                        "the header on line %" PRIu64 " has one name fewer than the rows have "
                        "cells: give every column a name",
                        line.number);
    }
    lines_close(lines);
    return read;
}

bool layout_detect(struct layout *layout, struct table_source sample,
                   const struct table_options *options, struct error *err)
{
    struct trial best = {0};
    for (const char *separator = separators; *separator; separator++) {
        struct trial trial = {*separator};
        if (!read_sample(&trial, sample, options, 0, err))
            return false;
        summarise(&trial);
        if (trial.count && (!best.count || is_better(&trial, &best)))
            best = trial;
    }
    *layout = (struct layout){{best.count ? best.separator : ',', options->comment, false,
                               TABLE_NO_COLUMN, options->max_row_bytes}};
    if (!best.count)
        return true;
    measure(layout, &best, find_header(&best));
    if (!read_sample(&best, sample, options, layout->header_line, err))
        return false;
    layout->notation = notation_of(&best, options->decimal);
    return read_header_text(layout, sample, expected_names(&best) > 0, err);
}
