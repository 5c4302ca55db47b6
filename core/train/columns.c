#include "core/train/columns.h"

#include "core/base/buffer.h"
#include "core/base/number.h"
#include "core/genetics/variant.h"

#include <assert.h>
#include <math.h>

bool column_find(const struct table *table, struct column_kind kind, size_t *column,
                 struct error *err)
{
    *column = TABLE_NO_COLUMN;
    for (const char *const *name = kind.names; *name && *column == TABLE_NO_COLUMN; name++)
        if (!table_find_optional(table, *name, column, err))
            return false;
    if (*column != TABLE_NO_COLUMN || !kind.required)
        return true;
    struct buffer names = {0};
    for (const char *const *name = kind.names; *name; name++)
        buffer_print(&names, "%s%s", name == kind.names ? "" : name[1] ? ", " : " or ", *name);
    error_set(err, ERR_INVALID, "", "there is no column %s", buffer_string(&names));
    buffer_close(&names);
    return false;
}

static bool read_rows(struct table *table, const struct column_kind *kinds, size_t kind_count,
                      row_reader *read, void *context, struct error *err)
{
    size_t columns[COLUMNS_MAX_KINDS];
    bool going = true;
    assert(kind_count <= COLUMNS_MAX_KINDS);
    for (size_t i = 0; going && i < kind_count; i++)
        going = column_find(table, kinds[i], &columns[i], err);
    struct row row;
    while (going && (going = table_next(table, &row, err)) && row.cells)
        going = read(context, table, &row, columns, err);
    return going;
}

bool columns_read(const char *path, const struct column_kind *kinds, size_t kind_count,
                  row_reader *read, void *context, struct error *err)
{
    struct buffer expected = {0};
    for (size_t i = 0; i < kind_count; i++)
        for (const char *const *name = kinds[i].names; *name; name++)
            buffer_append(&expected, name, sizeof *name);
    buffer_append(&expected, &(const char *){NULL}, sizeof(const char *));
    /* GEO marks the start and the end of a table with lines that begin so. */
    const struct table_options options = {.expected = (const char *const *)expected.data,
                                          .comment = '!'};
    struct table *table = buffer_check(&expected, err)
                              ? table_open((struct table_source){path}, &options, err)
                              : NULL;
    const bool done = table && read_rows(table, kinds, kind_count, read, context, err);
    table_close(table);
    buffer_close(&expected);
    return done || fail_in_file(err, path);
}

const char *column_text(const struct table *table, const struct row *row, size_t column)
{
    if (column == TABLE_NO_COLUMN || table_is_missing(table, row->cells[column]))
        return NULL;
    return row->cells[column].text;
}

bool column_number(const struct table *table, const struct row *row, size_t column, double *value,
                   struct error *err)
{
    *value = NAN;
    return column == TABLE_NO_COLUMN ||
           table_number(table, row->cells[column], row->line, column, value, err);
}

bool column_position(const struct table *table, const struct row *row, size_t column, double *value,
                     struct error *err)
{
    return column_number(table, row, column, value, err) &&
           (isnan(*value) || (*value >= 0 && *value <= UINT32_MAX && *value == floor(*value)) ||
            table_fail(table, row->line, column, err,
                       "must be a whole number of bases, without a thousands mark"));
}

uint8_t column_chromosome(const struct table *table, const struct row *row, size_t column)
{
    char whole[NUMBER_TEXT_BYTES];
    double number;
    const char *text = column_text(table, row, column);
    if (text && table_parse_number(table, row->cells[column], &number) == CELL_NUMBER)
        return chromosome_parse((struct slice){whole, number_format(number, whole)});
    return chromosome_parse(slice_of(text));
}

bool ids_check_join(size_t joined, size_t rows, size_t samples, const char *what, struct error *err)
{
    if (!rows)
        return fail(err, ERR_INVALID, "", "the table has no rows");
    return (joined && (2 * joined >= rows || 2 * joined >= samples)) ||
           fail(err, ERR_INVALID, "",
                "only %zu of the table's %zu sample ids are among the %zu of the %s; both must "
                "write them alike, with any leading zeros",
                joined, rows, samples, what);
}

void error_in_file(struct error *err, const char *path)
{
    const struct error cause = *err;
    if (cause.code != ERR_STORAGE) /* which names it already */
        error_set(err, cause.code, cause.field, "%s: %s", path, cause.detail);
}
