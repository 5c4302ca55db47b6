#include "core/train/regression.h"

void regression_write_counts(struct writer *writer, const struct dataset *data)
{
    write_integer(writer, "rows", (int64_t)data->rows);
    write_integer(writer, "events", (int64_t)data->event_count);
    write_integer(writer, "rows_left_out", (int64_t)(data->rows_read - data->rows));
}

static void write_settings(struct writer *writer, const struct regression *regression)
{
    const struct dataset *candidates = regression->candidates;
    write_object(writer, "settings");
    write_text(writer, "outcome", candidates->outcome_name);
    write_array(writer, "predictors");
    for (size_t i = 0; i < candidates->predictor_count; i++)
        write_text(writer, NULL, candidates->predictors[i].name);
    write_array_end(writer);
    if (regression->selection_p)
        write_number(writer, "select", regression->plan->select_above);
    outputs_write_settings(writer, &regression->outputs);
    write_object_end(writer);
}

static void write_selection(struct writer *writer, const struct regression *regression)
{
    write_object(writer, "selection");
    for (size_t i = 0; i < regression->candidates->predictor_count; i++) {
        write_object(writer, regression->candidates->predictors[i].name);
        write_bool(writer, "kept", regression->kept[i]);
        write_number(writer, "p", regression->selection_p[i]);
        write_object_end(writer);
    }
    write_object_end(writer);
}

static void write_report(struct writer *writer, const struct regression *regression)
{
    regression_write_counts(writer, &regression->data);
    write_settings(writer, regression);
    write_object(writer, "performance");
    performance_write(writer, &regression->data, &regression->performance);
    write_object_end(writer);
    if (regression->selection_p)
        write_selection(writer, regression);
    write_number(writer, "log_likelihood", regression->fit.log_likelihood);
    outputs_write_coefficients(writer, &regression->fit, regression->data.design.names);
}

static void write_check(struct writer *writer, const struct regression *regression,
                        const struct spread *spreads, size_t probe)
{
    const struct dataset *data = &regression->data;
    const struct fit *fit = &regression->fit;
    double values[DATASET_MAX_TERMS], expected[COUNT_OF(regression->outputs.names)];
    write_object(writer, NULL);
    write_object(writer, "inputs");
    for (size_t i = 0; i < data->predictor_count; i++) {
        /* Out of step with each other after the first, so that two swapped weights would show. */
        values[i] = predictor_probe(&data->predictors[i], &spreads[i], probe ? probe + i : 0);
        predictor_write_value(writer, &data->predictors[i], values[i]);
    }
    write_object_end(writer);
    double linear = fit->family == FIT_COX ? 0 : fit->coefficients[0];
    for (size_t j = 0; j < fit->columns; j++)
        linear += fit->coefficients[fit_index(fit, 0, j)] *
                  dataset_term_value(&data->terms[j], values[data->predictor_of[j]]);
    outputs_evaluate(&regression->outputs, linear, expected);
    artefact_write_expected(writer, regression->outputs.names, expected, regression->outputs.count);
    write_object_end(writer);
}

static void write_checks(struct writer *writer, const struct regression *regression,
                         const struct spread *spreads)
{
    size_t most = 0;
    for (size_t i = 0; i < regression->data.predictor_count; i++) {
        const size_t probes = predictor_probes(&regression->data.predictors[i], &spreads[i]);
        most = probes > most ? probes : most;
    }
    write_array(writer, "checks");
    for (size_t probe = 0; probe <= most; probe++)
        write_check(writer, regression, spreads, probe);
    write_array_end(writer);
}

bool regression_write(const struct training *training, const struct regression *regression,
                      const char *patch, struct buffer *out, struct error *err)
{
    const struct dataset *data = &regression->data;
    struct writer *writer = &(struct writer){out, .pretty = true};
    struct spread spreads[DATASET_MAX_TERMS];
    artefact_begin(writer, training, regression->fit.family == FIT_COX ? "cox" : "logistic",
                   regression->plan->method, data->outcome_name);
    write_report(writer, regression);
    artefact_end_about(writer, training);
    artefact_write_inputs(writer, data->predictors, data->predictor_count, data->rows, spreads);
    outputs_write_equation(writer, &regression->outputs, data);
    write_object(writer, "outputs");
    outputs_write_members(writer, &regression->outputs);
    write_object_end(writer);
    artefact_write_bands(writer, &regression->plan->bands, "probability");
    write_checks(writer, regression, spreads);
    return artefact_finish(writer, patch, err);
}
