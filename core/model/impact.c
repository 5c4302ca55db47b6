#include "core/model/impact.h"

#include <math.h>
#include <stdio.h>

const char *const shift_kind_names[] = {"none", "band", "outputs", "not_replayed", "erased"};

static struct verdict verdict_of(const struct model *model, const struct result *result)
{
    return (struct verdict){result->status, result->band,
                            result->outputs ? result->outputs[model->primary] : NAN};
}

static bool same_band(const struct verdict *before, const struct verdict *after)
{
    if ((before->status == STATUS_NOT_APPLICABLE) != (after->status == STATUS_NOT_APPLICABLE))
        return false;
    return before->band && after->band ? strcmp(before->band, after->band) == 0
                                       : before->band == after->band;
}

static bool same_output(const struct result *before, size_t was, const struct result *after,
                        size_t is)
{
    if (!before->outputs != !after->outputs || !before->bounds != !after->bounds)
        return false;
    return (!before->outputs || before->outputs[was] == after->outputs[is]) &&
           (!before->bounds || (before->bounds[was].low == after->bounds[is].low &&
                                before->bounds[was].high == after->bounds[is].high));
}

/* Sets the deltas, and returns whether every stored output is still there and the same. */
static bool compare_outputs(const struct transfer *transfer, const struct result *before,
                            const struct result *after, double *deltas)
{
    size_t same = 0;
    for (size_t is = 0; is < transfer->to->output_count; is++) {
        const struct output *output = model_output(transfer->from, transfer->to->outputs[is].name);
        const size_t was = output ? (size_t)(output - transfer->from->outputs) : 0;
        deltas[is] = output && before->outputs && after->outputs
                         ? after->outputs[is] - before->outputs[was]
                         : NAN;
        same += output && same_output(before, was, after, is);
    }
    return same == transfer->from->output_count;
}

static void name_input(struct shift *shift, const char *pointer)
{
    static const char inputs[] = "/inputs/";
    const char *name =
        strncmp(pointer, inputs, strlen(inputs)) == 0 ? pointer + strlen(inputs) : "";
    snprintf(shift->input, sizeof shift->input, "%.*s", (int)strcspn(name, "/"), name);
}

bool shift_find(const struct transfer *transfer, const struct record *record, struct shift *shift,
                struct error *err)
{
    struct patient moved;
    struct result result;
    if (!transfer_patient(transfer, &record->patient, &moved, err) ||
        !score_patient(&moved, &result, err))
        return false;
    shift->before = verdict_of(transfer->from, &record->result);
    shift->after = verdict_of(transfer->to, &result);
    const bool same = compare_outputs(transfer, &record->result, &result, shift->deltas);
    if (moved.problems) {
        shift->kind = SHIFT_REFUSED;
        name_input(shift, moved.problems->error.field);
    } else if (!same_band(&shift->before, &shift->after)) {
        shift->kind = SHIFT_BAND;
    } else {
        shift->kind = same || transfer->from->bands.count ? SHIFT_NONE : SHIFT_OUTPUTS;
    }
    return true;
}

struct movement {
    int64_t compared, rose, fell;
    double sum, least, most;
};

struct obstacle {
    char input[SHIFT_INPUT_BYTES];
    int64_t count;
};

/* After a model's bands, the table has a place for no band and one for not applicable. */
enum { EXTRA_PLACES = 2, EXTRA_OBSTACLES = 4 };

struct impact {
    const struct model *from, *to;
    int64_t kinds[SHIFT_ERASED + 1];
    int64_t *table;
    struct movement movements[MODEL_MAX_OUTPUTS];
    struct obstacle *obstacles;
    size_t obstacle_room;
};

static size_t place_count_of(const struct model *model)
{
    return model->bands.count + EXTRA_PLACES;
}

struct impact *impact_open(const struct transfer *transfer, struct arena *arena, struct error *err)
{
    struct impact *impact;
    if (!ARENA_NEW(arena, impact, 1, err))
        return NULL;
    *impact = (struct impact){transfer->from, transfer->to,
                              .obstacle_room = transfer->to->input_count + EXTRA_OBSTACLES};
    return ARENA_NEW(arena, impact->table,
                     place_count_of(impact->from) * place_count_of(impact->to), err) &&
                   ARENA_NEW(arena, impact->obstacles, impact->obstacle_room, err)
               ? impact
               : NULL;
}

static size_t place_of(const struct model *model, const struct verdict *verdict)
{
    size_t place = 0;
    while (place < model->bands.count && model->bands.names[place] != verdict->band)
        place++;
    return place + (verdict->status == STATUS_NOT_APPLICABLE);
}

static const char *place_name(const struct model *model, size_t place)
{
    if (place < model->bands.count)
        return model->bands.names[place];
    return place == model->bands.count ? NULL : status_names[STATUS_NOT_APPLICABLE];
}

static void add_obstacle(struct impact *impact, const char *input)
{
    for (size_t i = 0; input[0] && i < impact->obstacle_room; i++) {
        struct obstacle *obstacle = &impact->obstacles[i];
        if (!obstacle->count || strcmp(obstacle->input, input) == 0) {
            memcpy(obstacle->input, input, sizeof obstacle->input);
            obstacle->count++;
            return;
        }
    }
}

static void add_delta(struct movement *movement, double delta)
{
    movement->least = movement->compared ? fmin(movement->least, delta) : delta;
    movement->most = movement->compared ? fmax(movement->most, delta) : delta;
    movement->compared++;
    movement->rose += delta > 0;
    movement->fell += delta < 0;
    movement->sum += delta;
}

void impact_add(struct impact *impact, const struct shift *shift)
{
    impact->kinds[shift->kind]++;
    if (shift->kind == SHIFT_REFUSED)
        add_obstacle(impact, shift->input);
    if (shift->kind == SHIFT_REFUSED || shift->kind == SHIFT_ERASED)
        return;
    impact->table[place_of(impact->from, &shift->before) * place_count_of(impact->to) +
                  place_of(impact->to, &shift->after)]++;
    for (size_t i = 0; i < impact->to->output_count; i++)
        if (!isnan(shift->deltas[i]))
            add_delta(&impact->movements[i], shift->deltas[i]);
}

static void write_movements(struct writer *writer, const struct impact *impact)
{
    write_array(writer, "shifts");
    for (size_t i = 0; i < impact->to->output_count; i++) {
        const struct movement *movement = &impact->movements[i];
        if (!movement->compared)
            continue;
        write_object(writer, NULL);
        write_text(writer, "output", impact->to->outputs[i].name);
        write_integer(writer, "compared", movement->compared);
        write_integer(writer, "rose", movement->rose);
        write_integer(writer, "fell", movement->fell);
        write_number(writer, "mean", movement->sum / (double)movement->compared);
        write_number(writer, "min", movement->least);
        write_number(writer, "max", movement->most);
        write_object_end(writer);
    }
    write_array_end(writer);
}

static void write_table(struct writer *writer, const struct impact *impact)
{
    const size_t columns = place_count_of(impact->to);
    write_array(writer, "bands");
    for (size_t cell = 0; cell < place_count_of(impact->from) * columns; cell++) {
        if (!impact->table[cell])
            continue;
        write_object(writer, NULL);
        write_text(writer, "before", place_name(impact->from, cell / columns));
        write_text(writer, "after", place_name(impact->to, cell % columns));
        write_integer(writer, "count", impact->table[cell]);
        write_object_end(writer);
    }
    write_array_end(writer);
}

void impact_write(struct writer *writer, const struct impact *impact)
{
    const int64_t *kinds = impact->kinds;
    const int64_t changed = kinds[SHIFT_BAND] + kinds[SHIFT_OUTPUTS];
    const int64_t not_replayed = kinds[SHIFT_REFUSED] + kinds[SHIFT_ERASED];
    write_integer(writer, "results", kinds[SHIFT_NONE] + changed + not_replayed);
    write_integer(writer, "replayed", kinds[SHIFT_NONE] + changed);
    write_integer(writer, "changed", changed);
    write_integer(writer, "not_replayed", not_replayed);
    write_integer(writer, "erased", kinds[SHIFT_ERASED]);
    write_array(writer, "obstacles");
    for (size_t i = 0; i < impact->obstacle_room && impact->obstacles[i].count; i++) {
        write_object(writer, NULL);
        write_text(writer, "input", impact->obstacles[i].input);
        write_integer(writer, "count", impact->obstacles[i].count);
        write_object_end(writer);
    }
    write_array_end(writer);
    write_movements(writer, impact);
    write_table(writer, impact);
}
