/* A column is kept as its cells end to end, each with a NUL after it, and is read as numbers or
 * levels only when asked for: the same digits may be either. */
#include "core/table/frame.h"

#include "core/base/buffer.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

struct column {
    bool kept;
    struct buffer texts;
};

struct stored_frame {
    struct frame frame;
    struct column *columns;
    struct buffer lines;
};

static const struct column *column_of(const struct frame *frame, size_t column)
{
    return &((const struct stored_frame *)frame)->columns[column];
}

static bool choose_columns(struct stored_frame *stored, const char *const *keep, struct error *err)
{
    struct frame *frame = &stored->frame;
    if (!(stored->columns = calloc(table_width(frame->table), sizeof *stored->columns)))
        return fail_memory(err);
    frame->column_count = table_width(frame->table);
    for (size_t i = 0; !keep && i < frame->column_count; i++)
        stored->columns[i].kept = true;
    for (size_t column; keep && *keep; keep++) {
        if (!table_find(frame->table, *keep, &column, err))
            return false;
        stored->columns[column].kept = true;
    }
    return true;
}

static bool read_rows(struct stored_frame *stored, struct error *err)
{
    struct frame *frame = &stored->frame;
    struct row row;
    bool read;
    while ((read = table_next(frame->table, &row, err)) && row.cells) {
        for (size_t i = 0; i < frame->column_count; i++)
            if (stored->columns[i].kept)
                buffer_append(&stored->columns[i].texts, row.cells[i].text,
                              row.cells[i].length + 1);
        buffer_append(&stored->lines, &row.line, sizeof row.line);
        frame->row_count++;
    }
    for (size_t i = 0; read && i < frame->column_count; i++)
        read = buffer_check(&stored->columns[i].texts, err);
    frame->lines = (const uint64_t *)stored->lines.data;
    return read && buffer_check(&stored->lines, err);
}

struct frame *frame_open(struct table_source source, const struct table_options *given,
                         const char *const *keep, struct error *err)
{
    struct stored_frame *stored = calloc(1, sizeof *stored);
    if (!stored) {
        fail_memory(err);
        return NULL;
    }
    struct table_options options = given ? *given : (struct table_options){0};
    if (!options.expected)
        options.expected = keep;
    if ((stored->frame.table = table_open(source, &options, err)) &&
        choose_columns(stored, keep, err) && read_rows(stored, err))
        return &stored->frame;
    frame_close(&stored->frame);
    return NULL;
}

void frame_close(struct frame *frame)
{
    struct stored_frame *stored = (struct stored_frame *)frame;
    if (!stored)
        return;
    for (size_t i = 0; stored->columns && i < frame->column_count; i++)
        buffer_close(&stored->columns[i].texts);
    free(stored->columns);
    buffer_close(&stored->lines);
    table_close(frame->table);
    free(stored);
}

bool frame_find(const struct frame *frame, const char *name, size_t *column, struct error *err)
{
    return table_find(frame->table, name, column, err) &&
           (column_of(frame, *column)->kept ||
            fail(err, ERR_INVALID, "", "column %s was not among those read", name));
}

static struct cell take_cell(const char **at)
{
    const struct cell cell = {*at, strlen(*at)};
    *at += cell.length + 1;
    return cell;
}

double *frame_numbers(const struct frame *frame, size_t column, struct arena *arena,
                      struct error *err)
{
    const char *at = column_of(frame, column)->texts.data;
    double *numbers;
    if (!ARENA_NEW(arena, numbers, frame->row_count, err))
        return NULL;
    for (size_t i = 0; i < frame->row_count; i++)
        if (!table_number(frame->table, take_cell(&at), frame->lines[i], column, &numbers[i], err))
            return NULL;
    return numbers;
}

const char **frame_texts(const struct frame *frame, size_t column, struct arena *arena,
                         struct error *err)
{
    const char *at = column_of(frame, column)->texts.data;
    const char **texts;
    if (!ARENA_NEW(arena, texts, frame->row_count, err))
        return NULL;
    for (size_t i = 0; i < frame->row_count; i++) {
        const struct cell cell = take_cell(&at);
        texts[i] = table_is_missing(frame->table, cell) ? NULL : cell.text;
    }
    return texts;
}

bool frame_is_numeric(const struct frame *frame, size_t column)
{
    const char *at = column_of(frame, column)->texts.data;
    for (size_t i = 0; i < frame->row_count; i++) {
        const struct cell cell = take_cell(&at);
        double value;
        if (!table_is_missing(frame->table, cell) &&
            table_parse_number(frame->table, cell, &value) == CELL_NOT_NUMBER)
            return false;
    }
    return true;
}

/* Open addressing, with each slot holding a level's index plus one. */
struct level_index {
    struct buffer names;
    uint32_t *slots;
    size_t slot_count;
};

static uint32_t *find_slot(const struct level_index *index, const char *name)
{
    const char *const *names = (const char *const *)index->names.data;
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (const char *at = name; *at; at++)
        hash = (hash ^ (uint64_t)tolower((unsigned char)*at)) * 0x100000001b3U;
    for (hash ^= hash >> 32;; hash++) {
        uint32_t *slot = &index->slots[hash & (index->slot_count - 1)];
        if (!*slot || strcasecmp(names[*slot - 1], name) == 0)
            return slot;
    }
}

static bool make_room(struct level_index *index, size_t count, struct error *err)
{
    if (2 * count < index->slot_count)
        return true;
    free(index->slots);
    index->slot_count = index->slot_count ? 4 * index->slot_count : 64;
    if (!(index->slots = calloc(index->slot_count, sizeof *index->slots)))
        return fail_memory(err);
    const char *const *names = (const char *const *)index->names.data;
    for (size_t i = 0; names && i < count; i++)
        *find_slot(index, names[i]) = (uint32_t)i + 1;
    return true;
}

static bool find_level(struct level_index *index, const char *name, struct levels *levels,
                       uint32_t *level, struct error *err)
{
    if (!make_room(index, levels->count, err))
        return false;
    uint32_t *slot = find_slot(index, name);
    if (!*slot) {
        buffer_append(&index->names, &name, sizeof name);
        *slot = (uint32_t)++levels->count;
    }
    *level = *slot - 1;
    return buffer_check(&index->names, err);
}

bool frame_levels(const struct frame *frame, size_t column, struct levels *levels,
                  struct arena *arena, struct error *err)
{
    const char *at = column_of(frame, column)->texts.data;
    struct level_index index = {0};
    *levels = (struct levels){0};
    bool found = ARENA_NEW(arena, levels->of_row, frame->row_count, err);
    for (size_t i = 0; found && i < frame->row_count; i++) {
        const struct cell cell = take_cell(&at);
        levels->of_row[i] = LEVEL_MISSING;
        found = table_is_missing(frame->table, cell) ||
                find_level(&index, cell.text, levels, &levels->of_row[i], err);
    }
    found = found && ARENA_NEW(arena, levels->names, levels->count + 1, err);
    if (found && index.names.size)
        memcpy(levels->names, index.names.data, index.names.size);
    buffer_close(&index.names);
    free(index.slots);
    return found;
}
