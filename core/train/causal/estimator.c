#include "core/train/causal/estimator.h"

#include "core/model/lexer.h"

#include <math.h>

/* The predictor's value for a class of the fit: the first that occurs, or that of a term. */
static double value_of_class(const struct estimator *estimator, size_t index)
{
    if (estimator->data.predictors[0].type == INPUT_BOOLEAN)
        return (double)index;
    return index ? estimator->data.terms[index - 1].low
                 : __builtin_ctzll(estimator->spreads[0].levels);
}

static bool regress(struct estimator *estimator, struct arena *arena, struct error *err)
{
    const struct dataset *data = &estimator->data;
    const struct predictor *own = &data->predictors[0];
    if (!ARENA_NEW(arena, estimator->spreads, estimator->count, err))
        return false;
    for (size_t i = 0; i < estimator->count; i++)
        estimator->spreads[i] = predictor_spread(&data->predictors[i], data->rows);
    while (data->predictor_of[estimator->own_terms] == 0)
        estimator->own_terms++;
    const size_t skipped = estimator->own_terms;
    struct fit_problem problem = {
        {data->rows, data->design.columns - skipped, data->design.values + skipped},
        {own->type == INPUT_BOOLEAN ? FIT_LOGISTIC : FIT_LINEAR, own->values},
        .lenient = true,
        .skip_covariance = true};
    if (own->type == INPUT_CATEGORY) {
        double *classes;
        if (!ARENA_NEW(arena, classes, data->rows, err))
            return false;
        for (size_t j = 0; j < skipped; j++)
            for (size_t i = 0; i < data->rows; i++)
                classes[i] += (double)(j + 1) * data->design.values[j][i];
        problem.response = (struct response){FIT_MULTINOMIAL, classes, .classes = skipped + 1};
    }
    return fit_model(&problem, arena, &estimator->fit, err);
}

bool estimator_fit(const struct causal *causal, size_t variable, struct arena *arena,
                   struct estimator *estimator, struct error *err)
{
    const struct pag *pag = &causal->discovery.pag;
    *estimator = (struct estimator){0};
    if (!ARENA_NEW(arena, estimator->variables, pag->count, err))
        return false;
    estimator->variables[estimator->count++] = variable;
    for (size_t v = 0; v < pag->count; v++)
        if (v != OUTCOME_VARIABLE && pag_may_point(pag, v, variable))
            estimator->variables[estimator->count++] = v;
    const bool has_parents = estimator->count > 1;
    struct training unheard = {0};
    const bool fitted = has_parents &&
                        candidates_dataset(&unheard, causal->columns, estimator->variables,
                                           estimator->count, arena, &estimator->data, err) &&
                        regress(estimator, arena, err);
    training_close(&unheard);
    estimator->count *= fitted;
    /* Too few complete rows cost only the estimate: the model still gives bounds. */
    return fitted || !has_parents || err->code != ERR_NO_MEMORY;
}

/* Has no value for a category that the fit never saw, which would pass for the reference. */
static size_t open_guards(const struct estimator *estimator, struct buffer *text)
{
    size_t guards = 0;
    for (size_t i = 1; i < estimator->count; i++) {
        const struct predictor *parent = &estimator->data.predictors[i];
        bool opened = false;
        for (size_t level = 0; parent->levels && parent->levels[level]; level++) {
            if (estimator->spreads[i].levels >> level & 1)
                continue;
            buffer_text(text, opened ? " and " : "if(");
            spell_comparison(text, parent->name, "!=", parent->levels[level]);
            opened = true;
        }
        buffer_text(text, opened ? ", " : "");
        guards += opened;
    }
    return guards;
}

static void write_equation(struct writer *writer, const char *key,
                           const struct estimator *estimator, size_t equation)
{
    const struct fit *fit = &estimator->fit;
    const double *weights = fit->coefficients + fit_index(fit, equation, 0);
    struct buffer text = {0};
    size_t guards = open_guards(estimator, &text);
    buffer_number(&text, weights[-1]);
    for (size_t j = 0; j < fit->columns; j++) {
        const struct dataset_term *term = &estimator->data.terms[estimator->own_terms + j];
        buffer_text(&text, weights[j] < 0 ? " - " : " + ");
        buffer_number(&text, fabs(weights[j]));
        buffer_print(&text, term->indicator ? " * (%s)" : " * %s", term->expression);
    }
    buffer_text(&text, fit->family == FIT_LOGISTIC ? " > 0" : "");
    while (guards--)
        buffer_byte(&text, ')');
    write_text(writer, key, buffer_string(&text));
    writer->out->failed |= text.failed;
    buffer_close(&text);
}

void estimator_write(struct writer *writer, const struct estimator *estimator)
{
    const char *const *levels = estimator->data.predictors[0].levels;
    if (estimator->fit.family != FIT_MULTINOMIAL) {
        write_equation(writer, "estimate", estimator, 0);
        return;
    }
    write_object(writer, "estimate");
    write_text(writer, levels[(size_t)value_of_class(estimator, 0)], "0");
    for (size_t k = 0; k < estimator->fit.equations; k++)
        write_equation(writer, levels[(size_t)value_of_class(estimator, k + 1)], estimator, k);
    write_object_end(writer);
}

static double linear_at(const struct estimator *estimator, size_t equation, const double *values)
{
    const struct fit *fit = &estimator->fit;
    const double *weights = fit->coefficients + fit_index(fit, equation, 0);
    double sum = weights[-1];
    for (size_t j = 0; j < fit->columns; j++) {
        const size_t term = estimator->own_terms + j;
        sum += weights[j] *
               dataset_term_value(&estimator->data.terms[term],
                                  values[estimator->variables[estimator->data.predictor_of[term]]]);
    }
    return sum;
}

double estimator_apply(const struct estimator *estimator, const double *values)
{
    for (size_t i = 1; i < estimator->count; i++)
        if (estimator->data.predictors[i].levels &&
            !(estimator->spreads[i].levels >> (size_t)values[estimator->variables[i]] & 1))
            return NAN;
    if (estimator->fit.family == FIT_LINEAR) {
        const double mean = linear_at(estimator, 0, values);
        return estimator->data.predictors[0].type == INPUT_INTEGER ? round(mean) : mean;
    }
    size_t likeliest = 0;
    double highest = 0;
    for (size_t k = 0; k < estimator->fit.equations; k++) {
        const double odds = linear_at(estimator, k, values);
        likeliest = odds > highest ? k + 1 : likeliest;
        highest = fmax(highest, odds);
    }
    return value_of_class(estimator, likeliest);
}
