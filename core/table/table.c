#include "core/table/table.h"

#include "core/base/place.h"
#include "core/base/text.h"
#include "core/table/layout.h"
#include "core/table/ndjson.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

struct table {
    struct table_options options;
    struct arena arena;
    struct lines *lines;
    struct layout layout;
    struct splitter *splitter; /* for CSV */
    struct ndjson ndjson;
    const char **names;
    struct cell *cells; /* for rows that the splitter's own cells do not serve */
    char fault[96];
};

const char table_ambiguous_number[] =
    "could have a decimal mark or a thousands mark: save numbers without thousands marks, and "
    "all with the same decimal mark";

static bool make_columns(struct table *table, size_t width, struct error *err)
{
    table->layout.width = width;
    return ARENA_NEW(&table->arena, table->names, width, err) &&
           ARENA_NEW(&table->arena, table->cells, width, err);
}

static bool open_csv(struct table *table, struct error *err)
{
    struct layout *layout = &table->layout;
    if (!layout_detect(layout, lines_sample(table->lines), &table->options, err) ||
        !(table->splitter = splitter_open(table->lines, &layout->dialect, err)))
        return false;
    struct row header;
    size_t count;
    do {
        if (!splitter_next(table->splitter, &header, &count, err))
            return false;
    } while (header.cells && header.line < layout->header_line);
    if (!header.cells)
        return fail(err, ERR_MALFORMED, "", "the file is empty: it needs a row of column names");
    if (header.fault)
        return fail(err, ERR_MALFORMED, "", "line %" PRIu64 " %s", header.line, header.fault);
    if (!layout->width)
        return fail(err, ERR_MALFORMED, "", "line %" PRIu64 " has no column names", header.line);
    if (!make_columns(table, layout->width, err))
        return false;
    for (size_t i = 0; i < layout->width; i++) {
        const size_t at = i - layout->unnamed_rows;
        const struct cell name = at < count ? header.cells[at] : (struct cell){""};
        if (!(table->names[i] = arena_copy(&table->arena, name.text, name.length, err)))
            return false;
    }
    return true;
}

static bool open_ndjson(struct table *table, struct error *err)
{
    table->layout.notation = (struct notation){MARK_DECIMAL, MARK_UNCLEAR};
    if (table->options.whole_json)
        return make_columns(table, 1, err) && (table->names[0] = "");
    if (!ndjson_find_columns(&table->ndjson, lines_sample(table->lines), err) ||
        !make_columns(table, json_object_size(table->ndjson.columns), err))
        return false;
    const struct place columns = {table->ndjson.columns};
    for (struct place column = {0}; place_next(&columns, &column);)
        table->names[json_integer_value(column.json)] = column.key;
    return table->layout.width ||
           fail(err, ERR_MALFORMED, "", "NDJSON needs one whole JSON object on each line");
}

/* Spaces aside. */
static bool opens_with(struct table_source sample, const char *marks)
{
    const char *at = sample.bytes, *const end = at + sample.size;
    for (; at < end && *marks; at++)
        if (!strchr(" \t\r\n", *at) && *at != *marks++)
            return false;
    return !*marks;
}

static bool open_format(struct table *table, struct error *err)
{
    const struct table_source sample = lines_sample(table->lines);
    enum table_format *format = &table->options.format;
    if (opens_with(sample, "[{"))
        return fail(err, ERR_MALFORMED, "",
                    "the file is one JSON array: put each object on a line of its own, as "
                    "jq -c '.[]' does");
    if (*format == TABLE_DETECT)
        *format = opens_with(sample, "{") ? TABLE_NDJSON : TABLE_CSV;
    return (*format == TABLE_CSV ? open_csv : open_ndjson)(table, err);
}

struct table *table_open(struct table_source source, const struct table_options *given,
                         struct error *err)
{
    struct table *table = calloc(1, sizeof *table);
    if (!table) {
        fail_memory(err);
        return NULL;
    }
    struct table_options *options = &table->options;
    if (given)
        *options = *given;
    if (!options->max_row_bytes)
        options->max_row_bytes = MIB(64);
    table->arena.budget = ARENA_UNLIMITED;
    table->lines = lines_open(source, options->max_row_bytes, options->max_bytes, err);
    if (table->lines && open_format(table, err))
        return table;
    table_close(table);
    return NULL;
}

void table_close(struct table *table)
{
    if (!table)
        return;
    splitter_close(table->splitter);
    ndjson_close(&table->ndjson);
    lines_close(table->lines);
    arena_close(&table->arena);
    free(table);
}

/* One blank too many may be a row that an unquoted separator has shifted, so blanks beyond the
 * last column pass only as far as other rows have them. */
static bool fits(const struct layout *layout, const struct cell *cells, size_t count)
{
    if (count < layout->width || (count > layout->width && count > layout->usual_cells))
        return false;
    for (size_t i = layout->width; i < count; i++)
        if (cells[i].length)
            return false;
    return true;
}

static bool next_csv(struct table *table, struct row *row, struct error *err)
{
    const size_t width = table->layout.width;
    size_t count;
    if (!splitter_next(table->splitter, row, &count, err))
        return false;
    if (!row->cells || fits(&table->layout, row->cells, count))
        return true;
    for (size_t i = 0; i < width; i++)
        table->cells[i] = i < count ? row->cells[i] : (struct cell){""};
    snprintf(table->fault, sizeof table->fault, "has %zu cell%s, where the header has %zu", count,
             count == 1 ? "" : "s", width);
    *row = (struct row){table->cells, row->line, row->fault ? row->fault : table->fault};
    return true;
}

bool table_next_any(struct table *table, struct row *row, struct error *err)
{
    if (table->splitter)
        return next_csv(table, row, err);
    struct line line;
    if (!ndjson_next_line(table->lines, &line, err))
        return false;
    *row = (struct row){line.text ? table->cells : NULL, line.number};
    table->cells[0] = (struct cell){line.text, line.length};
    return !line.text || table->options.whole_json ||
           ndjson_split(&table->ndjson, &line, table->cells, &row->fault, err);
}

bool table_next(struct table *table, struct row *row, struct error *err)
{
    return table_next_any(table, row, err) &&
           (!row->fault ||
            fail(err, ERR_MALFORMED, "", "line %" PRIu64 " %s", row->line, row->fault));
}

bool table_check_rereadable(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(err, "open", path);
    return S_ISREG(status.st_mode) ||
           fail(err, ERR_STORAGE, "",
                "%s is read twice, so it must be a file, not a pipe or a folder", path);
}

enum table_format table_format(const struct table *table)
{
    return table->options.format;
}

size_t table_width(const struct table *table)
{
    return table->layout.width;
}

const char *table_name(const struct table *table, size_t column)
{
    return table->names[column];
}

double table_progress(const struct table *table)
{
    return lines_progress(table->lines);
}

void table_keep_spaces(struct table *table, size_t column)
{
    table->layout.dialect.kept_spaces = column;
}

bool table_find_optional(const struct table *table, const char *name, size_t *column,
                         struct error *err)
{
    *column = TABLE_NO_COLUMN;
    for (size_t i = 0; i < table->layout.width; i++) {
        if (!text_matches(table->names[i], strlen(table->names[i]), name))
            continue;
        if (*column != TABLE_NO_COLUMN)
            return fail(err, ERR_INVALID, "", "columns %zu and %zu are both named %s: rename one",
                        *column + 1, i + 1, name);
        *column = i;
    }
    return true;
}

bool table_find(const struct table *table, const char *name, size_t *column, struct error *err)
{
    if (!table_find_optional(table, name, column, err))
        return false;
    if (*column != TABLE_NO_COLUMN)
        return true;
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < table->layout.width; i++)
        nearest_offer(&nearest, table->names[i]);
    if (nearest.name)
        return fail(err, ERR_INVALID, "", "there is no column %s; did you mean %s?", name,
                    nearest.name);
    return fail(err, ERR_INVALID, "", "there is no column %s", name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool table_check_names(const struct table *table, struct error *err)
{
    const size_t width = table->layout.width;
    const char **sorted = malloc(width * sizeof *sorted);
    if (!sorted)
        return fail_memory(err);
    memcpy(sorted, table->names, width * sizeof *sorted);
    qsort(sorted, width, sizeof *sorted, compare_names);
    bool distinct = true;
    for (size_t i = 1; distinct && i < width; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            distinct = fail(err, ERR_INVALID, "", "two columns are named \"%s\"", sorted[i]);
    free(sorted);
    return distinct;
}

static bool is_among(struct cell cell, const char *const *words)
{
    for (; words && *words; words++)
        if (strcasecmp(cell.text, *words) == 0)
            return true;
    return false;
}

bool cell_is_missing(struct cell cell)
{
    static const char *const usual[] = {"NA", "N/A", "#N/A", "NaN", "NULL", ".", "?", NULL};
    const char first = cell.text[0];
    const bool may_be_usual =
        first == 'N' || first == 'n' || first == '#' || first == '.' || first == '?';
    return !cell.length || (may_be_usual && is_among(cell, usual));
}

bool table_is_missing(const struct table *table, struct cell cell)
{
    return cell_is_missing(cell) || is_among(cell, table->options.missing);
}

enum cell_number table_parse_number(const struct table *table, struct cell cell, double *value)
{
    return numeral_parse(cell, table->layout.notation, value);
}

bool table_number(const struct table *table, struct cell cell, uint64_t line, size_t column,
                  double *value, struct error *err)
{
    *value = NAN;
    if (table_is_missing(table, cell))
        return true;
    const enum cell_number read = table_parse_number(table, cell, value);
    return read == CELL_NUMBER ||
           table_fail(table, line, column, err, "%s",
                      read == CELL_AMBIGUOUS ? table_ambiguous_number
                                             : "must be a number, or blank or NA if unknown");
}

void table_error(const struct table *table, uint64_t line, size_t column, struct error *err,
                 const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_format(&cause, ERR_INVALID, "", format, arguments);
    va_end(arguments);
    const char *name = table->names[column];
    if (*name)
        fail(err, ERR_INVALID, "", "line %" PRIu64 ", column %s: %s", line, name, cause.detail);
    else
        fail(err, ERR_INVALID, "", "line %" PRIu64 ", column %zu: %s", line, column + 1,
             cause.detail);
}
