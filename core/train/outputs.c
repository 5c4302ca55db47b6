#include "core/train/outputs.h"

#include "core/base/number.h"
#include "core/stats/estimate.h"

#include <math.h>
#include <stdio.h>

enum { FEW_AT_RISK = 10, EXPRESSION_BYTES = 128 };

static const double usual_years[] = {1, 3, 5};

static double logit(double probability)
{
    return log(probability / (1 - probability));
}

/* Cases were sampled more heavily than controls by a factor that moves only the intercept. */
static void make_logistic(struct outputs *outputs)
{
    if (!outputs->plan.prevalence)
        return;
    outputs->shift = logit(outputs->plan.prevalence) - logit(outputs->case_share);
    outputs->names[outputs->count++] = "relative_risk";
    outputs->names[outputs->count++] = "case_control_probability";
}

static size_t followed_for(const struct dataset *data, double years)
{
    size_t count = 0;
    for (size_t i = 0; i < data->rows; i++)
        count += data->response.times[i] >= years;
    return count;
}

static bool has_event_by(const struct dataset *data, double years)
{
    for (size_t i = 0; i < data->rows; i++)
        if (data->events[i] && data->response.times[i] <= years)
            return true;
    return false;
}

static bool settle_years(struct training *training, const struct dataset *data,
                         struct output_plan *plan, struct error *err)
{
    for (const double *years = plan->years; years < plan->years + plan->year_count; years++) {
        const size_t followed = followed_for(data, *years);
        if (followed == 0 || !has_event_by(data, *years))
            return fail(err, ERR_INVALID, "", "survival at %g years cannot be estimated: nobody %s",
                        *years, followed ? "has an event by then" : "was followed that long");
        if (followed < FEW_AT_RISK)
            training_note(training, "Survival at %g years rests on %zu people followed that long.",
                          *years, followed);
    }
    if (plan->year_count)
        return true;
    for (size_t i = 0; i < COUNT_OF(usual_years); i++)
        if (followed_for(data, usual_years[i]) >= FEW_AT_RISK && has_event_by(data, usual_years[i]))
            plan->years[plan->year_count++] = usual_years[i];
    return plan->year_count ||
           fail(err, ERR_INVALID, "",
                "the follow-up does not give survival at 1, 3 or 5 years: check --time-unit, or "
                "choose other times with --years");
}

static bool make_cox(struct training *training, const struct dataset *data, struct arena *arena,
                     struct outputs *outputs, struct error *err)
{
    const struct fit_problem problem = {data->design, data->response};
    if (!settle_years(training, data, &outputs->plan, err) ||
        !ARENA_NEW(arena, outputs->means, data->design.columns, err))
        return false;
    for (size_t j = 0; j < data->design.columns; j++)
        outputs->means[j] = moments_of(data->design.values[j], data->rows).mean;
    for (size_t i = 0; i < outputs->plan.year_count; i++) {
        const double years = outputs->plan.years[i];
        const char *name = arena_print(arena, err, "survival_%gy", years);
        if (!name || !fit_horizon(&problem, outputs->fit, years, arena, &outputs->horizons[i], err))
            return false;
        outputs->names[outputs->count++] = name;
    }
    outputs->shift = -outputs->horizons[0].centre;
    outputs->names[outputs->count++] = "hazard_ratio";
    return true;
}

bool outputs_make(struct training *training, const struct dataset *data, const struct fit *fit,
                  const struct output_plan *plan, struct arena *arena, struct outputs *outputs,
                  struct error *err)
{
    *outputs = (struct outputs){*plan,
                                fit,
                                training->outcome ? training->outcome : data->outcome_name,
                                (double)data->event_count / (double)data->rows,
                                .names = {"probability"},
                                .count = 1};
    if (fit->family == FIT_COX)
        return make_cox(training, data, arena, outputs, err);
    make_logistic(outputs);
    return true;
}

void outputs_evaluate(const struct outputs *outputs, double linear, double *values)
{
    if (outputs->fit->family != FIT_COX) {
        values[0] = fit_expit(linear + outputs->shift);
        if (outputs->plan.prevalence) {
            values[1] = values[0] / outputs->plan.prevalence;
            values[2] = fit_expit(linear);
        }
        return;
    }
    const double ratio = exp(linear + outputs->shift);
    const size_t years = outputs->plan.year_count;
    for (size_t i = 0; i < years; i++)
        values[1 + i] = exp(-outputs->horizons[i].hazard * ratio);
    values[0] = 1 - values[years];
    values[1 + years] = ratio;
}

/* Taking each term from its mean acts as an intercept. Fills that one's row of the covariance. */
static void centring_row(const struct fit *fit, const double *means, double variance, double *row)
{
    row[0] = variance;
    for (size_t i = 0; i < fit->size; i++) {
        row[1 + i] = 0;
        for (size_t j = 0; j < fit->size; j++)
            row[1 + i] -= fit->covariance[i * fit->size + j] * means[j];
        row[0] -= row[1 + i] * means[i];
    }
}

static void write_covariance(struct writer *writer, const struct outputs *outputs)
{
    const struct fit *fit = outputs->fit;
    const size_t added = fit->family == FIT_COX;
    double first[DATASET_MAX_TERMS + 1], row[DATASET_MAX_TERMS + 1];
    write_array(writer, "covariance");
    if (added) {
        centring_row(fit, outputs->means, 0, first);
        write_numbers(writer, NULL, first, fit->size + 1);
    }
    for (size_t i = 0; i < fit->size; i++) {
        row[0] = added ? first[1 + i] : 0;
        memcpy(row + added, fit->covariance + i * fit->size, fit->size * sizeof *row);
        write_numbers(writer, NULL, row, fit->size + added);
    }
    write_array_end(writer);
}

void outputs_write_equation(struct writer *writer, const struct outputs *outputs,
                            const struct dataset *data)
{
    const struct fit *fit = outputs->fit;
    write_number(writer, "intercept",
                 outputs->shift + (fit->family == FIT_COX ? 0 : fit->coefficients[0]));
    write_array(writer, "terms");
    for (size_t j = 0; j < fit->columns; j++)
        artefact_write_term(writer, data->design.names[j], data->terms[j].expression,
                            fit->coefficients[fit_index(fit, 0, j)]);
    write_array_end(writer);
    write_covariance(writer, outputs);
}

/* `before`, the number in full, and `after`. */
static const char *around(char text[EXPRESSION_BYTES], const char *before, double number,
                          const char *after)
{
    char digits[NUMBER_TEXT_BYTES];
    number_format(number, digits);
    snprintf(text, EXPRESSION_BYTES, "%s%s%s", before, digits, after);
    return text;
}

static void write_logistic(struct writer *writer, const struct outputs *outputs)
{
    static const char in_sample[] = "case_control_score";
    const struct output_plan *plan = &outputs->plan;
    const double rate = plan->prevalence ? plan->prevalence : outputs->case_share;
    char text[EXPRESSION_BYTES];
    if (plan->prevalence || plan->representative)
        artefact_begin_output(writer, "probability", "absolute_risk", outputs->values.probability,
                              "The chance of the outcome (%s), in a population where its rate is "
                              "%.3g%%.",
                              outputs->outcome_name, 100 * rate);
    else
        artefact_begin_output(writer, "probability", in_sample, outputs->values.probability,
                              "The chance of being a case (%s) in a group like the training data, "
                              "which was %.3g%% cases. Not a population's risk.",
                              outputs->outcome_name, 100 * rate);
    if (plan->horizon_years)
        write_number(writer, "horizon_years", plan->horizon_years);
    write_bool(writer, "primary", true);
    write_object_end(writer);
    if (!plan->prevalence)
        return;
    artefact_begin_output(writer, outputs->names[1], "relative_risk",
                          around(text, "probability / ", rate, ""),
                          "The risk as a multiple of the population's.");
    write_object_end(writer);
    artefact_begin_output(
        writer, outputs->names[2], in_sample,
        outputs->values.in_sample
            ? outputs->values.in_sample
            : around(text, outputs->shift > 0 ? "logistic(linear - " : "logistic(linear + ",
                     fabs(outputs->shift), ")"),
        "The chance of being a case in the training data, which was %.3g%% cases.",
        100 * outputs->case_share);
    write_object_end(writer);
}

static void end_at_horizon(struct writer *writer, const struct outputs *outputs, size_t index)
{
    const struct horizon *horizon = &outputs->horizons[index];
    double row[DATASET_MAX_TERMS + 1];
    centring_row(outputs->fit, horizon->means, horizon->variance, row);
    write_number(writer, "horizon_years", outputs->plan.years[index]);
    write_numbers(writer, "intercept_covariance", row, outputs->fit->size + 1);
    write_object_end(writer);
}

static void write_cox(struct writer *writer, const struct outputs *outputs)
{
    const size_t last = outputs->plan.year_count - 1;
    const double *years = outputs->plan.years;
    char text[EXPRESSION_BYTES];
    artefact_begin_output(
        writer, "probability", "absolute_risk",
        around(text, "1 - exp(-", outputs->horizons[last].hazard, " * exp(linear))"),
        "The chance of the event (%s) by year %g, if no other event comes first.",
        outputs->outcome_name, years[last]);
    write_bool(writer, "primary", true);
    end_at_horizon(writer, outputs, last);
    for (size_t i = 0; i <= last; i++) {
        artefact_begin_output(writer, outputs->names[1 + i], "survival",
                              around(text, "exp(-", outputs->horizons[i].hazard, " * exp(linear))"),
                              "The chance of reaching year %g without the event (%s).", years[i],
                              outputs->outcome_name);
        end_at_horizon(writer, outputs, i);
    }
    artefact_begin_output(writer, "hazard_ratio", "relative_risk", NULL,
                          "The hazard as a multiple of the average training patient's.");
    write_object_end(writer);
}

void outputs_write_members(struct writer *writer, const struct outputs *outputs)
{
    (outputs->fit->family == FIT_COX ? write_cox : write_logistic)(writer, outputs);
}

void outputs_write_settings(struct writer *writer, const struct outputs *outputs)
{
    const struct output_plan *plan = &outputs->plan;
    if (plan->prevalence)
        write_number(writer, "prevalence", plan->prevalence);
    if (plan->representative)
        write_bool(writer, "representative", true);
    if (plan->year_count)
        write_numbers(writer, "years", plan->years, plan->year_count);
}

void outputs_write_coefficients(struct writer *writer, const struct fit *fit,
                                const char *const *names)
{
    write_object(writer, "coefficients");
    for (size_t j = 0; j < fit->columns; j++) {
        const size_t index = fit_index(fit, 0, j);
        const double weight = fit->coefficients[index], error = fit_standard_error(fit, index);
        write_object(writer, names[j]);
        write_number(writer, "weight", weight);
        write_number(writer, "se", error);
        write_estimate(writer, fit->family == FIT_COX ? "hazard_ratio" : "odds_ratio",
                       estimate_ratio(weight, error));
        write_object_end(writer);
    }
    write_object_end(writer);
}
