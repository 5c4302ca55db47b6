#include "core/model/explain.h"

#include "core/model/class_interval.h"
#include "core/model/genotypes.h"

#include <math.h>

/* A multinomial score S = sum of a[k] p[k] is not linear, but with S0 the score at the intercepts
 * and d[k] the sum of class k's terms, S - S0 = sum of (a[k] - S0) p[k] (1 - exp(-d[k])) exactly.
 * Each class's share of that is divided among its terms in proportion. */
double contribution_factors(const struct equation *equation, const double *values,
                            double factors[MODEL_MAX_CLASSES])
{
    factors[0] = 1;
    if (!equation->combination)
        return equation->intercepts[0];
    double weighted = 0, total = 1;
    for (size_t k = 0; k < equation->class_count; k++) {
        weighted += equation->combination[k] * exp(equation->intercepts[k]);
        total += exp(equation->intercepts[k]);
    }
    const double baseline = weighted / total;
    for (size_t k = 0; k < equation->class_count; k++) {
        const double shift = values[equation->linear[k]] - equation->intercepts[k];
        factors[k] = (equation->combination[k] - baseline) * values[equation->probabilities[k]] *
                     (shift == 0 ? 1 : -expm1(-shift) / shift);
    }
    return baseline;
}

static void write_contributions(struct writer *writer, const struct model *model,
                                const struct result *result)
{
    const struct equation *equation = &model->equation;
    const struct term *end = equation->terms + equation->term_count;
    const double *values = result->values;
    double contribution = 0;
    double factors[MODEL_MAX_CLASSES] = {0};
    write_object(writer, "contributions");
    write_text(writer, "scale", equation->scale);
    write_number(writer, "baseline", contribution_factors(equation, values, factors));
    write_object(writer, "terms");
    for (const struct term *term = equation->terms; term < end; term++) {
        double weight = 0;
        for (size_t k = 0; k < equation->class_count; k++)
            weight += factors[k] * term->weights[k];
        const bool continues = term > equation->terms && term[-1].name == term->name;
        contribution = (continues ? contribution : 0) + weight * values[term->value];
        if (term + 1 == end || term[1].name != term->name)
            write_number(writer, term->name, contribution);
    }
    write_object_end(writer);
    write_object_end(writer);
    genotypes_write_pathways(writer, model, result->pathways, contribution);
}

void outputs_write(struct writer *writer, const struct model *model, const struct result *result)
{
    if (!result->outputs) {
        write_null(writer, "outputs");
        return;
    }
    write_object(writer, "outputs");
    for (size_t i = 0; i < model->output_count; i++)
        write_number(writer, model->outputs[i].name, result->outputs[i]);
    write_object_end(writer);
}

static void write_intervals(struct writer *writer, const struct model *model,
                            const struct result *result)
{
    bool opened = false;
    for (const struct output *output = model->outputs;
         output < model->outputs + model->output_count; output++) {
        double ends[] = {result->values[output->interval_low],
                         result->values[output->interval_high]};
        if (output->interval_low == NODE_NONE && !class_interval(model, result, output, ends))
            continue;
        if (!opened)
            write_object(writer, "intervals");
        opened = true;
        write_numbers(writer, output->name, ends, 2);
    }
    if (opened)
        write_object_end(writer);
}

void bounds_write(struct writer *writer, const struct model *model, const struct result *result)
{
    write_object(writer, "bounds");
    for (size_t i = 0; i < model->output_count; i++)
        write_numbers(writer, model->outputs[i].name,
                      (double[]){result->bounds[i].low, result->bounds[i].high}, 2);
    write_object_end(writer);
    write_bool(writer, "bounds_exact", result->bounds_exact);
    write_array(writer, "ask");
    for (size_t i = 0; i < result->ask_count; i++)
        write_text(writer, NULL, result->ask[i]->name);
    write_array_end(writer);
}

static void write_input(struct writer *writer, const struct input *input, double value)
{
    if (input->type == INPUT_CATEGORY)
        write_text(writer, input->name, input->values[(size_t)value]);
    else if (input->type == INPUT_BOOLEAN)
        write_bool(writer, input->name, value != 0);
    else
        write_number(writer, input->name, value);
}

static void write_estimates(struct writer *writer, const struct patient *patient,
                            const double *values)
{
    write_object(writer, "estimates");
    for (size_t i = 0; i < patient->model->input_count; i++) {
        const struct input *input = &patient->model->inputs[i];
        if (patient->facts[i].state == FACT_UNKNOWN && input->estimate != NODE_NONE &&
            !isnan(values[input->node]))
            write_input(writer, input, values[input->node]);
    }
    write_object_end(writer);
}

static void write_meaning(struct writer *writer, const struct output *output)
{
    write_object(writer, "meaning");
    write_text(writer, "output", output->name);
    write_text(writer, "type", output_type_names[output->type]);
    if (output->horizon_years > 0)
        write_number(writer, "horizon_years", output->horizon_years);
    write_text(writer, "text", output->meaning);
    write_object_end(writer);
}

static void write_assumes(struct writer *writer, const struct model *model, const double *values)
{
    write_array(writer, "assumes");
    for (const char *const *text = model->assumes; *text; text++)
        write_text(writer, NULL, *text);
    for (size_t i = 0; i < model->input_count; i++)
        if (isnan(values[model->inputs[i].node]))
            write_optional_text(writer, NULL, model->inputs[i].assumes);
    write_array_end(writer);
}

static void point_at_input(struct error *err, const char *input)
{
    memcpy(err->field, "/inputs", sizeof "/inputs");
    if (input)
        pointer_add_key(err, input, strlen(input));
}

void result_error(const struct patient *patient, const struct result *result, struct error *err)
{
    if (result->exclusion) {
        fail(err, ERR_NOT_APPLICABLE, "", "%s", result->exclusion->detail);
        point_at_input(err, result->exclusion->input);
    } else {
        *err = patient->problems->error;
    }
}

void warnings_write(struct writer *writer, const struct result *result)
{
    write_array(writer, "warnings");
    for (size_t i = 0; i < result->warning_count; i++) {
        const struct rule *warning = result->warnings[i];
        struct error where;
        point_at_input(&where, warning->input);
        write_object(writer, NULL);
        write_text(writer, "code", warning->code);
        write_text(writer, "pointer", where.field);
        write_text(writer, "detail", warning->detail);
        write_object_end(writer);
    }
    write_array_end(writer);
}

void result_write(struct writer *writer, const struct patient *patient, const struct result *result)
{
    const struct model *model = patient->model;
    write_text(writer, "sha256", model->sha256_hex);
    write_text(writer, "evidence", evidence_names[model->evidence]);
    write_text(writer, "status", status_names[result->status]);
    outputs_write(writer, model, result);
    if (result->outputs)
        write_intervals(writer, model, result);
    if (!result->values) {
        struct problem reason = {0};
        result_error(patient, result, &reason.error);
        write_null(writer, "band");
        problems_write(writer, "errors", patient->problems ? patient->problems : &reason);
        return;
    }
    if (result->bounds)
        bounds_write(writer, model, result);
    if (result->bounds && result->outputs)
        write_estimates(writer, patient, result->values);
    write_text(writer, "band", result->band);
    write_meaning(writer, &model->outputs[model->primary]);
    if (result->outputs)
        write_contributions(writer, model, result);
    else
        write_null(writer, "contributions");
    genotypes_write_account(writer, patient);
    write_assumes(writer, model, result->values);
    warnings_write(writer, result);
}

void problems_write(struct writer *writer, const char *key, const struct problem *problems)
{
    write_array(writer, key);
    for (const struct problem *problem = problems; problem; problem = problem->next) {
        write_object(writer, NULL);
        write_text(writer, "pointer", problem->error.field);
        write_text(writer, "detail", problem->error.detail);
        write_object_end(writer);
    }
    write_array_end(writer);
}

void inputs_write(struct writer *writer, const char *key, const struct patient *patient)
{
    write_object(writer, key);
    for (size_t i = 0; i < patient->model->input_count; i++) {
        const struct input *input = &patient->model->inputs[i];
        const struct fact *fact = &patient->facts[i];
        if (fact->state == FACT_UNKNOWN)
            write_null(writer, input->name);
        else if (fact->state == FACT_GIVEN)
            write_input(writer, input, fact->span.low);
    }
    genotypes_write_input(writer, patient);
    /* The members of the stored object, without its braces. */
    if (patient->unused)
        write_raw(writer, NULL, patient->unused + 1, strlen(patient->unused) - 2);
    write_object_end(writer);
}
