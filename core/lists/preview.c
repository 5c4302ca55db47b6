#include "core/lists/preview.h"

#include "core/lists/feed.h"

enum { MAX_ROWS = 1000, MAX_COLUMNS = 1000, MAX_VALUES = 12, MAX_VALUE_BYTES = 80 };

/* The first distinct values that were offered. */
struct sample {
    const char *values[MAX_VALUES];
    size_t count;
};

struct column {
    const struct feed *feed; /* or NULL */
    struct sample seen, refused;
};

static bool sample_offer(struct sample *sample, struct cell cell, struct arena *arena,
                         struct error *err)
{
    if (sample->count == MAX_VALUES || !cell.length || cell.length > MAX_VALUE_BYTES)
        return true;
    for (size_t i = 0; i < sample->count; i++)
        if (strcmp(sample->values[i], cell.text) == 0)
            return true;
    return (sample->values[sample->count++] = arena_copy(arena, cell.text, cell.length, err));
}

static void sample_write(struct writer *writer, const char *key, const struct sample *sample)
{
    write_array(writer, key);
    for (size_t i = 0; i < sample->count; i++)
        write_text(writer, NULL, sample->values[i]);
    write_array_end(writer);
}

/* As in mapping_bind, a feed that names the column comes before one of the column's own name. */
static const struct feed *feed_of(const struct mapping *mapping, const char *name)
{
    const struct feed *found = NULL;
    for (const struct feed *feed = mapping->feeds; feed < mapping->feeds + mapping->feed_count;
         feed++)
        if (!feed->is_constant && feed_has_name(feed, name) && (!found || feed->column_name))
            found = feed;
    return found;
}

static bool note_cell(const struct mapping *mapping, struct column *column, struct cell cell,
                      struct error *err)
{
    double value;
    struct error why;
    const bool refused = column->feed && column->feed->input &&
                         !feed_value(mapping, column->feed, cell, &value, &why);
    return sample_offer(&column->seen, cell, mapping->arena, err) &&
           (!refused || sample_offer(&column->refused, cell, mapping->arena, err));
}

static bool write_columns(struct writer *writer, struct table *table, struct mapping *mapping,
                          struct error *err)
{
    const size_t width = table_width(table);
    if (width > MAX_COLUMNS)
        return fail(err, ERR_TOO_LARGE, "", "a preview takes at most %d columns", MAX_COLUMNS);
    struct column *columns;
    if (!ARENA_NEW(mapping->arena, columns, width, err))
        return false;
    for (size_t i = 0; i < width; i++)
        columns[i].feed = feed_of(mapping, table_name(table, i));

    struct row row;
    struct error cut = {0}; /* the bytes may end anywhere; scoring reports a broken file */
    for (int count = 0; count < MAX_ROWS && table_next_any(table, &row, &cut) && row.cells; count++)
        for (size_t i = 0; !row.fault && i < width; i++)
            if (!note_cell(mapping, &columns[i], row.cells[i], err))
                return false;
    if (cut.code == ERR_NO_MEMORY)
        return fail_memory(err);

    for (size_t i = 0; i < width; i++) {
        write_object(writer, NULL);
        write_text(writer, "name", table_name(table, i));
        write_text(writer, "input", columns[i].feed ? columns[i].feed->name : NULL);
        sample_write(writer, "values", &columns[i].seen);
        sample_write(writer, "refused", &columns[i].refused);
        write_object_end(writer);
    }
    return true;
}

bool preview_write(struct writer *writer, struct table_source bytes, enum table_format format,
                   struct mapping *mapping, struct error *err)
{
    struct table_options options = mapping_table_options(mapping);
    options.format = format;
    options.whole_json = true;
    struct table *table = table_open(bytes, &options, err);
    if (!table)
        return false;
    const bool is_csv = table_format(table) == TABLE_CSV;
    mapping->table = table;
    write_text(writer, "format", is_csv ? "csv" : "ndjson");
    write_array(writer, "columns");
    const bool written = !is_csv || write_columns(writer, table, mapping, err);
    write_array_end(writer);
    mapping->table = NULL;
    table_close(table);
    return written;
}
