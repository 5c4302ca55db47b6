#include "core/model/score.h"

#include "core/model/bounds.h"
#include "core/model/genotypes.h"

#include <math.h>

const char *const status_names[] = {"scored",         "estimated", "bounded",
                                    "not_applicable", "invalid",   NULL};

static const struct rule inexact_bounds = {
    .code = "bounds_not_exact",
    .detail = "Too much is unknown to find the exact bounds. These hold, but may be wider.",
};
static const struct rule may_not_apply = {
    .code = "may_not_apply",
    .detail = "It is unknown whether the model applies, so there is no band. The bounds hold if "
              "it does.",
};

static const struct rule *first_that_holds(const struct rules *rules, const double *values)
{
    for (size_t i = 0; i < rules->count; i++)
        if (values[rules->items[i].when] == 1)
            return &rules->items[i];
    return NULL;
}

static bool report_contradictions(struct patient *patient, const double *values, struct error *err)
{
    const struct rules *rules = &patient->model->contradictions;
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (values[rule->when] != 1)
            continue;
        const struct input *input = rule->input ? model_input(patient->model, rule->input) : NULL;
        const bool reported =
            input && patient->facts[input - patient->model->inputs].state == FACT_REFUSED;
        if (!reported && !patient_refuse(patient, rule->input, rule->detail, err))
            return false;
    }
    return true;
}

static bool is_complete(const struct model *model, const double *values)
{
    uint32_t targets[MAX_TARGETS];
    for (size_t i = list_targets(model, targets); i--;)
        if (!isfinite(values[targets[i]]))
            return false;
    return true;
}

static bool take_outputs(const struct patient *patient, struct result *result, struct error *err)
{
    const struct model *model = patient->model;
    const double *values = result->values;
    double *outputs;
    if (!ARENA_NEW(patient->arena, outputs, model->output_count, err))
        return false;
    for (size_t i = 0; i < model->output_count; i++)
        outputs[i] = values[model->outputs[i].node] + 0.0;
    result->outputs = outputs;
    const struct bands *bands = &model->bands;
    if (bands->count && values[model->withheld] == 0)
        result->band = bands->names[step_index(bands->cuts, bands->count - 1, values[bands->of])];
    return true;
}

static void warn(struct result *result, const struct rule *warning)
{
    result->warnings[result->warning_count++] = warning;
}

static size_t most_warnings(const struct model *model)
{
    return model->warnings.count + 2 + GENOTYPES_MAX_WARNINGS;
}

/* A warning reaches every interface, even those whose replies have no place for `estimates`. */
static bool warn_of_estimates(const struct patient *patient, const double *facts,
                              struct result *result, struct error *err)
{
    const struct model *model = patient->model;
    const struct rule **warnings;
    struct rule *rule;
    if (!ARENA_NEW(patient->arena, warnings, most_warnings(model) + model->input_count, err))
        return false;
    for (size_t i = 0; i < result->warning_count; i++)
        warnings[i] = result->warnings[i];
    result->warnings = warnings;
    for (size_t i = 0; i < model->input_count; i++) {
        if (patient->facts[i].state != FACT_UNKNOWN || isnan(facts[i]))
            continue;
        const char *name = model->inputs[i].name;
        const char *detail =
            arena_print(patient->arena, err, "%s is unknown, and was estimated.", name);
        if (!detail || !ARENA_NEW(patient->arena, rule, 1, err))
            return false;
        *rule = (struct rule){.code = "input_estimated", .detail = detail, .input = name};
        warn(result, rule);
    }
    return true;
}

/* Puts estimates in place of the unknown inputs, if the artefact has one for each that matters. */
static bool try_estimates(const struct patient *patient, double *facts, struct result *result,
                          struct error *err)
{
    const struct model *model = patient->model;
    bool any = false;
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        const double estimate = result->values[input->estimate];
        if (patient->facts[i].state == FACT_UNKNOWN && isnan(result->values[input->node]) &&
            isfinite(estimate)) {
            facts[i] = fmin(fmax(estimate, input->min), input->max);
            facts[i] = input->type == INPUT_INTEGER ? round(facts[i]) : facts[i];
            any = true;
        }
    }
    double *values;
    if (!any)
        return true;
    if (!ARENA_NEW(patient->arena, values, model->graph.count, err))
        return false;
    graph_evaluate(&model->graph, facts, values);
    if (!is_complete(model, values) || values[model->excluded] != 0 ||
        first_that_holds(&model->contradictions, values))
        return true;
    result->status = STATUS_ESTIMATED;
    result->values = values;
    return take_outputs(patient, result, err) && warn_of_estimates(patient, facts, result, err);
}

static bool score_incomplete(struct patient *patient, double *facts, struct result *result,
                             struct error *err)
{
    struct dependence dependence;
    bool applies;
    if (!genotypes_require(patient, err) ||
        !dependence_trace(&dependence, patient, result->values, err))
        return false;
    if (patient->problems)
        return true;
    if (!bounds_find(&dependence, patient, result, &applies, err))
        return false;
    if (!result->bounds)
        return true;
    if (!result->bounds_exact)
        warn(result, &inexact_bounds);
    if (!applies)
        warn(result, &may_not_apply);
    return !applies || try_estimates(patient, facts, result, err);
}

/* Context that is unknown is assumed to be as studied, but not where all that it could be is
 * outside, as with a year of birth long ago. Its nearest value then stands for it. */
static bool place_unstudied(const struct patient *patient, const double *values, double *facts)
{
    bool any = false;
    for (size_t i = 0; i < patient->model->input_count; i++) {
        const struct input *input = &patient->model->inputs[i];
        const struct span span = patient->facts[i].span;
        if (patient->facts[i].state != FACT_UNKNOWN || !input->optional || !input->studied ||
            !isnan(values[input->node]) ||
            (span.low <= input->studied[1] && span.high >= input->studied[0]))
            continue;
        facts[i] = span.low > input->studied[1] ? span.low : span.high;
        any = true;
    }
    return any;
}

/* Starts a result with the values of the graph, and returns the facts that went in. */
static double *evaluate(const struct patient *patient, struct result *result, struct error *err)
{
    const struct model *model = patient->model;
    double *facts, *values;
    *result = (struct result){STATUS_SCORED};
    if (!ARENA_NEW(patient->arena, facts, model->fact_count, err) ||
        !ARENA_NEW(patient->arena, values, model->graph.count, err) ||
        !ARENA_NEW(patient->arena, result->warnings, most_warnings(model), err))
        return NULL;
    for (size_t i = 0; i < model->fact_count; i++)
        facts[i] = patient->facts[i].state == FACT_GIVEN ? patient->facts[i].span.low : NAN;
    graph_evaluate(&model->graph, facts, values);
    if (place_unstudied(patient, values, facts))
        graph_evaluate(&model->graph, facts, values);
    result->values = values;
    result->exclusion = first_that_holds(&model->exclusions, values);
    return facts;
}

bool score_may_search(const struct patient *patient)
{
    bool has_unknown = false;
    for (size_t i = 0; i < patient->model->fact_count; i++)
        has_unknown |= patient->facts[i].state == FACT_UNKNOWN;
    /* An unknown may be derived from other inputs, or lie on a branch that is not taken. */
    struct result result;
    struct error ignored;
    return has_unknown && (patient->genotypes || !evaluate(patient, &result, &ignored) ||
                           !(result.exclusion || is_complete(patient->model, result.values)));
}

bool score_find_absent(struct patient *patient, struct error *err)
{
    struct result result;
    struct dependence dependence;
    return evaluate(patient, &result, err) &&
           (result.exclusion || is_complete(patient->model, result.values) ||
            dependence_trace(&dependence, patient, result.values, err));
}

bool score_patient(struct patient *patient, struct result *result, struct error *err)
{
    const struct model *model = patient->model;
    double *facts = evaluate(patient, result, err);
    const double *values = result->values;
    if (!facts || !report_contradictions(patient, values, err))
        return false;
    if (!result->exclusion &&
        !(is_complete(model, values) ? take_outputs(patient, result, err)
                                     : score_incomplete(patient, facts, result, err)))
        return false;
    if (patient->problems)
        *result = (struct result){STATUS_INVALID};
    else if (result->exclusion)
        *result = (struct result){STATUS_NOT_APPLICABLE, .exclusion = result->exclusion};
    for (size_t i = 0; result->values && i < model->warnings.count; i++)
        if (result->values[model->warnings.items[i].when] == 1)
            warn(result, &model->warnings.items[i]);
    return !patient->genotypes || !result->values || genotypes_qualify(patient, result, err);
}
