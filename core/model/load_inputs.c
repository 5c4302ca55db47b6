/* An artefact's `inputs`. */
#include "core/model/loader.h"

#include <math.h>

enum { MAX_INPUTS = 1000, MAX_SPELLINGS = 1000 };

static const double default_limit = 1e12;

static bool load_limits(struct loader *loader, struct input *input, const struct place *declaration,
                        const struct place *values)
{
    if ((input->type == INPUT_CATEGORY) != (values->json != NULL))
        return place_fail(values, loader->err, "belongs on every category, and on nothing else");
    if (input->type == INPUT_CATEGORY && !(input->values = load_names(loader, values)))
        return false;
    if (input->type == INPUT_CATEGORY || input->type == INPUT_BOOLEAN) {
        input->min = 0;
        input->max = input->values ? (double)place_count(values) - 1 : 1;
    } else if (input->type == INPUT_INTEGER) {
        input->min = ceil(input->min);
        input->max = floor(input->max);
    }
    return input->min <= input->max || place_fail(declaration, loader->err, "min is above max");
}

static bool load_aliases(struct loader *loader, struct input *input, const struct place *aliases,
                         const struct place *refusals)
{
    struct error *err = loader->err;
    struct alias *list;
    if (!load_at_most(loader, aliases, MAX_SPELLINGS) ||
        !load_at_most(loader, refusals, MAX_SPELLINGS) ||
        !ARENA_NEW(loader->arena, list, place_count(aliases) + place_count(refusals), err))
        return false;
    size_t count = 0;
    for (struct place alias = {0}; place_next(aliases, &alias); count++) {
        list[count].text = alias.key;
        if (!input_from_json(input, alias.json, &list[count].value, err))
            return place_fail(&alias, err, "%s", err->detail);
    }
    for (struct place refusal = {0}; place_next(refusals, &refusal); count++) {
        list[count].text = refusal.key;
        if (!place_read(&refusal, FIELD_TEXT, &list[count].refusal, err))
            return false;
    }
    input->aliases = list;
    input->alias_count = count;
    return true;
}

static bool declare_symbol(struct loader *loader, const struct input *input,
                           const struct place *declaration)
{
    const struct place derived = place_member(declaration, "derived");
    struct symbol *symbol = scope_declare(&loader->scope, input->name, declaration, loader->err);
    if (!symbol)
        return false;
    symbol->kind = SYMBOL_INPUT;
    symbol->slot = declaration->index;
    symbol->value.labels = input->values;
    symbol->value.type = input->type == INPUT_CATEGORY  ? OPERAND_CATEGORY
                         : input->type == INPUT_BOOLEAN ? OPERAND_TRUTH
                                                        : OPERAND_NUMBER;
    return !derived.json || symbol_set_text(&loader->scope, symbol, &derived, loader->err);
}

bool input_read(const struct place *declaration, struct arena *arena, struct input *input,
                struct error *err)
{
    struct loader *loader = &(struct loader){.arena = arena, .err = err};
    *input = (struct input){declaration->key, .min = -default_limit, .max = default_limit,
                            .declaration = declaration->json};
    struct place type, values, aliases, refusals, other_names, read_later;
    const struct field fields[] = {
        {"type", FIELD_ANY, &type, true},
        {"title", FIELD_TEXT, &input->title},
        {"description", FIELD_TEXT, &input->description},
        {"question", FIELD_TEXT, &input->question},
        {"unit", FIELD_TEXT, &input->unit},
        {"min", FIELD_NUMBER, &input->min},
        {"max", FIELD_NUMBER, &input->max},
        {"values", FIELD_ARRAY, &values},
        {"aliases", FIELD_OBJECT, &aliases},
        {"refusals", FIELD_OBJECT, &refusals},
        {"other_names", FIELD_ARRAY, &other_names},
        {"derived", FIELD_ANY, &read_later},
        {"estimate", FIELD_ANY, &read_later},
        {"studied", FIELD_ARRAY, &read_later},
        {"optional", FIELD_BOOL, &input->optional},
        {"assumes", FIELD_TEXT, &input->assumes},
        {0},
    };
    size_t choice;
    if (!place_read_fields(declaration, fields, loader->err) ||
        !place_choice(&type, input_type_names, &choice, loader->err))
        return false;
    input->type = (enum input_type)choice;
    return load_limits(loader, input, declaration, &values) &&
           load_aliases(loader, input, &aliases, &refusals) &&
           (input->other_names = place_texts(&other_names, loader->arena, loader->err));
}

bool declare_inputs(struct loader *loader)
{
    struct model *model = loader->model;
    if (!load_at_most(loader, &loader->inputs, MAX_INPUTS) ||
        !ARENA_NEW(loader->arena, model->inputs, place_count(&loader->inputs), loader->err))
        return false;
    for (struct place input = {0}; place_next(&loader->inputs, &input); model->input_count++)
        if (!input_read(&input, loader->arena, &model->inputs[input.index], loader->err) ||
            !declare_symbol(loader, &model->inputs[input.index], &input))
            return false;
    return true;
}

/* The value whose score is highest; of equals, the one that is listed first. */
static bool compile_likeliest(struct loader *loader, struct input *input,
                              const struct place *scores)
{
    if (!json_is_object(scores->json) || place_count(scores) == 0)
        return place_fail(scores, loader->err, "must give a score for some of the values");
    struct builder *builder = loader->builder;
    uint32_t highest = NODE_NONE, score;
    for (struct place entry = {0}; place_next(scores, &entry);) {
        double value;
        if (!input_from_text(input, entry.key, strlen(entry.key), &value, loader->err))
            return place_fail(&entry, loader->err, "%s", loader->err->detail);
        if (!expression_compile(&loader->scope, &entry, OPERAND_NUMBER, &score, loader->err))
            return false;
        highest = entry.index ? highest : score;
        const uint32_t own = build_constant(builder, value);
        const uint32_t wins = build_binary(builder, OP_LESS, highest, score);
        input->estimate = build_if(builder, wins, own, entry.index ? input->estimate : own);
        highest = build_if(builder, wins, score, highest);
    }
    return builder_check(builder, loader->err);
}

/* An estimate is always a value that the input could have been given. */
static bool compile_estimate(struct loader *loader, struct input *input,
                             const struct place *estimate)
{
    if (input->type == INPUT_CATEGORY)
        return compile_likeliest(loader, input, estimate);
    return expression_compile(&loader->scope, estimate,
                              input->type == INPUT_BOOLEAN ? OPERAND_TRUTH : OPERAND_NUMBER,
                              &input->estimate, loader->err);
}

bool compile_inputs(struct loader *loader)
{
    for (struct place declaration = {0}; place_next(&loader->inputs, &declaration);) {
        struct input *input = &loader->model->inputs[declaration.index];
        struct operand value;
        if (model_input(loader->model, input->name) != input)
            return place_fail(&declaration, loader->err, "is among another input's other_names");
        if (!load_symbol(loader, input->name, &value))
            return false;
        input->node = value.node;
        const struct place estimate = place_member(&declaration, "estimate");
        if (estimate.json && !compile_estimate(loader, input, &estimate))
            return false;
    }
    return true;
}
