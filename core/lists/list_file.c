#include "core/lists/list_file.h"

#include "core/base/document.h"
#include "core/base/place.h"
#include "core/lists/feed.h"
#include "core/table/ndjson.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_ROW_BYTES = 4 << 20, MAX_UNUSED = 100000, OBJECTS_SAMPLED = 100 };

struct open_file {
    struct list_file file;
    struct mapping *mapping;
    struct table *table;
    json_t *unused; /* as a set of names, in order */
    struct arena arena;
};

static bool take_row(void *context, struct arena *arena, const void **taken, struct error *err)
{
    const struct open_file *open = context;
    struct row row;
    if (!table_next_any(open->table, &row, err))
        return false;
    if (!row.cells)
        return fail(err, ERR_MALFORMED, "", "the file changed while it was being read");
    if (open->file.format == TABLE_CSV)
        return (*taken = mapping_take(open->mapping, &row, arena, err));
    struct cell *line;
    struct row *copy;
    if (!ARENA_NEW(arena, line, 1, err) || !ARENA_NEW(arena, copy, 1, err))
        return false;
    *copy = (struct row){line, row.line};
    *taken = copy;
    line->length = row.cells->length;
    return (line->text = arena_copy(arena, row.cells->text, line->length, err));
}

static bool read_row(const void *context, const void *taken, struct patient *patient,
                     struct error *err)
{
    const struct open_file *open = context;
    const struct row *row = taken;
    if (open->file.format == TABLE_CSV)
        return mapping_read(open->mapping, row, patient, err);
    struct error why;
    json_t *object = document_parse(row->cells->text, row->cells->length, NDJSON_MAX_VALUES, &why);
    if (!object && why.code == ERR_NO_MEMORY)
        return fail_memory(err);
    if (!object && why.field[0] && why.code == ERR_INVALID)
        return refuse_row(patient, "repeats a member or has too large a number", err);
    if (!object)
        return refuse_row(patient, "is not one valid JSON object", err);
    const bool read = mapping_read_json(open->mapping, object, patient, err);
    json_decref(object);
    return read;
}

static void locate_row(const void *context, const void *taken, struct patient *patient)
{
    mapping_locate(((const struct open_file *)context)->mapping, taken, patient);
}

static bool add_unused(struct open_file *open, const char *name, struct error *err)
{
    return !*name || json_object_size(open->unused) == MAX_UNUSED ||
           json_object_set_new_nocheck(open->unused, name, json_null()) == 0 || fail_memory(err);
}

static bool note_unused_members(struct open_file *open, const struct row *row, struct error *err)
{
    struct error ignored;
    const struct place object = {
        document_parse(row->cells->text, row->cells->length, NDJSON_MAX_VALUES, &ignored)};
    bool noted = true;
    for (struct place member = {0};
         noted && json_is_object(object.json) && place_next(&object, &member);)
        noted = mapping_uses_member(open->mapping, member.key) || add_unused(open, member.key, err);
    json_decref(object.json);
    return noted;
}

static bool check_needs(const struct mapping *mapping, const struct row *row, struct arena *arena,
                        struct error *err)
{
    struct patient patient;
    arena_reset(arena);
    const struct row *taken = mapping_take(mapping, row, arena, err);
    return taken && patient_open(&patient, mapping->model, arena, err) &&
           mapping_read(mapping, taken, &patient, err) &&
           mapping_check(mapping, taken, &patient, err);
}

static bool survey(struct open_file *open, uint64_t max_rows, struct error *err)
{
    const bool is_csv = open->file.format == TABLE_CSV;
    const bool has_gaps = is_csv && mapping_has_gaps(open->mapping);
    uint64_t *count = &open->file.source.row_count;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    bool fine = true;
    for (size_t i = 0; fine && is_csv && i < table_width(open->table); i++)
        fine = mapping_uses(open->mapping, i) || add_unused(open, table_name(open->table, i), err);
    for (struct row row; fine && (fine = table_next_any(open->table, &row, err)) && row.cells;) {
        if (++*count > max_rows && max_rows)
            fine =
                fail(err, ERR_TOO_LARGE, "", "a list may have at most %" PRIu64 " rows", max_rows);
        else if (is_csv)
            fine = mapping_check_order(open->mapping, &row, err) &&
                   (!has_gaps || check_needs(open->mapping, &row, &arena, err));
        else if (*count <= OBJECTS_SAMPLED)
            fine = note_unused_members(open, &row, err);
    }
    arena_close(&arena);
    return fine && (is_csv || *count || fail(err, ERR_MALFORMED, "", "the file is empty"));
}

static bool list_unused(struct open_file *open, struct error *err)
{
    const char **names;
    if (!ARENA_NEW(&open->arena, names, json_object_size(open->unused) + 1, err))
        return false;
    open->file.source.unused = names;
    const struct place set = {open->unused};
    for (struct place name = {0}; place_next(&set, &name);)
        *names++ = name.key;
    return true;
}

static bool open_table(struct open_file *open, struct table_source bytes, uint64_t max_bytes,
                       struct error *err)
{
    struct table_options options = mapping_table_options(open->mapping);
    options.format = open->file.format;
    options.whole_json = true;
    options.max_row_bytes = MAX_ROW_BYTES;
    options.max_bytes = max_bytes;
    table_close(open->table);
    if (!(open->table = table_open(bytes, &options, err)))
        return false;
    open->file.format = table_format(open->table);
    return open->file.format == TABLE_NDJSON || mapping_bind(open->mapping, open->table, err);
}

struct list_file *list_file_open(struct table_source bytes, enum table_format format,
                                 struct mapping *mapping, struct list_limits limits,
                                 struct error *err)
{
    struct open_file *open = malloc(sizeof *open);
    if (!open) {
        fail_memory(err);
        return NULL;
    }
    *open = (struct open_file){
        {{open, .take = take_row, .read = read_row, .locate = locate_row}, format},
        mapping,
        .unused = json_object(),
        .arena.budget = ARENA_UNLIMITED,
    };
    if ((open->unused || fail_memory(err)) && open_table(open, bytes, limits.bytes, err) &&
        survey(open, limits.rows, err) && list_unused(open, err) &&
        open_table(open, bytes, limits.bytes, err))
        return &open->file;
    list_file_close(&open->file);
    return NULL;
}

void list_file_close(struct list_file *file)
{
    struct open_file *open = (struct open_file *)file;
    if (!open)
        return;
    table_close(open->table);
    json_decref(open->unused);
    arena_close(&open->arena);
    free(open);
}
