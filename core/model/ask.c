#include "core/model/ask.h"

#include <math.h>

enum { MAX_COMBINATIONS = 4096, MAX_NODE_VISITS = 4000000 };

/* Outcomes other than a band's index. */
enum { IMPOSSIBLE = -1, EXCLUDED = -2, WITHHELD = -3 };

static double value_of(const struct search *search, uint32_t model_node)
{
    return search->values[search->dependence->renamed[model_node]];
}

static int outcome_at(struct search *search, const struct model *model, const double *point)
{
    if (!search_visit(search, point))
        return IMPOSSIBLE;
    if (value_of(search, model->excluded) == 1)
        return EXCLUDED;
    if (value_of(search, model->withheld) == 1)
        return WITHHELD;
    return (int)step_index(model->bands.cuts, model->bands.count - 1,
                           value_of(search, model->bands.of));
}

static size_t level_count(const struct variable *variable)
{
    return (size_t)(variable->span.high - variable->span.low) + 1;
}

/* The number of combinations, or 0 if they are too many to try or not countable. */
static size_t count_combinations(const struct dependence *dependence)
{
    double combinations = 1;
    for (size_t v = 0; v < dependence->variable_count; v++) {
        const struct variable *variable = &dependence->variables[v];
        if (variable->input->type == INPUT_NUMBER)
            return 0;
        combinations *= variable->span.high - variable->span.low + 1;
    }
    const bool few = combinations <= MAX_COMBINATIONS &&
                     combinations * (double)dependence->graph.count <= MAX_NODE_VISITS;
    return few ? (size_t)combinations : 0;
}

/* Tries every combination, and clears matters[v] where v alone never changes the outcome. */
static bool drop_idle(struct search *search, const struct patient *patient, bool *matters,
                      struct error *err)
{
    const struct dependence *dependence = search->dependence;
    const size_t combinations = dependence->variable_count > 1 ? count_combinations(dependence) : 0;
    int *outcomes;
    if (!combinations)
        return true;
    if (!ARENA_NEW(patient->arena, outcomes, combinations, err))
        return false;
    for (size_t i = 0; i < combinations; i++) {
        for (size_t v = 0, rest = i; v < dependence->variable_count; v++) {
            const struct variable *variable = &dependence->variables[v];
            search->point[v] = variable->span.low + (double)(rest % level_count(variable));
            rest /= level_count(variable);
        }
        outcomes[i] = outcome_at(search, patient->model, search->point);
    }
    for (size_t v = 0, stride = 1; v < dependence->variable_count; v++) {
        const size_t levels = level_count(&dependence->variables[v]);
        bool changes = false;
        /* A step into what the rules deny counts too: that answer would pin another input. */
        for (size_t i = 0; i < combinations && !changes; i++)
            changes = i / stride % levels && outcomes[i] != outcomes[i - stride];
        matters[v] &= changes;
        stride *= levels;
    }
    return true;
}

/* Evaluates `from` with another value for one variable. */
static void visit_changed(struct search *search, const double *from, size_t v, double value)
{
    memcpy(search->point, from, search->dependence->variable_count * sizeof *from);
    search->point[v] = value;
    search_visit(search, search->point);
}

/* Whether any patient has this answer, whatever the other variables must then be. */
static bool is_possible(const struct search *search, const struct patient *patient, size_t v,
                        double answer, bool *possible, struct error *err)
{
    struct dependence pinned = *search->dependence;
    struct search narrower = *search;
    struct extreme extreme;
    narrower.dependence = &pinned;
    if (!ARENA_NEW(patient->arena, pinned.variables, pinned.variable_count, err))
        return false;
    memcpy(pinned.variables, search->dependence->variables,
           pinned.variable_count * sizeof *pinned.variables);
    pinned.variables[v].span = (struct span){answer, answer};
    if (!search_extreme(&narrower, pinned.renamed[patient->model->excluded], 1, &extreme,
                        patient->arena, err))
        return false;
    *possible = extreme.where;
    return true;
}

/* Whether one answer could show that the model does not apply. A category has each of its levels
 * tried, since the excluded patient that was found shows only one way of being so. */
static bool may_exclude(struct search *search, const struct patient *patient,
                        const struct doubt *doubt, size_t v, bool *excludes, struct error *err)
{
    const struct variable *variable = &search->dependence->variables[v];
    const size_t levels = variable->input->type == INPUT_CATEGORY ? level_count(variable) : 0;
    *excludes = false;
    if (!doubt->excluded || !doubt->highest)
        return true;
    visit_changed(search, doubt->highest, v, doubt->excluded[v]);
    *excludes = value_of(search, patient->model->excluded) == 1;
    for (size_t level = 0; level < levels && !*excludes; level++) {
        const double answer = variable->span.low + (double)level;
        visit_changed(search, doubt->highest, v, answer);
        if (value_of(search, patient->model->excluded) == 1 &&
            !is_possible(search, patient, v, answer, excludes, err))
            return false;
    }
    return true;
}

/* How far one variable moves the result from either extreme towards the other. */
static double decisiveness(struct search *search, const struct model *model,
                           const struct doubt *doubt, size_t v)
{
    if (!doubt->lowest || !doubt->highest)
        return 0;
    const uint32_t deciding =
        model->bands.count ? model->bands.of : model->outputs[model->primary].node;
    visit_changed(search, doubt->lowest, v, doubt->highest[v]);
    const double raised = value_of(search, deciding);
    visit_changed(search, doubt->highest, v, doubt->lowest[v]);
    /* The swing at each end, less the whole range, which is the same for every variable. */
    const double swing = raised - value_of(search, deciding);
    return isnan(swing) ? -INFINITY : swing;
}

bool ask_choose(struct search *search, const struct patient *patient, const struct doubt *doubt,
                struct result *result, struct error *err)
{
    const size_t count = search->dependence->variable_count;
    const struct variable *variables = search->dependence->variables;
    bool *matters;
    double *ranks;
    if (!ARENA_NEW(patient->arena, matters, count, err) ||
        !ARENA_NEW(patient->arena, ranks, count, err) ||
        !ARENA_NEW(patient->arena, result->ask, count, err))
        return false;
    for (size_t v = 0; v < count; v++)
        matters[v] = variables[v].in_result;
    if (doubt->has_band && !drop_idle(search, patient, matters, err))
        return false;
    for (size_t v = 0; v < count; v++) {
        if (!matters[v])
            continue;
        bool comes_first = count == 1;
        if (!comes_first && !may_exclude(search, patient, doubt, v, &comes_first, err))
            return false;
        const double rank = comes_first ? INFINITY : decisiveness(search, patient->model, doubt, v);
        size_t at = result->ask_count++;
        for (; at && ranks[at - 1] < rank; at--) {
            ranks[at] = ranks[at - 1];
            result->ask[at] = result->ask[at - 1];
        }
        ranks[at] = rank;
        result->ask[at] = variables[v].input;
    }
    return true;
}
