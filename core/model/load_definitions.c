/* An artefact's `tables` and `definitions`: the names and functions that it makes for itself. */
#include "core/model/lexer.h"
#include "core/model/loader.h"

enum { MAX_KNOTS = 16 };

static bool declare_table(struct loader *loader, const struct place *place)
{
    struct place cuts, values;
    const char *source;
    const struct field fields[] = {
        {"cuts", FIELD_ARRAY, &cuts, true},
        {"values", FIELD_ARRAY, &values, true},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    struct step_table *table;
    struct symbol *symbol = scope_declare(&loader->scope, place->key, place, loader->err);
    if (!symbol || !place_read_fields(place, fields, loader->err) ||
        !ARENA_NEW(loader->arena, table, 1, loader->err))
        return false;
    symbol->kind = SYMBOL_TABLE;
    symbol->look_up = (struct node){OP_TABLE, .table = table};
    table->cut_count = place_count(&cuts);
    return (table->cuts = load_cuts(loader, &cuts)) &&
           (table->values =
                place_numbers(&values, table->cut_count + 1, loader->arena, loader->err));
}

static bool declare_spline(struct loader *loader, const struct place *place)
{
    struct spline *spline;
    struct symbol *symbol = scope_declare(&loader->scope, place->key, place, loader->err);
    if (!symbol || !ARENA_NEW(loader->arena, spline, 1, loader->err))
        return false;
    struct place knots, weights;
    const char *source;
    const struct field fields[] = {
        {"slope", FIELD_NUMBER, &spline->slope, true},
        {"knots", FIELD_ARRAY, &knots, true},
        {"weights", FIELD_ARRAY, &weights, true},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    if (!place_read_fields(place, fields, loader->err) || !load_at_most(loader, &knots, MAX_KNOTS))
        return false;
    symbol->kind = SYMBOL_TABLE;
    symbol->look_up = (struct node){OP_SPLINE, .spline = spline};
    spline->knot_count = place_count(&knots);
    return (spline->knots = load_cuts(loader, &knots)) &&
           (spline->weights =
                place_numbers(&weights, spline->knot_count, loader->arena, loader->err)) &&
           spline_prepare(spline, loader->arena, loader->err);
}

/* `token` is the opening bracket of "name(a, b)". */
static bool read_parameters(struct loader *loader, const struct place *place, struct token token,
                            struct symbol *function)
{
    for (size_t i = 0; i < SYMBOL_MAX_PARAMETERS && token_is(&token, i ? "," : "("); i++) {
        const struct token name = token_at(token.end);
        if (name.kind != TOKEN_NAME)
            break;
        function->parameters[i] = arena_copy(loader->arena, name.text, name.length, loader->err);
        if (!function->parameters[i])
            return false;
        token = token_at(name.end);
    }
    return (function->parameters[0] && token_is(&token, ")") &&
            token_at(token.end).kind == TOKEN_END) ||
           place_fail(place, loader->err,
                      "must be named like x or f(x, y), with up to %d parameters",
                      SYMBOL_MAX_PARAMETERS);
}

static bool declare_definition(struct loader *loader, const struct place *place)
{
    const struct token first = token_at(place->key);
    const struct token second = token_at(first.end);
    const char *name = arena_copy(loader->arena, first.text, first.length, loader->err);
    struct symbol *symbol = name ? scope_declare(&loader->scope, name, place, loader->err) : NULL;
    if (!symbol || !symbol_set_text(&loader->scope, symbol, place, loader->err))
        return false;
    symbol->kind =
        first.kind == TOKEN_NAME && second.kind == TOKEN_END ? SYMBOL_TEXT : SYMBOL_FUNCTION;
    return symbol->kind == SYMBOL_TEXT || read_parameters(loader, place, second, symbol);
}

bool declare_definitions(struct loader *loader)
{
    for (struct place table = {0}; place_next(&loader->tables, &table);)
        if (!(json_object_get(table.json, "knots") ? declare_spline : declare_table)(loader,
                                                                                     &table))
            return false;
    for (struct place definition = {0}; place_next(&loader->definitions, &definition);)
        if (!declare_definition(loader, &definition))
            return false;
    return true;
}

/* A definition that nothing uses must still be sound. */
bool compile_definitions(struct loader *loader)
{
    for (struct place definition = {0}; place_next(&loader->definitions, &definition);) {
        const struct token name = token_at(definition.key);
        if (!expression_resolve(&loader->scope, scope_find(&loader->scope, name.text, name.length),
                                loader->err))
            return false;
    }
    return true;
}
