#include "core/model/bounds.h"

#include "core/model/ask.h"

#include <math.h>

struct range {
    struct extreme low, high;
};

static bool find_range(struct search *search, uint32_t node, struct range *range,
                       struct arena *arena, struct error *err)
{
    const uint32_t target = search->dependence->renamed[node];
    return search_extreme(search, target, -1, &range->low, arena, err) &&
           search_extreme(search, target, 1, &range->high, arena, err);
}

/* The least and greatest truth of a condition, which is often known without a search. */
static bool find_truth(struct search *search, const double *values, uint32_t node,
                       struct range *range, struct arena *arena, struct error *err)
{
    const struct extreme known = {true, true, values[node]};
    *range = (struct range){known, known};
    return !isnan(values[node]) || find_range(search, node, range, arena, err);
}

static const struct rule *first_undecided(const struct rules *rules, const double *values)
{
    const struct rule *rule = rules->items;
    while (values[rule->when] == 0)
        rule++;
    return rule;
}

static bool refuse_impossible(struct patient *patient, const double *values, struct error *err)
{
    const struct rules *rules = &patient->model->contradictions;
    for (size_t i = 0; i < rules->count; i++)
        if (isnan(values[rules->items[i].when]))
            return patient_refuse(patient, NULL,
                                  "they contradict each other, whatever the unknown ones are", err);
    return patient_refuse(patient, NULL,
                          "the model's equation has no finite result for these values", err);
}

/* Ranges for each output and, after them, for what the bands are cut from. */
static bool find_ranges(struct search *search, const struct patient *patient, struct range *ranges,
                        struct error *err)
{
    const struct model *model = patient->model;
    const uint32_t deciding =
        model->bands.count ? model->bands.of : model->outputs[model->primary].node;
    const struct range *same = NULL;
    for (size_t i = 0; i < model->output_count; i++) {
        if (!find_range(search, model->outputs[i].node, &ranges[i], patient->arena, err))
            return false;
        if (model->outputs[i].node == deciding)
            same = &ranges[i];
    }
    if (same)
        ranges[model->output_count] = *same;
    return same || find_range(search, deciding, &ranges[model->output_count], patient->arena, err);
}

static bool take_bounds(struct patient *patient, const struct range *ranges, struct result *result,
                        struct error *err)
{
    const size_t count = patient->model->output_count;
    struct span *bounds;
    if (!ARENA_NEW(patient->arena, bounds, count, err))
        return false;
    result->bounds_exact = true;
    for (size_t i = 0; i < count; i++) {
        const struct range *range = &ranges[i];
        if (!range->low.possible || !range->high.possible)
            return refuse_impossible(patient, result->values, err);
        if (!isfinite(range->low.bound) || !isfinite(range->high.bound))
            return patient_refuse(patient, NULL,
                                  "the result has no finite bounds while so much is unknown", err);
        bounds[i] = (struct span){range->low.bound, range->high.bound};
        result->bounds_exact &= range->low.exact && range->high.exact;
    }
    result->status = STATUS_BOUNDED;
    result->bounds = bounds;
    return true;
}

static const char *settled_band(const struct bands *bands, const struct range *range)
{
    if (!bands->count)
        return NULL;
    const size_t low = step_index(bands->cuts, bands->count - 1, range->low.bound);
    return low == step_index(bands->cuts, bands->count - 1, range->high.bound) ? bands->names[low]
                                                                               : NULL;
}

bool bounds_find(const struct dependence *dependence, struct patient *patient,
                 struct result *result, bool *applies, struct error *err)
{
    const struct model *model = patient->model;
    struct arena *arena = patient->arena;
    struct search search;
    uint32_t *denied;
    if (!search_open(&search, dependence, arena, err) ||
        !ARENA_NEW(arena, denied, dependence->contradiction_count + 1, err))
        return false;
    memcpy(denied, dependence->contradictions, dependence->contradiction_count * sizeof *denied);
    search.denied = denied;
    search.denied_count = dependence->contradiction_count;

    struct range excluded, withheld, ranges[MODEL_MAX_OUTPUTS + 1];
    if (!find_truth(&search, result->values, model->excluded, &excluded, arena, err))
        return false;
    *applies = excluded.high.bound < 1;
    if (excluded.low.possible && excluded.low.bound > 0) {
        result->exclusion = first_undecided(&model->exclusions, result->values);
        return true;
    }
    if (!*applies)
        denied[search.denied_count++] = dependence->renamed[model->excluded];
    if (!find_ranges(&search, patient, ranges, err) || !take_bounds(patient, ranges, result, err) ||
        !find_truth(&search, result->values, model->withheld, &withheld, arena, err))
        return false;
    if (!result->bounds)
        return true;

    const struct range *deciding = &ranges[model->output_count];
    if (*applies && withheld.high.bound < 1)
        result->band = settled_band(&model->bands, deciding);
    if (result->band)
        return true;
    search.denied_count = dependence->contradiction_count;
    const struct doubt doubt = {
        .lowest = deciding->low.where,
        .highest = deciding->high.where,
        .excluded = *applies ? NULL : excluded.high.where,
        .has_band = model->bands.count && withheld.low.bound < 1,
    };
    return ask_choose(&search, patient, &doubt, result, err);
}
