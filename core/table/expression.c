#include "core/table/expression.h"

#include "core/base/number.h"
#include "core/table/lines.h"

#include <strings.h>

enum { MAX_CHARACTERISTICS = 1000 };

/* The two tables that a series matrix holds. */
struct series {
    bool is_series, is_whole;
    struct buffer matrix, annotations;
};

static bool starts_with(struct line line, const char *word)
{
    const size_t quotes = line.length && line.text[0] == '"';
    return line.length >= quotes + strlen(word) &&
           strncasecmp(line.text + quotes, word, strlen(word)) == 0;
}

static void append_line(struct buffer *buffer, struct line line)
{
    buffer_append(buffer, line.text, line.length);
    buffer_byte(buffer, '\n');
}

/* Every other line becomes an empty one of the matrix, so that messages give the file's numbers. */
static bool divide_series(struct lines *lines, struct series *series, struct error *err)
{
    bool in_matrix = false, has_header = false, read;
    struct line line;
    while ((read = lines_next(lines, &line, err)) && line.text) {
        const bool is_remark = starts_with(line, "!");
        if (!is_remark && !series->is_series && line.length)
            return true;
        series->is_series |= is_remark;
        has_header |= starts_with(line, "!Sample_geo_accession");
        if (has_header && (starts_with(line, "!Sample_geo_accession") ||
                           starts_with(line, "!Sample_characteristics_ch1") ||
                           starts_with(line, "!Sample_channel_count")))
            append_line(&series->annotations, line);
        if ((series->is_whole = starts_with(line, "!series_matrix_table_end")))
            break;
        append_line(&series->matrix, in_matrix ? line : (struct line){0});
        in_matrix |= starts_with(line, "!series_matrix_table_begin");
    }
    return read && buffer_check(&series->matrix, err) && buffer_check(&series->annotations, err) &&
           (!series->is_series || series->is_whole ||
            fail(err, ERR_MALFORMED, "",
                 "the series matrix is cut short: it lacks !series_matrix_table_end"));
}

static bool read_row(const struct table *table, const struct row *row, struct expression_file *file,
                     struct error *err)
{
    const struct cell name = row->cells[0];
    double number;
    /* A fraction is a measurement, so the column of names is missing. Whole numbers can be ids. */
    if (!name.length || (number_parse(name.text, name.length, &number) && strchr(name.text, '.')))
        return table_fail(table, row->line, 0, err, "must name a probe or a gene");
    const char *probe = arena_copy(&file->arena, name.text, name.length, err);
    const size_t bytes = file->sample_count * sizeof(double);
    double *values = (double *)buffer_reserve(&file->value_list, bytes);
    if (!probe || !values)
        return fail_memory(err);
    for (size_t i = 0; i < file->sample_count; i++)
        if (!table_number(table, row->cells[i + 1], row->line, i + 1, &values[i], err))
            return false;
    file->value_list.size += bytes;
    buffer_append(&file->probe_list, &probe, sizeof probe);
    file->probe_count++;
    return true;
}

static bool read_rows(struct table *table, struct expression_file *file, struct error *err)
{
    if (table_width(table) < 2)
        return fail(err, ERR_MALFORMED, "",
                    "an expression matrix needs a column of probes, then one for each sample");
    file->sample_count = table_width(table) - 1;
    if (!table_check_names(table, err) ||
        !ARENA_NEW(&file->arena, file->samples, file->sample_count, err))
        return false;
    for (size_t i = 0; i < file->sample_count; i++)
        if (!(file->samples[i] = arena_print(&file->arena, err, "%s", table_name(table, i + 1))))
            return false;
    struct row row;
    bool read;
    while ((read = table_next(table, &row, err)) && row.cells)
        if (!read_row(table, &row, file, err))
            return false;
    file->probes = (const char **)file->probe_list.data;
    file->values = (double *)file->value_list.data;
    return read && buffer_check(&file->probe_list, err) &&
           (file->probe_count || fail(err, ERR_MALFORMED, "", "the matrix has no probes"));
}

static bool read_matrix(struct table_source source, struct expression_file *file, struct error *err)
{
    static const char *const expected[] = {"ID_REF", "probe", "gene", NULL};
    struct table *table = table_open(source, &(struct table_options){.expected = expected}, err);
    const bool read = table && read_rows(table, file, err);
    table_close(table);
    return read;
}

/* A sample's characteristics need not be on the same lines as another's, so each goes by name. */
struct characteristics {
    const char *names[MAX_CHARACTERISTICS];
    const char **values[MAX_CHARACTERISTICS]; /* by sample */
    size_t count, samples;
};

static bool add_characteristic(struct characteristics *all, size_t sample, const char *text,
                               struct arena *arena, struct error *err)
{
    const size_t length = strcspn(text, ":");
    if (!text[length] || !length)
        return true;
    size_t at = 0;
    while (at < all->count &&
           (strncasecmp(all->names[at], text, length) != 0 || all->names[at][length]))
        at++;
    if (at == MAX_CHARACTERISTICS)
        return fail(err, ERR_TOO_LARGE, "", "the samples have more than %d characteristics",
                    MAX_CHARACTERISTICS);
    if (at == all->count && (!(all->names[all->count++] = arena_copy(arena, text, length, err)) ||
                             !ARENA_NEW(arena, all->values[at], all->samples, err)))
        return false;
    const char *value = text + length + 1;
    return (all->values[at][sample] = arena_print(arena, err, "%s", value + strspn(value, " ")));
}

static void append_cell(struct buffer *csv, const char *text, char end)
{
    buffer_byte(csv, '"');
    for (; text && *text; text++)
        buffer_append(csv, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_print(csv, "\"%c", end);
}

static bool collect_characteristics(struct table *table, struct expression_file *file,
                                    struct error *err)
{
    struct characteristics all = {.samples = table_width(table) - 1};
    struct row row;
    bool read;
    while ((read = table_next_any(table, &row, err)) && row.cells) {
        const bool counts_channels = strcasecmp(row.cells[0].text, "!Sample_channel_count") == 0;
        for (size_t i = 0; i < all.samples; i++) {
            file->two_channel |= counts_channels && strcmp(row.cells[i + 1].text, "2") == 0;
            if (!add_characteristic(&all, i, row.cells[i + 1].text, &file->arena, err))
                return false;
        }
    }
    struct buffer *csv = &file->characteristics;
    for (size_t i = 0; all.count && i <= all.samples; i++) {
        append_cell(csv, i ? table_name(table, i) : "sample", ',');
        for (size_t at = 0; at < all.count; at++)
            append_cell(csv, i ? all.values[at][i - 1] : all.names[at],
                        at + 1 < all.count ? ',' : '\n');
    }
    return read && buffer_check(csv, err);
}

static struct table_source source_of(const struct buffer *text)
{
    return (struct table_source){.bytes = text->data, .size = text->size};
}

static bool read_annotations(const struct series *series, struct expression_file *file,
                             struct error *err)
{
    static const char *const expected[] = {"!Sample_geo_accession", NULL};
    if (!series->annotations.size)
        return true;
    struct table *table = table_open(source_of(&series->annotations),
                                     &(struct table_options){.expected = expected}, err);
    const bool read = table && collect_characteristics(table, file, err);
    table_close(table);
    return read;
}

bool expression_read(const char *path, struct expression_file *file, struct error *err)
{
    *file = (struct expression_file){.arena.budget = ARENA_UNLIMITED};
    const struct table_source source = {path};
    struct series series = {0};
    struct lines *lines =
        table_check_rereadable(path, err) ? lines_open(source, MIB(64), 0, err) : NULL;
    const bool read = lines && divide_series(lines, &series, err) &&
                      read_annotations(&series, file, err) &&
                      read_matrix(series.is_series ? source_of(&series.matrix) : source, file, err);
    lines_close(lines);
    buffer_close(&series.matrix);
    buffer_close(&series.annotations);
    return read;
}

void expression_close(struct expression_file *file)
{
    arena_close(&file->arena);
    buffer_close(&file->characteristics);
    buffer_close(&file->probe_list);
    buffer_close(&file->value_list);
}
