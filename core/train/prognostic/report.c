/* What a prognostic artefact says of its training. */
#include "core/train/prognostic/prognostic.h"

static void write_settings(struct writer *writer, const struct prognostic_model *model)
{
    const struct screen_settings *screen = &model->plan.screen;
    write_object(writer, "settings");
    write_text(writer, "outcome", model->patients.outcome_name);
    write_bool(writer, "screened", !model->screen.fixed_count);
    if (!model->screen.fixed_count) {
        write_number(writer, "fdr", screen->fdr);
        write_integer(writer, "permutations", (int64_t)screen->permutations);
        write_numbers(writer, "groups", screen->group_months, COUNT_OF(screen->group_months));
        write_number(writer, "screen_p", screen->screen_p);
        write_number(writer, "select", screen->select_p);
        write_integer(writer, "max_genes", (int64_t)screen->max_genes);
    }
    write_bool(writer, "best_cuts", !model->plan.bands.count);
    outputs_write_settings(writer, &model->cox.outputs);
    write_object_end(writer);
}

static void write_screen(struct writer *writer, const struct prognostic_model *model)
{
    const struct signature *signature = &model->signature;
    write_object(writer, "screen");
    write_integer(writer, "probes", (int64_t)model->study.expression.columns);
    for (size_t contrast = 0; contrast < CONTRAST_COUNT; contrast++)
        if (signature->compared[contrast])
            write_integer(writer, contrast_names[contrast], (int64_t)signature->called[contrast]);
    write_integer(writer, "common_probes", (int64_t)signature->common_probes);
    write_integer(writer, "prognostic_genes", (int64_t)signature->prognostic_genes);
    write_integer(writer, "genes", (int64_t)signature->count);
    write_object_end(writer);
}

static void write_bands(struct writer *writer, const struct prognostic_model *model)
{
    const struct outputs *outputs = &model->cox.outputs;
    write_object(writer, "bands");
    performance_write(writer, &model->patients, &model->performance[BY_BAND]);
    write_bool(writer, "held_out", model->performance[BY_BAND].held_out);
    write_chi_square(writer, "log_rank", model->log_rank);
    write_array(writer, "groups");
    for (size_t band = 0; band < model->bands.count; band++) {
        const struct survival_curve *curve = &model->curves[band];
        write_object(writer, NULL);
        write_text(writer, "band", model->bands.names[band]);
        write_integer(writer, "patients", (int64_t)curve->rows);
        write_integer(writer, "events", (int64_t)curve->events);
        for (size_t i = 0; curve->rows && i < outputs->plan.year_count; i++)
            write_estimate(writer, outputs->names[1 + i],
                           survival_at(curve, outputs->plan.years[i]));
        write_object_end(writer);
    }
    write_array_end(writer);
    write_object_end(writer);
}

void prognostic_write_report(struct writer *writer, const struct prognostic_model *model)
{
    regression_write_counts(writer, &model->data);
    write_settings(writer, model);
    if (!model->screen.fixed_count)
        write_screen(writer, model);
    write_object(writer, "performance");
    performance_write(writer, &model->patients, &model->performance[BY_INDEX]);
    write_object_end(writer);
    if (model->patients.predictor_count) {
        write_object(writer, "without_genes");
        performance_write(writer, &model->patients, &model->performance[BY_CLINICAL]);
        write_object_end(writer);
    }
    if (model->bands.count)
        write_bands(writer, model);
    outputs_write_coefficients(writer, &model->cox.fit, model->data.design.names);
}
