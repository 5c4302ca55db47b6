#include "core/train/refit/whole.h"

#include "core/base/member.h"

#include <math.h>

/* The expression of the primary output if that is a probability, and otherwise NULL. */
static const char *primary_probability(const struct model *source)
{
    const struct output *primary = &source->outputs[source->primary];
    const char *value = member_text(
        json_object_get(member_at(source->document, "outputs"), primary->name), "value");
    if (primary->type != OUTPUT_ABSOLUTE_RISK && primary->type != OUTPUT_CASE_CONTROL_SCORE)
        return NULL;
    return *value ? value : strcmp(source->kind, "logistic") == 0 ? "logistic(linear)" : NULL;
}

bool whole_check(const struct refit_plan *plan, struct error *err)
{
    const struct model *source = plan->source;
    const char *only = NULL;
    if (!primary_probability(source) && !source->equation.combination)
        only = "only its cuts can be refitted";
    else if (plan->part == REFIT_WEIGHTS)
        only = "use --only calibration, intercept or cuts";
    else if (plan->columns.time)
        only = "it is recalibrated on an outcome of yes or no, without --time";
    return !only ||
           fail(err, ERR_INVALID, "", "the result of %s is more than one weighted sum, so %s",
                source->name, only);
}

double whole_log_odds(const struct model *source, const double *values)
{
    const struct equation *equation = &source->equation;
    return primary_probability(source)
               ? -log(1 / values[source->outputs[source->primary].node] - 1)
               : log(1 / values[equation->probabilities[equation->class_count]] - 1);
}

/* As whole_log_odds has it, so that the artefact's checks hold to the last digits. */
static const char *spell_linear(const struct refit *refit, struct error *err)
{
    const struct model *source = refit->plan.source;
    const char *probability = primary_probability(source);
    const double intercept = refit->fit.coefficients[0] + refit->outputs.shift;
    const double slope = refit->fit.coefficients[1];
    return probability
               ? arena_print(refit->arena, err, "%.17g - %.17g * log(1 / (%s) - 1)", intercept,
                             slope, probability)
               : arena_print(refit->arena, err, "%.17g + %.17g * log(1 / `probability.%s` - 1)",
                             intercept, slope, member_text(source->document, "reference"));
}

static bool is_new(const struct outputs *outputs, const char *name)
{
    for (size_t i = 0; i < outputs->count; i++)
        if (strcmp(outputs->names[i], name) == 0)
            return true;
    return false;
}

/* A class's probability says something else than the new one. Any other is of the old calibration.
 */
static bool is_kept(const struct model *source, const struct output *output)
{
    const struct equation *equation = &source->equation;
    bool kept =
        !member_at(json_object_get(member_at(source->document, "outputs"), output->name), "value");
    for (size_t k = 0; k <= equation->class_count; k++)
        kept |= output->node == equation->probabilities[k];
    return kept && equation->combination;
}

static void write_kept(struct writer *writer, const struct refit *refit)
{
    const struct model *source = refit->plan.source;
    const struct place outputs = {json_object_get(source->document, "outputs")};
    for (struct place output = {0}; place_next(&outputs, &output);) {
        if (is_new(&refit->outputs, output.key) || !is_kept(source, &source->outputs[output.index]))
            continue;
        write_object(writer, output.key);
        for (struct place member = {0}; place_next(&output, &member);)
            if (strcmp(member.key, "primary") != 0)
                write_json(writer, member.key, member.json);
        write_object_end(writer);
    }
}

bool whole_write_outputs(struct writer *writer, const struct refit *refit, struct error *err)
{
    struct outputs outputs = refit->outputs;
    const char *linear = spell_linear(refit, err);
    if (!linear ||
        !(outputs.values.probability = arena_print(refit->arena, err, "logistic(%s)", linear)) ||
        !(outputs.values.in_sample =
              arena_print(refit->arena, err, "logistic(%s - %.17g)", linear, outputs.shift)))
        return false;
    write_object(writer, "outputs");
    outputs_write_members(writer, &outputs);
    write_kept(writer, refit);
    write_object_end(writer);
    return true;
}
