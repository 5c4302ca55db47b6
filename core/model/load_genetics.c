/* Joins an artefact's genetic members to its graph: the facts that genotypes give, and the names
 * that expressions have for them. */
#include "core/model/genotypes.h"
#include "core/model/loader.h"

#include <stdlib.h>

enum { MAX_ENUMERATED = 10, MAX_ENUMERATED_NODES = 30000000 };

_Static_assert((int)GENETICS_MAX_CLASSES == (int)MODEL_MAX_CLASSES, "a pair of sums a class");

/* Values this close are one value, reached by adding in another order. */
static const double tie_tolerance = 1e-9;

static bool define(struct loader *loader, const char *prefix, const char *name, uint32_t node)
{
    const char *whole = arena_print(loader->arena, loader->err, "%s%s", prefix, name);
    return whole && scope_define(&loader->scope, whole, &loader->genetics, (struct operand){node},
                                 loader->err);
}

static uint32_t fact_node(const struct loader *loader, size_t index)
{
    return loader->model->inputs[loader->model->input_count + index].node;
}

static bool declare_fact(struct loader *loader, size_t index)
{
    static const char *const no_names[] = {NULL};
    struct model *model = loader->model;
    const size_t slot = model->input_count + index;
    struct input *input = &model->inputs[slot];
    *input = (struct input){GENOTYPES, no_names, INPUT_NUMBER, -INFINITY, INFINITY};
    input->node = builder_add(loader->builder, (struct node){OP_FACT, .slot = slot});
    if (!model->genetics->bounded)
        return true;
    char label[VARIANT_ID_BYTES];
    variant_set_label(&model->genetics->variants, index, label);
    input->name = arena_copy(loader->arena, label, strlen(label), loader->err);
    input->type = INPUT_INTEGER;
    input->min = 0;
    input->max = 2;
    return input->name && define(loader, "", input->name, input->node);
}

bool declare_genetics(struct loader *loader)
{
    struct model *model = loader->model;
    model->fact_count = model->input_count;
    if (!loader->genetics.json)
        return !loader->bulk->variants.at ||
               place_fail(&loader->genetics, loader->err, "is required with variants");
    const size_t class_count = loader->classes.json ? place_count(&loader->classes) : 1;
    if (model_input(model, GENOTYPES))
        return place_fail(&loader->inputs, loader->err, "must leave genotypes to `genetics`");
    if (!load_at_most(loader, &loader->classes, MODEL_MAX_CLASSES) ||
        (loader->classes.json && !load_names(loader, &loader->classes)) ||
        !ARENA_NEW(loader->arena, model->genetics, 1, loader->err) ||
        !genetics_load(model->genetics, &loader->genetics, loader->bulk, class_count, loader->arena,
                       loader->err))
        return false;
    const struct genetics *genetics = model->genetics;
    const size_t count = genetics->bounded ? genetics->variants.count : genetics->sum_count;
    const struct input *declared = model->inputs;
    if (!count)
        return place_fail(&loader->genetics, loader->err, "must name weights, to impute");
    model->fact_count += count;
    if (!ARENA_NEW(loader->arena, model->inputs, model->fact_count, loader->err))
        return false;
    memcpy(model->inputs, declared, model->input_count * sizeof *declared);
    for (size_t i = 0; i < count; i++)
        if (!declare_fact(loader, i))
            return false;
    return true;
}

/* As weight_at has it, in steps of up to one copy. */
static uint32_t build_bounded_sum(struct loader *loader, const struct weights *weights)
{
    struct builder *builder = loader->builder;
    const uint32_t one = build_constant(builder, 1);
    uint32_t sum = build_constant(builder, 0);
    for (size_t i = 0; i < loader->model->genetics->variants.count; i++) {
        const uint32_t copies = fact_node(loader, i);
        if (!isnan(weights->per_copy[i])) {
            sum = build_weighted(builder, sum, weights->per_copy[i], copies);
            continue;
        }
        const double *steps = weights->by_copies[i];
        const uint32_t first = build_binary(builder, OP_MIN, copies, one);
        const uint32_t second =
            build_binary(builder, OP_SUBTRACT, build_binary(builder, OP_MAX, copies, one), one);
        sum = build_weighted(builder, sum, steps[0], one);
        sum = build_weighted(builder, sum, steps[1] - steps[0], first);
        sum = build_weighted(builder, sum, steps[2] - steps[1], second);
    }
    return sum;
}

/* What a copy on X counts for. Calls there come as two copies, whether written A or AA. */
static bool build_x_factor(struct loader *loader, uint32_t *factor)
{
    const struct place coding = place_member(&loader->genetics, "male_x_copies");
    const struct input *sex = model_input(loader->model, "sex");
    struct operand value;
    double male;
    if (!sex || !input_from_text(sex, "male", strlen("male"), &male, loader->err))
        return place_fail(&coding, loader->err, "needs the input sex, with the value male");
    if (!load_symbol(loader, sex->name, &value))
        return false;
    struct builder *builder = loader->builder;
    *factor = build_if(builder,
                       build_binary(builder, OP_EQUAL, value.node, build_constant(builder, male)),
                       build_constant(builder, 0.5), build_constant(builder, 1));
    return true;
}

bool define_sums(struct loader *loader)
{
    const struct genetics *genetics = loader->model->genetics;
    struct builder *builder = loader->builder;
    uint32_t x_factor = NODE_NONE;
    if (!genetics || genetics->pathways)
        return true;
    if (genetics->male_x_copies == 1 && !build_x_factor(loader, &x_factor))
        return false;
    for (size_t i = 0; i < genetics->weight_count; i++) {
        const struct weights *weights = &genetics->weights[i];
        uint32_t sum =
            genetics->bounded ? build_bounded_sum(loader, weights) : fact_node(loader, i);
        if (x_factor != NODE_NONE)
            sum = build_binary(builder, OP_ADD, sum,
                               build_binary(builder, OP_MULTIPLY, x_factor,
                                            fact_node(loader, genetics->weight_count + i)));
        double mean, deviation;
        weights_moments(weights, &genetics->variants, &mean, &deviation);
        if (!define(loader, "sum.", weights->name, sum) ||
            (!isnan(mean) &&
             !(define(loader, "mean.", weights->name, build_constant(builder, mean)) &&
               define(loader, "sd.", weights->name, build_constant(builder, deviation)))))
            return false;
    }
    return true;
}

bool load_pathway_terms(struct loader *loader, struct term *terms)
{
    struct model *model = loader->model;
    const struct pathways *pathways = model->genetics->pathways;
    const size_t count = pathways->class_count;
    struct builder *builder = loader->builder;
    model->interaction = build_constant(builder, 0);
    if (model->genetics->interaction.json &&
        !expression_compile(&loader->scope, &model->genetics->interaction, OPERAND_NUMBER,
                            &model->interaction, loader->err))
        return false;
    for (size_t k = 0; k < count; k++) {
        double *weights;
        if (!ARENA_NEW(loader->arena, weights, count, loader->err))
            return false;
        weights[k] = 1;
        const uint32_t alone =
            build_binary(builder, OP_ADD, fact_node(loader, k),
                         build_constant(builder, pathways->offsets[k] + pathways->constants[k]));
        const uint32_t crossed =
            build_binary(builder, OP_ADD, fact_node(loader, count + k),
                         build_constant(builder, pathways->offsets[count + k]));
        const uint32_t product = build_binary(builder, OP_MULTIPLY, model->interaction, crossed);
        terms[k] =
            (struct term){PATHWAYS_TERM, build_binary(builder, OP_ADD, alone, product), weights};
    }
    return true;
}

struct outcome {
    double value, chance;
};

static int compare_outcomes(const void *left, const void *right)
{
    const struct outcome *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->chance > b->chance) - (a->chance < b->chance);
}

/* Evaluates `node` for every genotype. */
static bool enumerate(struct loader *loader, uint32_t node, struct outcome *outcomes, size_t count,
                      struct arena *scratch)
{
    const struct model *model = loader->model;
    const struct graph graph = {builder_graph(loader->builder).nodes, node + 1};
    double *facts, *values;
    if (!builder_check(loader->builder, loader->err) ||
        !ARENA_NEW(scratch, facts, model->fact_count, loader->err) ||
        !ARENA_NEW(scratch, values, graph.count, loader->err))
        return false;
    for (size_t i = 0; i < model->input_count; i++)
        facts[i] = NAN;
    for (size_t genotype = 0; genotype < count; genotype++) {
        double chance = 1;
        for (size_t i = 0, rest = genotype; i < model->genetics->variants.count; i++, rest /= 3) {
            facts[model->input_count + i] = (double)(rest % 3);
            chance *= hardy_weinberg(variant_set_get(&model->genetics->variants, i).frequency,
                                     (unsigned)(rest % 3));
        }
        graph_evaluate(&graph, facts, values);
        outcomes[genotype] = (struct outcome){values[node], chance};
        if (!isfinite(values[node] + chance))
            return place_fail(&model->genetics->percentile_of, loader->err,
                              "must depend on genotypes alone, each with its frequency");
    }
    return true;
}

/* 100 (P(lower) + P(equal) / 2), with a step halfway between each value and the next. */
static struct step_table *tabulate(struct loader *loader, struct outcome *outcomes, size_t count)
{
    struct step_table *table;
    double *cuts, *percentiles, lower = 0;
    if (!ARENA_NEW(loader->arena, table, 1, loader->err) ||
        !ARENA_NEW(loader->arena, cuts, count, loader->err) ||
        !ARENA_NEW(loader->arena, percentiles, count, loader->err))
        return NULL;
    qsort(outcomes, count, sizeof *outcomes, compare_outcomes);
    *table = (struct step_table){cuts, percentiles};
    for (size_t first = 0, end = 0; first < count; first = end) {
        double equal = 0;
        while (end < count && outcomes[end].value - outcomes[first].value <= tie_tolerance)
            equal += outcomes[end++].chance;
        percentiles[table->cut_count] = 100 * (lower + equal / 2);
        lower += equal;
        if (end < count)
            cuts[table->cut_count++] = (outcomes[end - 1].value + outcomes[end].value) / 2;
    }
    return table;
}

bool compile_percentile(struct loader *loader)
{
    const struct genetics *genetics = loader->model->genetics;
    if (!genetics || !genetics->percentile_of.json)
        return true;
    uint32_t node;
    if (!expression_compile(&loader->scope, &genetics->percentile_of, OPERAND_NUMBER, &node,
                            loader->err))
        return false;
    const double genotypes = pow(3, (double)genetics->variants.count);
    if (!genetics->bounded || genetics->variants.count > MAX_ENUMERATED ||
        genotypes * node > MAX_ENUMERATED_NODES)
        return place_fail(&genetics->percentile_of, loader->err,
                          "is for a short expression on up to %d bounded variants", MAX_ENUMERATED);
    const size_t count = (size_t)lround(genotypes);
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    struct outcome *outcomes;
    const struct step_table *table = ARENA_NEW(&scratch, outcomes, count, loader->err) &&
                                             enumerate(loader, node, outcomes, count, &scratch)
                                         ? tabulate(loader, outcomes, count)
                                         : NULL;
    arena_close(&scratch);
    return table &&
           define(loader, "", "exact_percentile",
                  builder_add(loader->builder, (struct node){OP_TABLE, node, .table = table}));
}
