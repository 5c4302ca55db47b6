#include "core/model/compatibility.h"

#include "core/model/dependence.h"

static bool is_listed(const char *name, const char *const *names)
{
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names && *names;
}

bool input_means_the_same(const struct input *before, const struct input *after, struct error *err)
{
    if (after->type != before->type &&
        (before->type != INPUT_INTEGER || after->type != INPUT_NUMBER))
        return fail(err, ERR_CONFLICT, "", "the input %s changes its type", before->name);
    if (before->unit && after->unit && strcmp(before->unit, after->unit) != 0)
        return fail(err, ERR_CONFLICT, "", "the input %s changes its unit", before->name);
    return true;
}

static bool takes_the_same(const struct input *before, const struct input *after, struct error *err)
{
    if (!input_means_the_same(before, after, err))
        return false;
    for (const char *const *value = before->values; value && *value; value++)
        if (!is_listed(*value, after->values))
            return fail(err, ERR_CONFLICT, "", "the input %s loses the value %s", before->name,
                        *value);
    return true;
}

static bool keeps_inputs(const struct model *current, const struct model *next,
                         const json_t *vocabulary, struct error *err)
{
    for (const struct input *before = current->inputs;
         before < current->inputs + current->input_count; before++) {
        const struct input *after = model_input(next, before->name);
        if (!after && !json_object_get(vocabulary, before->name))
            return fail(err, ERR_CONFLICT, "", "the input %s is no longer accepted", before->name);
        for (const char *const *name = before->other_names; after && *name; name++)
            if (!model_input(next, *name))
                return fail(err, ERR_CONFLICT, "", "the input %s loses its other name %s",
                            before->name, *name);
        if (after && !takes_the_same(before, after, err))
            return false;
    }
    return true;
}

/* Whether every caller may give other inputs in its place, and not only those on one branch. */
static bool is_derivable(const struct model *model, const struct input *input)
{
    const uint32_t derivation = model->graph.nodes[input->node].a;
    return derivation != NODE_NONE && model->graph.nodes[derivation].op != OP_IF;
}

static bool asks_no_more(const struct model *current, const struct model *next, struct arena *arena,
                         struct error *err)
{
    bool *was_used, *used, *required;
    if (!ARENA_NEW(arena, was_used, current->input_count, err) ||
        !ARENA_NEW(arena, used, next->input_count, err) ||
        !ARENA_NEW(arena, required, next->input_count, err) ||
        !dependence_used(current, was_used, arena, err) ||
        !dependence_used(next, used, arena, err) ||
        !dependence_required(next, required, arena, err))
        return false;
    for (size_t i = 0; i < next->input_count; i++) {
        const struct input *after = &next->inputs[i], *before = model_input(current, after->name);
        const bool was_sent = before && !before->optional && was_used[before - current->inputs] &&
                              (!is_derivable(current, before) || is_derivable(next, after));
        if (!was_sent && (required[i] || (used[i] && !after->optional)))
            return fail(err, ERR_CONFLICT, "", "the input %s is newly required", after->name);
    }
    return true;
}

bool model_is_compatible(const struct model *current, const struct model *next,
                         const json_t *vocabulary, struct arena *arena, struct error *err)
{
    for (const struct output *before = current->outputs;
         before < current->outputs + current->output_count; before++) {
        const struct output *after = model_output(next, before->name);
        if (!after)
            return fail(err, ERR_CONFLICT, "", "the output %s is lost", before->name);
        if (after->type != before->type || after->horizon_years != before->horizon_years)
            return fail(err, ERR_CONFLICT, "", "the output %s changes its type or horizon",
                        before->name);
    }
    for (size_t i = 0; i < current->bands.count; i++)
        if (!is_listed(current->bands.names[i], next->bands.names))
            return fail(err, ERR_CONFLICT, "", "the band %s is lost", current->bands.names[i]);
    if (next->genetics && !current->genetics)
        return fail(err, ERR_CONFLICT, "", "the input genotypes is newly required");
    return keeps_inputs(current, next, vocabulary, err) && asks_no_more(current, next, arena, err);
}
