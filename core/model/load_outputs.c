/* An artefact's `outputs` and `bands`. */
#include "core/model/loader.h"
#include "core/stats/distributions.h"

const char *const output_type_names[] = {
    "absolute_risk", "case_control_score", "relative_risk", "index", "percentile", "survival", NULL,
};

static bool declare_output(struct loader *loader, const struct place *place, bool *primary)
{
    struct output *output = &loader->model->outputs[place->index];
    output->name = place->key;
    struct place type, value, read_later;
    const char *source;
    const struct field fields[] = {
        {"type", FIELD_ANY, &type, true},
        {"meaning", FIELD_TEXT, &output->meaning, true},
        {"horizon_years", FIELD_NUMBER, &output->horizon_years},
        {"primary", FIELD_BOOL, primary},
        {"value", FIELD_ANY, &value},
        {"intercept_covariance", FIELD_ARRAY, &read_later},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    size_t choice;
    struct symbol *symbol = scope_declare(&loader->scope, output->name, place, loader->err);
    if (!symbol || !place_read_fields(place, fields, loader->err) ||
        !place_choice(&type, output_type_names, &choice, loader->err))
        return false;
    output->type = (enum output_type)choice;
    if (output->horizon_years < 0)
        return place_fail(place, loader->err, "horizon_years must not be negative");
    symbol->kind = value.json ? SYMBOL_TEXT : SYMBOL_AWAITED;
    return !value.json || symbol_set_text(&loader->scope, symbol, &value, loader->err);
}

bool declare_outputs(struct loader *loader)
{
    struct model *model = loader->model;
    const size_t count = place_count(&loader->outputs);
    if (!load_at_most(loader, &loader->outputs, MODEL_MAX_OUTPUTS) ||
        !ARENA_NEW(loader->arena, model->outputs, count, loader->err))
        return false;
    model->output_count = count;
    size_t primaries = 0;
    for (struct place output = {0}; place_next(&loader->outputs, &output);) {
        bool primary = count == 1;
        if (!declare_output(loader, &output, &primary))
            return false;
        primaries += primary;
        if (primary)
            model->primary = output.index;
    }
    return primaries == 1 ||
           place_fail(&loader->outputs, loader->err, "must have exactly one primary output");
}

/* The output at either end of the linear predictor's interval. It may fall as that rises. */
static bool add_interval(struct loader *loader, const struct place *place, struct output *output)
{
    struct builder *builder = loader->builder;
    const struct place own_row = place_member(place, "intercept_covariance");
    uint32_t standard_error;
    if (!load_standard_error(loader, &own_row, &standard_error))
        return false;
    const uint32_t linear = loader->model->equation.linear[0];
    const uint32_t margin =
        build_binary(builder, OP_MULTIPLY, build_constant(builder, NORMAL_975), standard_error);
    const uint32_t below = build_substitution(builder, output->node, linear,
                                              build_binary(builder, OP_SUBTRACT, linear, margin));
    const uint32_t above = build_substitution(builder, output->node, linear,
                                              build_binary(builder, OP_ADD, linear, margin));
    if (below != output->node) {
        output->interval_low = build_binary(builder, OP_MIN, below, above);
        output->interval_high = build_binary(builder, OP_MAX, below, above);
    }
    return true;
}

bool compile_outputs(struct loader *loader)
{
    struct model *model = loader->model;
    for (struct place place = {0}; place_next(&loader->outputs, &place);) {
        struct symbol *symbol = scope_find(&loader->scope, place.key, strlen(place.key));
        if (symbol->kind == SYMBOL_AWAITED) {
            symbol->kind = SYMBOL_VALUE;
            symbol->value.node = loader->main_value;
        }
    }
    for (struct place place = {0}; place_next(&loader->outputs, &place);) {
        struct output *output = &model->outputs[place.index];
        struct operand value;
        if (!load_symbol(loader, output->name, &value))
            return false;
        if (value.type != OPERAND_NUMBER && value.type != OPERAND_TRUTH)
            return place_fail(&place, loader->err, "must have a number as its value");
        output->node = value.node;
        if (loader->covariance.json && !loader->classes.json &&
            !add_interval(loader, &place, output))
            return false;
    }
    return true;
}

/* `band` lets a warning depend on the band. */
static bool define_band(struct loader *loader)
{
    const struct bands *bands = &loader->model->bands;
    struct builder *builder = loader->builder;
    uint32_t index = build_constant(builder, 0);
    for (size_t i = 0; i + 1 < bands->count; i++) {
        const uint32_t cut = build_constant(builder, bands->cuts[i]);
        index = build_binary(builder, OP_ADD, index,
                             build_binary(builder, OP_LESS_EQUAL, cut, bands->of));
    }
    return scope_define(&loader->scope, "band", &loader->bands,
                        (struct operand){index, OPERAND_CATEGORY, bands->names}, loader->err);
}

bool compile_bands(struct loader *loader)
{
    if (!loader->bands.json)
        return true;
    struct bands *bands = &loader->model->bands;
    struct place of, cuts, names;
    const char *source;
    const struct field fields[] = {
        {"of", FIELD_ANY, &of, true},
        {"cuts", FIELD_ARRAY, &cuts, true},
        {"names", FIELD_ARRAY, &names, true},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    if (!place_read_fields(&loader->bands, fields, loader->err))
        return false;
    bands->count = place_count(&names);
    if (bands->count != place_count(&cuts) + 1)
        return place_fail(&names, loader->err, "must have one more entry than cuts");
    return expression_compile(&loader->scope, &of, OPERAND_NUMBER, &bands->of, loader->err) &&
           (bands->cuts = load_cuts(loader, &cuts)) &&
           (bands->names = load_names(loader, &names)) && define_band(loader);
}
