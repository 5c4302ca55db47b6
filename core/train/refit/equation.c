/* New weights for a model's terms. Whichever part is refitted, each new weight is either held or a
 * multiple of one estimated coefficient, so the artefact keeps its terms and its explanations. */
#include "core/base/text.h"
#include "core/genetics/genetics.h"
#include "core/train/refit/whole.h"
#include "core/train/regression.h"

#include <math.h>
#include <stdlib.h>

const char *const refit_part_names[] = {"weights", "calibration", "intercept", "cuts", NULL};

/* A coefficient of the new equation is `factor` times the estimated one at `index`, plus `held`. */
struct origin {
    size_t index;
    double factor, held;
};

/* Whether the primary output reaches the patient's facts by way of the weighted sum alone. */
static bool follows_linear(const struct model *model, bool *follows, struct error *err)
{
    bool *reached = calloc(model->graph.count, sizeof *reached);
    if (!reached)
        return fail_memory(err);
    reached[model->outputs[model->primary].node] = *follows = true;
    for (size_t i = model->graph.count; i--;) {
        const struct node *node = &model->graph.nodes[i];
        if (!reached[i] || i == model->equation.linear[0])
            continue;
        *follows &= node->op != OP_FACT;
        reached[node->a] = reached[node->b] = reached[node->c] = true;
    }
    free(reached);
    return true;
}

bool refit_check(struct refit_plan *plan, struct error *err)
{
    const struct model *source = plan->source;
    const bool log_odds = strcmp(source->kind, "logistic") == 0;
    bool follows;
    if (strcmp(source->kind, "criteria") == 0)
        return fail(err, ERR_INVALID, "", "%s is a list of criteria, with nothing to estimate",
                    source->name);
    if (plan->part == REFIT_CUTS)
        return true;
    if (!follows_linear(source, &follows, err))
        return false;
    plan->as_whole = !follows || source->equation.combination || !source->equation.term_count ||
                     (source->genetics && source->genetics->pathways);
    if (plan->as_whole)
        return whole_check(plan, err);
    if (source->equation.term_count > DATASET_MAX_TERMS)
        return fail(err, ERR_TOO_LARGE, "", "a model may have at most %d terms", DATASET_MAX_TERMS);
    if (plan->part == REFIT_INTERCEPT && log_odds == (plan->columns.time != NULL))
        return fail(err, ERR_INVALID, "",
                    "the weights of %s are not on this outcome's scale, so it needs a slope too: "
                    "use --only calibration",
                    source->name);
    return true;
}

double refit_term(const struct refit_plan *plan, const double *values, size_t term)
{
    return plan->as_whole ? whole_log_odds(plan->source, values)
                          : values[plan->source->equation.terms[term].value];
}

static bool mark_held(const struct refit *refit, bool *held, struct error *err)
{
    const struct design *terms = &refit->terms;
    for (size_t j = 0; j < terms->columns; j++)
        held[j] = refit->plan.part == REFIT_INTERCEPT;
    for (const char *const *name = refit->plan.held; *name; name++) {
        size_t j = 0;
        while (j < terms->columns && !text_matches(*name, strlen(*name), terms->names[j]))
            j++;
        if (j == terms->columns)
            return fail(err, ERR_INVALID, "", "--keep names %s, which is not a term of %s", *name,
                        refit->plan.source->name);
        held[j] = true;
    }
    return true;
}

static bool add_predictor(struct refit *refit, const char *name, const double *values,
                          struct error *err)
{
    struct dataset *data = &refit->data;
    struct predictor *predictor = &data->predictors[data->predictor_count++];
    *predictor = (struct predictor){name, INPUT_NUMBER, (double *)values};
    const struct spread spread = predictor_spread(predictor, data->rows);
    return spread.min < spread.max ||
           fail(err, ERR_INVALID, "", "'%s' has the same value in every row%s", name,
                refit->plan.part == REFIT_WEIGHTS ? ": hold its weight with --keep" : "");
}

/* Sets the dataset's predictors and offset, and where each coefficient will come from. */
static bool choose_columns(struct refit *refit, struct origin *origins, struct error *err)
{
    struct dataset *data = &refit->data;
    const size_t first = !data->response.times;
    const bool calibrating = refit->plan.part == REFIT_CALIBRATION;
    bool held[DATASET_MAX_TERMS];
    double *sum; /* of the weighted terms that are not estimated one by one */
    if (!mark_held(refit, held, err) || !ARENA_NEW(refit->arena, sum, data->rows, err) ||
        !ARENA_NEW(refit->arena, data->predictors, refit->terms.columns, err))
        return false;
    origins[0] = (struct origin){0, 1};
    for (size_t j = 0; j < refit->terms.columns; j++) {
        const double weight =
            refit->plan.as_whole ? 1 : refit->plan.source->equation.terms[j].weights[0];
        const double *values = refit->terms.values[j];
        origins[first + j] = calibrating ? (struct origin){first, weight}
                             : held[j]   ? (struct origin){.held = weight}
                                         : (struct origin){first + data->predictor_count, 1};
        for (size_t i = 0; (calibrating || held[j]) && i < data->rows; i++)
            sum[i] += weight * values[i];
        if (!calibrating && !held[j] && !add_predictor(refit, refit->terms.names[j], values, err))
            return false;
    }
    data->offset = calibrating ? NULL : sum;
    return !calibrating || add_predictor(refit, "slope", sum, err);
}

static bool expand(struct refit *refit, const struct origin *origins, struct error *err)
{
    const struct fit *from = &refit->estimated;
    struct fit *fit = &refit->fit;
    *fit = *from;
    fit->columns = refit->terms.columns;
    fit->size = fit->columns + (fit->family != FIT_COX);
    if (!ARENA_NEW(refit->arena, fit->coefficients, fit->size, err) ||
        !ARENA_NEW(refit->arena, fit->covariance, fit->size * fit->size, err))
        return false;
    for (size_t i = 0; i < fit->size; i++) {
        const struct origin a = origins[i];
        fit->coefficients[i] = a.factor ? a.factor * from->coefficients[a.index] : a.held;
        for (size_t j = 0; a.factor && j < fit->size; j++)
            fit->covariance[i * fit->size + j] =
                a.factor * origins[j].factor *
                from->covariance[a.index * from->size + origins[j].index];
    }
    return true;
}

/* A horizon is part of what the outcome is, so it stays unless the user gives another. */
static void inherit_horizon(struct refit *refit)
{
    const struct output *primary = &refit->plan.source->outputs[refit->plan.source->primary];
    struct output_plan *plan = &refit->plan.outputs;
    if (plan->horizon_years || !primary->horizon_years ||
        !(plan->prevalence || plan->representative))
        return;
    plan->horizon_years = primary->horizon_years;
    training_note(refit->training,
                  "The outcome is taken to be counted over %g years, as in %s; --horizon changes "
                  "that.",
                  plan->horizon_years, refit->plan.source->name);
}

static bool learn(void *context, struct resample *sample, double *scores, struct error *err)
{
    const struct refit *refit = context;
    return regression_learn(&refit->data, NULL, refit->estimated.coefficients, sample, scores, err);
}

static bool validate(struct refit *refit, struct error *err)
{
    const struct dataset *data = &refit->data;
    double *fitted;
    if (!ARENA_NEW(refit->arena, fitted, data->rows, err))
        return false;
    fit_predict(&refit->fit, 0, &refit->terms, NULL, data->rows, fitted);
    refit->performance.fitted = fitted;
    return performance_measure(data, refit->source_scores, &refit->source_performance, err) &&
           performance_estimate(refit->training, data, learn, refit, 1, &refit->performance,
                                refit->arena, err);
}

bool refit_equation(struct refit *refit, struct error *err)
{
    struct dataset *data = &refit->data;
    struct origin origins[DATASET_MAX_TERMS + 1];
    if (!choose_columns(refit, origins, err) ||
        !dataset_complete(refit->training, data, refit->arena, err) ||
        !regression_check_events(refit->training, data, data->design.columns, err) ||
        !fit_model(&(struct fit_problem){data->design, data->response, .offset = data->offset},
                   refit->arena, &refit->estimated, err) ||
        !expand(refit, origins, err))
        return false;
    if (refit->plan.part == REFIT_CALIBRATION &&
        refit->estimated.coefficients[fit_index(&refit->estimated, 0, 0)] < 0)
        training_note(refit->training,
                      "The slope is negative, so this model ranks people in the opposite order to "
                      "%s. Check how the outcome is coded.",
                      refit->plan.source->name);
    inherit_horizon(refit);
    struct dataset whole = *data;
    whole.design = refit->terms;
    return outputs_make(refit->training, &whole, &refit->fit, &refit->plan.outputs, refit->arena,
                        &refit->outputs, err) &&
           validate(refit, err);
}
