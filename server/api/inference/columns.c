#include "server/api/inference/columns.h"

#include <math.h>

static bool add_bound(struct columns *columns, const struct model *model, struct column bound,
                      struct arena *arena, struct error *err)
{
    const char *output = model->outputs[bound.output].name;
    char *name;
    if (!ARENA_NEW(arena, name, strlen(output) + strlen(bound.name) + 1, err))
        return false;
    stpcpy(stpcpy(name, output), bound.name);
    bound.name = name;
    columns->items[columns->count++] = bound;
    return true;
}

bool columns_list(struct columns *columns, const struct model *model, struct arena *arena,
                  struct error *err)
{
    static const struct column texts[] = {
        {"status", COLUMN_STATUS},   {"band", COLUMN_BAND}, {"ask", COLUMN_ASK},
        {"message", COLUMN_MESSAGE}, {"id", COLUMN_ID},
    };
    columns->count = 0;
    if (!ARENA_NEW(arena, columns->items, 3 * model->output_count + COUNT_OF(texts), err))
        return false;
    for (size_t i = 0; i < model->output_count; i++)
        columns->items[columns->count++] =
            (struct column){model->outputs[i].name, COLUMN_OUTPUT, i};
    for (size_t i = 0; i < model->output_count; i++)
        if (!add_bound(columns, model, (struct column){"_low", COLUMN_LOW, i}, arena, err) ||
            !add_bound(columns, model, (struct column){"_high", COLUMN_HIGH, i}, arena, err))
            return false;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        columns->items[columns->count++] = texts[i];
    return true;
}

static struct column *find(const struct columns *columns, const char *name)
{
    for (size_t i = 0; name && i < columns->count; i++)
        if (strcmp(columns->items[i].name, name) == 0)
            return &columns->items[i];
    return NULL;
}

bool columns_choose(struct columns *columns, struct view outputs, struct arena *arena,
                    struct error *err)
{
    struct columns chosen = {0};
    if (view_type(outputs) <= VIEW_NULL)
        return true;
    if (view_type(outputs) != VIEW_ARRAY)
        return fail(err, ERR_MALFORMED, "/outputs", "must be an array");
    if (!ARENA_NEW(arena, chosen.items, columns->count + 1, err))
        return false;
    bool has_status = false;
    VIEW_EACH(output, outputs)
    {
        const char *name = view_member_text(output, "name");
        const struct column *column = find(columns, name);
        if (!column || find(&chosen, name))
            return fail(err, ERR_MALFORMED, "/outputs",
                        "%s is repeated or is not an output; the model's metadata lists them",
                        name ? name : "an item with no name");
        chosen.items[chosen.count++] = *column;
        has_status |= column->kind == COLUMN_STATUS;
    }
    if (!chosen.count)
        return true;
    if (!has_status)
        chosen.items[chosen.count++] =
            (struct column){"status", COLUMN_STATUS, .sent = COLUMN_IF_NEEDED};
    *columns = chosen;
    return true;
}

const char *column_datatype(const struct column *column)
{
    const enum column_kind kind = column->kind;
    return kind == COLUMN_OUTPUT || kind == COLUMN_LOW || kind == COLUMN_HIGH ? "FP64" : "BYTES";
}

void problems_describe(struct buffer *out, const struct problem *problems)
{
    for (const struct problem *problem = problems; problem; problem = problem->next) {
        char line[sizeof problem->error + 2];
        error_describe(&problem->error, line, sizeof line);
        buffer_print(out, "%s%s", problem == problems ? "" : "; ", line);
    }
}

static void write_sentence(struct writer *writer, enum column_kind kind, const struct scoring *row)
{
    const struct result *result = &row->result;
    struct buffer text = {0};
    if (kind == COLUMN_ASK) {
        for (size_t i = 0; i < result->ask_count; i++)
            buffer_print(&text, "%s%s", i ? " " : "", result->ask[i]->name);
    } else if (result->exclusion) {
        buffer_text(&text, result->exclusion->detail);
    } else {
        problems_describe(&text, row->patient.problems);
        for (size_t i = 0; i < result->warning_count; i++) {
            buffer_text(&text, i ? " " : "");
            buffer_text(&text, result->warnings[i]->detail);
        }
    }
    write_text_span(writer, NULL, text.data, text.size);
    writer->out->failed |= text.failed;
    buffer_close(&text);
}

void column_write(struct writer *writer, const struct column *column, const struct scoring *row)
{
    const struct result *result = &row->result;
    switch (column->kind) {
    case COLUMN_OUTPUT:
        write_number(writer, NULL, result->outputs ? result->outputs[column->output] : NAN);
        break;
    case COLUMN_LOW:
        write_number(writer, NULL, result->bounds ? result->bounds[column->output].low : NAN);
        break;
    case COLUMN_HIGH:
        write_number(writer, NULL, result->bounds ? result->bounds[column->output].high : NAN);
        break;
    case COLUMN_STATUS:
        write_text(writer, NULL, status_names[result->status]);
        break;
    case COLUMN_BAND:
        write_text(writer, NULL, result->band ? result->band : "");
        break;
    case COLUMN_ASK:
    case COLUMN_MESSAGE:
        write_sentence(writer, column->kind, row);
        break;
    case COLUMN_ID:
        break;
    }
}
