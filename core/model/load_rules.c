/* An artefact's `contradictions`, `not_applicable` and `warnings`, and the rules that follow from
 * its inputs' limits and studied ranges. */
#include "core/model/loader.h"

enum { MAX_RULES = 500 };

static bool reserve(struct loader *loader, struct rules *rules, const struct place *listed,
                    size_t implied)
{
    return load_at_most(loader, listed, MAX_RULES) &&
           ARENA_NEW(loader->arena, rules->items, place_count(listed) + implied, loader->err);
}

/* `any`, if given, is extended to cover each rule that stands in the way of a result or a band. */
static bool load_rule(struct loader *loader, const struct place *place, struct rules *rules,
                      uint32_t *any)
{
    const bool is_warning = rules == &loader->model->warnings;
    struct rule *rule = &rules->items[rules->count++];
    struct place when;
    bool blocks = !is_warning;
    const struct field fields[] = {
        {"when", FIELD_ANY, &when, true},
        {"detail", FIELD_TEXT, &rule->detail, true},
        {"input", FIELD_TEXT, &rule->input},
        {is_warning ? "code" : NULL, FIELD_TEXT, &rule->code, true},
        {"withholds_band", FIELD_BOOL, &blocks},
        {0},
    };
    if (!place_read_fields(place, fields, loader->err) ||
        !expression_compile(&loader->scope, &when, OPERAND_TRUTH, &rule->when, loader->err))
        return false;
    if (rule->input && !model_input(loader->model, rule->input))
        return place_fail(place, loader->err, "%s is not one of the inputs", rule->input);
    if (any && blocks)
        *any = build_binary(loader->builder, OP_OR, *any, rule->when);
    return true;
}

static bool load_listed(struct loader *loader, const struct place *list, struct rules *rules,
                        uint32_t *any)
{
    if (any)
        *any = build_constant(loader->builder, 0);
    for (struct place rule = {0}; place_next(list, &rule);)
        if (!load_rule(loader, &rule, rules, any))
            return false;
    return true;
}

static uint32_t build_outside(struct builder *builder, uint32_t value, double low, double high)
{
    return build_binary(builder, OP_OR,
                        build_binary(builder, OP_LESS, value, build_constant(builder, low)),
                        build_binary(builder, OP_LESS, build_constant(builder, high), value));
}

static bool studied_range(struct loader *loader, struct input *input, const struct place *studied,
                          uint32_t *outside, struct buffer *words)
{
    const double *range = place_numbers(studied, 2, loader->arena, loader->err);
    if (!range)
        return false;
    input->studied = range;
    *outside = build_outside(loader->builder, input->node, range[0], range[1]);
    buffer_print(words, "from %.15g to %.15g", range[0], range[1]);
    return true;
}

static bool studied_values(struct loader *loader, const struct input *input,
                           const struct place *studied, uint32_t *outside, struct buffer *words)
{
    struct builder *builder = loader->builder;
    uint32_t among = build_constant(builder, 0);
    for (struct place item = {0}; place_next(studied, &item);) {
        double value;
        if (!input_from_json(input, item.json, &value, loader->err))
            return place_fail(&item, loader->err, "%s", loader->err->detail);
        among = build_binary(
            builder, OP_OR, among,
            build_binary(builder, OP_EQUAL, input->node, build_constant(builder, value)));
        const char *word = input->values ? input->values[(size_t)value]
                           : value != 0  ? "true"
                                         : "false";
        buffer_print(words, "%s%s", item.index ? " or " : "", word);
    }
    *outside = build_not(builder, among);
    return true;
}

static bool add_studied(struct loader *loader, struct input *input, const struct place *studied,
                        uint32_t *any_outside)
{
    struct rules *warnings = &loader->model->warnings;
    struct rule *rule = &warnings->items[warnings->count++];
    *rule = (struct rule){.code = "outside_studied", .input = input->name};
    const bool numeric = input->type == INPUT_NUMBER || input->type == INPUT_INTEGER;
    struct buffer words = {0};
    bool added = (numeric ? studied_range(loader, input, studied, &rule->when, &words)
                          : studied_values(loader, input, studied, &rule->when, &words)) &&
                 (rule->detail = arena_print(loader->arena, loader->err,
                                             "The model was studied only where %s is %s.",
                                             input->name, buffer_string(&words))) &&
                 buffer_check(&words, loader->err);
    if (added && input->optional && !input->assumes)
        added = (input->assumes = arena_print(loader->arena, loader->err, "%s is %s.", input->name,
                                              buffer_string(&words)));
    buffer_close(&words);
    struct builder *builder = loader->builder;
    if (input->optional)
        rule->when =
            build_binary(builder, OP_AND, build_unary(builder, OP_GIVEN, input->node), rule->when);
    *any_outside = build_binary(builder, OP_OR, *any_outside, rule->when);
    return added;
}

static bool add_derived_limit(struct loader *loader, const struct input *input)
{
    struct rules *contradictions = &loader->model->contradictions;
    struct rule *rule = &contradictions->items[contradictions->count++];
    rule->when = build_outside(loader->builder, input->node, input->min, input->max);
    rule->input = input->name;
    rule->detail = arena_print(loader->arena, loader->err,
                               "as derived from the other inputs, it is not from %.15g to %.15g",
                               input->min, input->max);
    return rule->detail;
}

static bool add_implied(struct loader *loader)
{
    struct model *model = loader->model;
    if (model->evidence == EVIDENCE_SYNTHETIC)
        model->warnings.items[model->warnings.count++] =
            (struct rule){build_constant(loader->builder, 1), "synthetic",
                          "This model was made from synthetic data. Its numbers say nothing about "
                          "a real person."};
    uint32_t outside = build_constant(loader->builder, 0);
    for (struct place declaration = {0}; place_next(&loader->inputs, &declaration);) {
        struct input *input = &model->inputs[declaration.index];
        const struct place studied = place_member(&declaration, "studied");
        if (json_is_array(studied.json) && !add_studied(loader, input, &studied, &outside))
            return false;
        if (place_member(&declaration, "derived").json && !add_derived_limit(loader, input))
            return false;
    }
    return scope_define(&loader->scope, "outside_studied", &loader->inputs,
                        (struct operand){outside, OPERAND_TRUTH}, loader->err);
}

bool compile_rules(struct loader *loader)
{
    struct model *model = loader->model;
    return reserve(loader, &model->contradictions, &loader->contradictions, model->input_count) &&
           reserve(loader, &model->exclusions, &loader->not_applicable, 0) &&
           reserve(loader, &model->warnings, &loader->warnings, model->input_count + 1) &&
           add_implied(loader) &&
           load_listed(loader, &loader->contradictions, &model->contradictions, NULL) &&
           load_listed(loader, &loader->not_applicable, &model->exclusions, &model->excluded) &&
           load_listed(loader, &loader->warnings, &model->warnings, &model->withheld);
}
