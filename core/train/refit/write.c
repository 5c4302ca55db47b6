/* A refit as an artefact. */
#include "core/base/member.h"
#include "core/model/genotypes.h"
#include "core/train/refit/inherit.h"
#include "core/train/refit/whole.h"
#include "core/train/regression.h"

#include <math.h>

static void write_settings(struct writer *writer, const struct refit *refit)
{
    const struct refit_plan *plan = &refit->plan;
    write_object(writer, "source");
    write_text(writer, "name", plan->source->name);
    write_text(writer, "sha256", plan->source->sha256_hex);
    write_json(writer, "citation", member_at(plan->source->document, "about.citation"));
    if (member_at(plan->source->document, "about.license"))
        write_json(writer, "license", member_at(plan->source->document, "about.license"));
    write_object_end(writer);
    write_object(writer, "settings");
    write_text(writer, "outcome", refit->data.outcome_name);
    write_text(writer, "only", refit_part_names[plan->part]);
    if (plan->part == REFIT_CUTS)
        write_optional_text(writer, "rule", cut_rule_names[plan->rule]);
    else
        outputs_write_settings(writer, &refit->outputs);
    write_object_end(writer);
}

/* New log odds are intercept + slope * the source's. The fit left the source's intercept out. */
static void write_calibration(struct writer *writer, const struct refit *refit)
{
    const struct fit *fit = &refit->estimated;
    const double old = refit->plan.as_whole ? 0 : refit->plan.source->equation.intercepts[0];
    const size_t last = fit_index(fit, 0, 0);
    const double *covariance = fit->covariance;
    write_object(writer, "calibration");
    if (fit->family == FIT_LOGISTIC) {
        const double slope = fit->columns ? fit->coefficients[last] : 1;
        const double added = fit->columns ? old * (old * covariance[3] - 2 * covariance[1]) : 0;
        write_estimate(
            writer, "intercept",
            estimate_normal(fit->coefficients[0] - slope * old, sqrt(covariance[0] + added), 0));
    }
    if (fit->columns)
        write_estimate(writer, "slope",
                       estimate_normal(fit->coefficients[last], fit_standard_error(fit, last), 1));
    write_object_end(writer);
}

static void write_report(struct writer *writer, const struct refit *refit)
{
    regression_write_counts(writer, &refit->data);
    write_settings(writer, refit);
    write_object(writer, "performance");
    performance_write(writer, &refit->data, &refit->performance);
    write_estimate(writer, "source", refit->source_performance);
    write_object_end(writer);
    if (refit->plan.part == REFIT_WEIGHTS)
        outputs_write_coefficients(writer, &refit->estimated, refit->data.design.names);
    else if (refit->plan.part != REFIT_CUTS)
        write_calibration(writer, refit);
}

/* One of the source's made-up patients, with the result that the new weights should give. */
static bool write_check(struct writer *writer, const struct refit *refit, const json_t *check,
                        struct error *err)
{
    const struct fit *fit = &refit->fit;
    const struct model *source = refit->plan.source;
    json_t *inputs = json_object_get(check, "inputs");
    const struct place copies = {json_object_get(check, "copies")};
    struct patient patient;
    struct result result;
    if (!patient_open(&patient, source, refit->arena, err) ||
        !patient_read_inputs(&patient, inputs, NULL, err) ||
        (copies.json && !genotypes_set_pattern(&patient, &copies, err)) ||
        !score_patient(&patient, &result, err))
        return false;
    double linear = fit->family == FIT_COX ? 0 : fit->coefficients[0];
    for (size_t j = 0; j < fit->columns; j++)
        linear +=
            fit->coefficients[fit_index(fit, 0, j)] * refit_term(&refit->plan, result.values, j);
    double expected[COUNT_OF(refit->outputs.names)];
    outputs_evaluate(&refit->outputs, linear, expected);
    write_object(writer, NULL);
    write_json(writer, "inputs", inputs);
    if (copies.json)
        write_json(writer, "copies", copies.json);
    artefact_write_expected(writer, refit->outputs.names, expected, refit->outputs.count);
    write_object_end(writer);
    return true;
}

static void write_equation(struct writer *writer, const struct refit *refit)
{
    const json_t *document = refit->plan.source->document, *item;
    struct dataset_term terms[DATASET_MAX_TERMS];
    MEMBER_EACH (item, member_at(document, "terms"))
        terms[item_index] = (struct dataset_term){member_text(item, "value")};
    outputs_write_equation(writer, &refit->outputs,
                           &(struct dataset){.design = refit->terms, .terms = terms});
    write_object(writer, "outputs");
    outputs_write_members(writer, &refit->outputs);
    write_object_end(writer);
}

static bool write_results(struct writer *writer, const struct refit *refit, const json_t *checks,
                          struct error *err)
{
    const json_t *item;
    if (!refit->plan.as_whole)
        write_equation(writer, refit);
    else if (!whole_write_outputs(writer, refit, err))
        return false;
    write_array(writer, "checks");
    MEMBER_EACH (item, checks)
        if (!write_check(writer, refit, item, err))
            return false;
    write_array_end(writer);
    return true;
}

/* Copied as text, since there may be millions of rows. */
static bool write_bulk(struct writer *writer, const struct refit *refit, struct error *err)
{
    const struct buffer *text = refit->plan.source_text;
    struct buffer rest = {0};
    struct bulk bulk;
    const bool found = bulk_find(text->data, text->size, false, &bulk, refit->arena, &rest, err);
    buffer_close(&rest);
    const struct bulk_rows *const members[] = {&bulk.variants, &bulk.genes, &bulk.pathways};
    for (size_t i = 0; found && i < COUNT_OF(members); i++)
        if (members[i]->at) /* which is just past the opening bracket */
            write_raw(writer, members[i]->name, members[i]->at - 1,
                      (size_t)(members[i]->end - members[i]->at) + 1);
    return found;
}

/* The source's words may name its horizon. */
static const char *outcome_of(const struct refit *refit)
{
    const struct refit_plan *plan = &refit->plan;
    const char *words = member_text(plan->source->document, "about.outcome");
    const double years = plan->source->outputs[plan->source->primary].horizon_years;
    const bool moved = plan->part != REFIT_CUTS && years && years != plan->outputs.horizon_years;
    return *words && !moved ? words : refit->data.outcome_name;
}

bool refit_write(struct refit *refit, struct buffer *out, struct error *err)
{
    const struct model *source = refit->plan.source;
    const bool new_equation = refit->plan.part != REFIT_CUTS;
    const struct place members = {refit_inherit(refit, err)};
    if (!members.json)
        return false;
    struct writer *writer = &(struct writer){out, .pretty = true};
    const char *kind = !new_equation || refit->plan.as_whole ? source->kind
                       : refit->plan.columns.time            ? "cox"
                                                             : "logistic";
    artefact_begin(writer, refit->training, kind, "refit", outcome_of(refit));
    write_report(writer, refit);
    artefact_end_about(writer, refit->training);
    for (struct place member = {0}; place_next(&members, &member);)
        if (!new_equation || strcmp(member.key, "checks") != 0)
            write_json(writer, member.key, member.json);
    const bool written =
        !new_equation || write_results(writer, refit, member_at(members.json, "checks"), err);
    json_decref(members.json);
    return written && write_bulk(writer, refit, err) && artefact_finish(writer, NULL, err);
}
