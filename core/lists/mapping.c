/* Patients from the rows of a table. A row that was taken has one cell for each feed. */
#include "core/lists/feed.h"

#include "core/base/text.h"
#include "core/model/dependence.h"

#include <ctype.h>
#include <inttypes.h>

/* A column that the options give to one input does not also feed the input of its own name. */
static bool is_claimed(const struct mapping *mapping, const char *name)
{
    for (size_t i = 0; i < mapping->feed_count; i++)
        if (mapping->feeds[i].column_name && feed_has_name(&mapping->feeds[i], name))
            return true;
    return false;
}

static bool find_column(const struct mapping *mapping, struct feed *feed, struct error *err)
{
    const struct table *table = mapping->table;
    feed->column = TABLE_NO_COLUMN;
    if (feed->column_name)
        return table_find(table, feed->column_name, &feed->column, err);
    for (size_t i = 0; !feed->is_constant && i < table_width(table); i++) {
        if (!feed_has_name(feed, table_name(table, i)) || is_claimed(mapping, table_name(table, i)))
            continue;
        if (feed->column != TABLE_NO_COLUMN)
            return fail(err, ERR_INVALID, "", "columns %zu and %zu both give %s: rename one",
                        feed->column + 1, i + 1, feed->name);
        feed->column = i;
    }
    return true;
}

static bool refuse_gap(const struct mapping *mapping, const struct feed *feed, uint64_t line,
                       struct error *err)
{
    struct nearest nearest = {.typed = feed->name};
    for (size_t i = 0; i < table_width(mapping->table); i++)
        if (!mapping_uses(mapping, i))
            nearest_offer(&nearest, table_name(mapping->table, i));
    struct buffer text = {0};
    buffer_print(&text, "there is no column %s, which ", feed->name);
    if (line)
        buffer_print(&text, "line %" PRIu64 " needs", line);
    else
        buffer_print(&text, "%s needs", mapping->model->name);
    buffer_print(&text,
                 ": add it, map one with the option column %s=%s, or use set %s=NA if it is "
                 "unknown for everyone",
                 feed->name, nearest.name ? nearest.name : "NAME", feed->name);
    fail(err, ERR_INVALID, "", "%s", buffer_string(&text));
    buffer_close(&text);
    return false;
}

/* Names all that the model always needs at once, so that they can be put right in one go. */
static bool check_required(const struct mapping *mapping, const bool *required, struct error *err)
{
    struct buffer others = {0};
    const struct feed *first = NULL;
    for (size_t i = 0; i < mapping->model->input_count; i++) {
        const struct feed *feed = &mapping->feeds[FEED_INPUTS + i];
        if (!feed->is_gap || !required[i])
            continue;
        if (first)
            buffer_print(&others, "%s%s", others.size ? ", " : ". Also missing: ", feed->name);
        else
            first = feed;
    }
    struct error cause;
    if (first && !refuse_gap(mapping, first, 0, &cause))
        fail(err, ERR_INVALID, "", "%s%s", cause.detail, buffer_string(&others));
    buffer_close(&others);
    return !first;
}

bool mapping_bind(struct mapping *mapping, struct table *table, struct error *err)
{
    const struct model *model = mapping->model;
    bool *used, *required;
    mapping->table = table;
    if (!ARENA_NEW(mapping->arena, used, model->input_count, err) ||
        !ARENA_NEW(mapping->arena, required, model->input_count, err) ||
        !dependence_used(model, used, mapping->arena, err) ||
        !dependence_required(model, required, mapping->arena, err))
        return false;
    for (size_t i = 0; i < mapping->feed_count; i++) {
        struct feed *feed = &mapping->feeds[i];
        if (!find_column(mapping, feed, err))
            return false;
        feed->is_gap = feed->input && feed->column == TABLE_NO_COLUMN && !feed->is_constant &&
                       !feed->input->optional && used[i - FEED_INPUTS];
    }
    if (mapping->feeds[FEED_SUBJECT].column != TABLE_NO_COLUMN)
        table_keep_spaces(table, mapping->feeds[FEED_SUBJECT].column);
    return variant_columns_bind(mapping, err) && check_required(mapping, required, err);
}

bool mapping_uses(const struct mapping *mapping, size_t column)
{
    for (size_t i = 0; i < mapping->feed_count; i++)
        if (mapping->feeds[i].column == column)
            return true;
    return variant_column_is_used(mapping, column);
}

static size_t column_of_cell(const struct mapping *mapping, size_t cell)
{
    return cell < mapping->feed_count ? mapping->feeds[cell].column
                                      : mapping->variant_columns[cell - mapping->feed_count];
}

const struct row *mapping_take(const struct mapping *mapping, const struct row *row,
                               struct arena *arena, struct error *err)
{
    const size_t count = mapping->feed_count + mapping->variant_column_count;
    size_t bytes = sizeof *row + count * sizeof *row->cells;
    for (size_t i = 0; i < count; i++)
        if (column_of_cell(mapping, i) != TABLE_NO_COLUMN)
            bytes += row->cells[column_of_cell(mapping, i)].length + 1;
    struct row *taken = arena_alloc(arena, 1, bytes, err);
    if (!taken)
        return NULL;
    struct cell *cells = (struct cell *)(taken + 1);
    char *text = (char *)(cells + count);
    for (size_t i = 0; i < count; i++) {
        if (column_of_cell(mapping, i) == TABLE_NO_COLUMN)
            continue;
        const struct cell cell = row->cells[column_of_cell(mapping, i)];
        cells[i] = (struct cell){text, cell.length};
        text = mempcpy(text, cell.text, cell.length + 1);
    }
    *taken = (struct row){cells, row->line};
    if (row->fault && !(taken->fault = arena_copy(arena, row->fault, strlen(row->fault), err)))
        return NULL;
    return taken;
}

bool mapping_read(const struct mapping *mapping, const struct row *taken, struct patient *patient,
                  struct error *err)
{
    /* In a faulty row only the first cell is sure to be in its column. */
    for (size_t i = 0; i < mapping->feed_count; i++) {
        const struct feed *feed = &mapping->feeds[i];
        if (taken->fault && (feed->input || feed->column != 0))
            continue;
        if (feed->is_constant)
            feed_set(feed, feed->constant, patient);
        else if (taken->cells[i].text && !feed_read(mapping, feed, taken->cells[i], patient, err))
            return false;
    }
    if (taken->fault)
        return refuse_row(patient, taken->fault, err);
    return !mapping->variant_column_count ||
           variant_columns_read(mapping, taken->cells + mapping->feed_count, patient, err);
}

static bool names_feed(const struct mapping *mapping, const struct row *row,
                       const struct feed *feed)
{
    for (size_t i = 0; i < table_width(mapping->table); i++)
        if (feed_has_name(feed, row->cells[i].text))
            return true;
    return false;
}

bool mapping_check_order(const struct mapping *mapping, const struct row *row, struct error *err)
{
    const struct feed *const end = mapping->feeds + mapping->feed_count;
    size_t named = 0, moved = 0;
    /* A patient's row nearly always has a number, which saves searching it for names. */
    for (const struct feed *feed = mapping->feeds; feed < end; feed++)
        if (feed->column != TABLE_NO_COLUMN &&
            isdigit((unsigned char)row->cells[feed->column].text[0]))
            return true;
    for (const struct feed *feed = mapping->feeds; feed < end; feed++) {
        if (feed->column == TABLE_NO_COLUMN)
            continue;
        if (!names_feed(mapping, row, feed))
            return true;
        named++;
        moved += !feed_has_name(feed, row->cells[feed->column].text);
    }
    return named < 2 || !moved ||
           fail(err, ERR_MALFORMED, "",
                "line %" PRIu64 " is a second header, with the columns in another order: score "
                "each table as a file of its own",
                row->line);
}

bool mapping_has_gaps(const struct mapping *mapping)
{
    for (size_t i = 0; i < mapping->feed_count; i++)
        if (mapping->feeds[i].is_gap)
            return true;
    return false;
}

bool mapping_check(const struct mapping *mapping, const struct row *taken, struct patient *patient,
                   struct error *err)
{
    if (taken->fault)
        return true;
    if (!score_find_absent(patient, err))
        return false;
    for (size_t i = FEED_INPUTS; patient->problems && i < mapping->feed_count; i++)
        if (mapping->feeds[i].is_gap && patient->facts[i - FEED_INPUTS].state == FACT_REFUSED)
            return refuse_gap(mapping, &mapping->feeds[i], taken->line, err);
    return true;
}

static const char *column_named(const struct mapping *mapping, const char *name)
{
    for (size_t i = 0; mapping->table && i < mapping->feed_count; i++)
        if (mapping->feeds[i].column != TABLE_NO_COLUMN &&
            strcmp(mapping->feeds[i].name, name) == 0)
            return table_name(mapping->table, mapping->feeds[i].column);
    return NULL;
}

void mapping_locate(const struct mapping *mapping, const struct row *taken, struct patient *patient)
{
    for (struct problem *problem = patient->problems; problem; problem = problem->next) {
        const struct error cause = problem->error;
        const char *slash = strrchr(cause.field, '/'), *name = slash ? slash + 1 : "";
        const char *column = column_named(mapping, name);
        error_set(&problem->error, cause.code, cause.field, "line %" PRIu64 "%s%s: %s", taken->line,
                  column  ? ", column "
                  : *name ? ", "
                          : "",
                  column ? column : name, cause.detail);
    }
}
