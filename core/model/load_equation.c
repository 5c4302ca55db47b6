/* An artefact's `kind`, `intercept`, `terms` and `covariance`: the weighted sum and its link. */
#include "core/genetics/genetics.h"
#include "core/model/class_interval.h"
#include "core/model/loader.h"

enum { MAX_TERMS = 2000 };

enum link { LINK_IDENTITY, LINK_LOGISTIC, LINK_EXP, LINK_MULTINOMIAL };

static const char *const kind_names[] = {
    "logistic", "linear", "log_linear", "cox", "criteria", "multinomial", NULL,
};
static const struct kind {
    enum link link;
    const char *scale;
} kinds[] = {
    {LINK_LOGISTIC, "log_odds"},     {LINK_IDENTITY, "index"},
    {LINK_EXP, "log_relative_risk"}, {LINK_EXP, "log_hazard_ratio"},
    {LINK_IDENTITY, "criteria_met"}, {LINK_MULTINOMIAL, "score"},
};

/* One number or, in a multinomial model, an array with one for each class. Absent means zero. */
static const double *load_weights(struct loader *loader, const struct place *place)
{
    const size_t count = loader->model->equation.class_count;
    if (place->json && loader->classes.json)
        return place_numbers(place, count, loader->arena, loader->err);
    double *weights;
    if (!ARENA_NEW(loader->arena, weights, count, loader->err))
        return NULL;
    return !place->json || place_read(place, FIELD_NUMBER, weights, loader->err) ? weights : NULL;
}

static bool load_term(struct loader *loader, const struct place *place, struct term *terms)
{
    struct term *term = &terms[place->index];
    struct place value, weight;
    const char *source;
    const struct field fields[] = {
        {"name", FIELD_TEXT, &term->name, true},
        {"value", FIELD_ANY, &value, true},
        {"weight", FIELD_ANY, &weight, true},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    if (!place_read_fields(place, fields, loader->err))
        return false;
    for (const struct term *earlier = terms; earlier < term; earlier++)
        if (strcmp(earlier->name, term->name) == 0)
            return place_fail(place, loader->err, "an earlier term is also named %s", term->name);
    return (term->weights = load_weights(loader, &weight)) &&
           expression_compile(&loader->scope, &value, OPERAND_NUMBER, &term->value, loader->err);
}

static bool load_sums(struct loader *loader)
{
    struct equation *equation = &loader->model->equation;
    struct term *terms;
    const size_t listed = place_count(&loader->terms);
    const bool has_pathways = loader->model->genetics && loader->model->genetics->pathways;
    equation->term_count = listed + (has_pathways ? equation->class_count : 0);
    if (!load_at_most(loader, &loader->terms, MAX_TERMS) ||
        !(equation->intercepts = load_weights(loader, &loader->intercept)) ||
        !ARENA_NEW(loader->arena, terms, equation->term_count, loader->err))
        return false;
    equation->terms = terms;
    for (struct place term = {0}; place_next(&loader->terms, &term);)
        if (!load_term(loader, &term, terms))
            return false;
    for (size_t t = 0; has_pathways && t < listed; t++)
        if (strcmp(terms[t].name, PATHWAYS_TERM) == 0)
            return place_fail(&loader->terms, loader->err, "must leave the name pathways free");
    if (has_pathways && !load_pathway_terms(loader, terms + listed))
        return false;
    for (size_t k = 0; k < equation->class_count; k++) {
        uint32_t sum = build_constant(loader->builder, equation->intercepts[k]);
        for (size_t t = 0; t < equation->term_count; t++)
            sum = build_weighted(loader->builder, sum, terms[t].weights[k], terms[t].value);
        equation->linear[k] = sum;
    }
    return true;
}

static bool define_number(struct loader *loader, const char *name, uint32_t node)
{
    return name &&
           scope_define(&loader->scope, name, &loader->kind, (struct operand){node}, loader->err);
}

/* 1 / sum of exp(other - own), which cannot overflow into NaN as exp(own) / sum can. */
static uint32_t build_class_probability(struct builder *builder, const struct equation *equation,
                                        uint32_t own)
{
    const uint32_t zero = build_constant(builder, 0), one = build_constant(builder, 1);
    uint32_t sum = zero;
    for (size_t k = 0; k <= equation->class_count; k++) {
        const uint32_t other = k < equation->class_count ? equation->linear[k] : zero;
        const uint32_t gap = other == own ? zero : build_binary(builder, OP_SUBTRACT, other, own);
        sum = build_binary(builder, OP_ADD, sum, build_unary(builder, OP_EXP, gap));
    }
    return build_binary(builder, OP_DIVIDE, one, sum);
}

static bool link_classes(struct loader *loader)
{
    struct equation *equation = &loader->model->equation;
    struct builder *builder = loader->builder;
    const char *reference;
    const char *const *classes = load_names(loader, &loader->classes);
    if (!classes || !place_read(&loader->reference, FIELD_TEXT, &reference, loader->err) ||
        !(equation->combination = place_numbers(&loader->combination, equation->class_count,
                                                loader->arena, loader->err)))
        return false;
    const uint32_t zero = build_constant(builder, 0);
    uint32_t likeliest = zero, highest = zero;
    loader->main_value = zero;
    for (size_t k = 0; k < equation->class_count; k++) {
        const uint32_t linear = equation->linear[k];
        equation->probabilities[k] = build_class_probability(builder, equation, linear);
        loader->main_value = build_weighted(builder, loader->main_value, equation->combination[k],
                                            equation->probabilities[k]);
        likeliest = build_if(builder, build_binary(builder, OP_LESS, highest, linear),
                             build_constant(builder, (double)k + 1), likeliest);
        highest = build_binary(builder, OP_MAX, highest, linear);
        if (!define_number(loader,
                           arena_print(loader->arena, loader->err, "probability.%s", classes[k]),
                           equation->probabilities[k]))
            return false;
    }
    equation->probabilities[equation->class_count] =
        build_class_probability(builder, equation, zero);
    return define_number(loader,
                         arena_print(loader->arena, loader->err, "probability.%s", reference),
                         equation->probabilities[equation->class_count]) &&
           define_number(loader, "likeliest_class", likeliest);
}

/* A row of the covariance times the first terms' values, leaving out its entry for the intercept.
 */
static uint32_t build_row_product(struct loader *loader, const double *entries, size_t term_count)
{
    const struct equation *equation = &loader->model->equation;
    uint32_t product = build_constant(loader->builder, 0);
    for (size_t t = 0; t < term_count; t++)
        product =
            build_weighted(loader->builder, product, entries[t + 1], equation->terms[t].value);
    return product;
}

static bool load_class_covariance(struct loader *loader)
{
    struct equation *equation = &loader->model->equation;
    const size_t width = class_width(loader->model), size = width * equation->class_count;
    const double **rows;
    if (place_count(&loader->covariance) != size)
        return place_fail(&loader->covariance, loader->err,
                          "must have %zu rows: %zu for each class", size, width);
    if (!load_at_most(loader, &loader->covariance, MODEL_MAX_COVARIANCE) ||
        !ARENA_NEW(loader->arena, rows, size, loader->err))
        return false;
    equation->covariance = rows;
    for (struct place row = {0}; place_next(&loader->covariance, &row);)
        if (!(rows[row.index] = place_numbers(&row, row.index + 1, loader->arena, loader->err)))
            return false;
    return true;
}

static bool load_covariance(struct loader *loader)
{
    const struct equation *equation = &loader->model->equation;
    struct builder *builder = loader->builder;
    const size_t size = equation->term_count + 1;
    if (place_count(&loader->covariance) != size)
        return place_fail(&loader->covariance, loader->err,
                          "must have %zu rows: the intercept's, then each term's", size);
    loader->terms_variance = build_constant(builder, 0);
    const double **rows;
    double *folded;
    if (!ARENA_NEW(loader->arena, rows, size, loader->err) ||
        !ARENA_NEW(loader->arena, folded, size, loader->err))
        return false;
    for (struct place row = {0}; place_next(&loader->covariance, &row);) {
        const size_t i = row.index;
        if (!(rows[i] = place_numbers(&row, size, loader->arena, loader->err)))
            return false;
        if (i == 0)
            continue;
        /* Each pair of terms is multiplied once, which halves the graph. */
        for (size_t j = 1; j <= i; j++)
            folded[j] = j < i ? rows[i][j] + rows[j][i] : rows[i][i];
        const uint32_t part = build_binary(builder, OP_MULTIPLY, equation->terms[i - 1].value,
                                           build_row_product(loader, folded, i));
        loader->terms_variance = build_binary(builder, OP_ADD, loader->terms_variance, part);
    }
    return true;
}

/* sqrt(x' V x), where x is 1 for the intercept and then each term's value. */
bool load_standard_error(struct loader *loader, const struct place *own_row, uint32_t *node)
{
    struct builder *builder = loader->builder;
    const struct place first_row = place_item(&loader->covariance, 0);
    const double *entries =
        place_numbers(own_row->json ? own_row : &first_row, loader->model->equation.term_count + 1,
                      loader->arena, loader->err);
    if (!entries)
        return false;
    uint32_t variance =
        build_binary(builder, OP_ADD, build_constant(builder, entries[0]), loader->terms_variance);
    variance =
        build_weighted(builder, variance, 2,
                       build_row_product(loader, entries, loader->model->equation.term_count));
    *node = build_unary(builder, OP_SQRT,
                        build_binary(builder, OP_MAX, variance, build_constant(builder, 0)));
    return true;
}

bool compile_equation(struct loader *loader)
{
    struct equation *equation = &loader->model->equation;
    size_t choice;
    if (!place_choice(&loader->kind, kind_names, &choice, loader->err))
        return false;
    const enum link link = kinds[choice].link;
    loader->model->kind = kind_names[choice];
    equation->scale = kinds[choice].scale;
    equation->class_count = link == LINK_MULTINOMIAL ? place_count(&loader->classes) : 1;
    if ((link == LINK_MULTINOMIAL) != (loader->classes.json != NULL))
        return place_fail(&loader->classes, loader->err,
                          "belongs on every multinomial model, and on no other");
    if (!load_at_most(loader, &loader->classes, MODEL_MAX_CLASSES) || !load_sums(loader))
        return false;
    if (link == LINK_MULTINOMIAL)
        return link_classes(loader) && (!loader->covariance.json || load_class_covariance(loader));
    if (loader->covariance.json && !load_covariance(loader))
        return false;
    const uint32_t linear = equation->linear[0];
    loader->main_value =
        link == LINK_IDENTITY
            ? linear
            : build_unary(loader->builder, link == LINK_EXP ? OP_EXP : OP_LOGISTIC, linear);
    return define_number(loader, "linear", linear);
}
