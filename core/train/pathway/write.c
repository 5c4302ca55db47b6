/* The served pathway model as an artefact. */
#include "core/genetics/genetics.h"
#include "core/train/artefact.h"
#include "core/train/pathway/structure.h"

enum { CHECKS = 3 };

struct writing {
    struct writer writer;
    const struct pathway_model *model;
    const struct learnt_rung *served;
    struct genetics_draft draft;
    struct predictor inputs[CLINICAL_COUNT];
    struct spread spreads[CLINICAL_COUNT];
};

static bool gather_inputs(struct writing *writing, struct arena *arena, struct error *err)
{
    const struct pathway_study *study = &writing->model->study;
    const struct subjects *subjects = &study->training.subjects;
    for (size_t j = 0; j < CLINICAL_COUNT; j++) {
        writing->inputs[j] = study->inputs[j].predictor;
        if (!ARENA_NEW(arena, writing->inputs[j].values, subjects->count, err))
            return false;
        for (size_t i = 0; i < subjects->count; i++)
            writing->inputs[j].values[i] = subjects->items[i].clinical[j];
    }
    return true;
}

/* Of the intercept if `term` is 0, and otherwise of that clinical column, counting from 1. */
static void weights_of(const struct writing *writing, size_t term, double weights[SUBTYPE_COUNT])
{
    const struct fit *fit = &writing->served->fits[FORM_MULTINOMIAL];
    for (size_t k = 0; k < SUBTYPE_COUNT; k++)
        weights[k] = fit->coefficients[fit_index(fit, k, term) - 1];
}

static void write_equation(struct writing *writing)
{
    struct writer *writer = &writing->writer;
    double weights[SUBTYPE_COUNT];
    write_array(writer, "classes");
    for (size_t k = 0; k < SUBTYPE_COUNT; k++)
        write_text(writer, NULL, disease_names[1 + k]);
    write_array_end(writer);
    write_text(writer, "reference", disease_names[NO_CANCER]);
    write_numbers(writer, "combination", writing->served->combination, SUBTYPE_COUNT);
    weights_of(writing, 0, weights);
    write_numbers(writer, "intercept", weights, SUBTYPE_COUNT);
    write_array(writer, "terms");
    for (size_t j = 0; j < CLINICAL_COUNT; j++) {
        weights_of(writing, 1 + j, weights);
        write_object(writer, NULL);
        write_text(writer, "name", clinical_names[j]);
        write_text(writer, "value", j == CLINICAL_SEX ? "sex == 'female'" : clinical_names[j]);
        write_numbers(writer, "weight", weights, SUBTYPE_COUNT);
        write_object_end(writer);
    }
    write_array_end(writer);
}

static void write_covariance(struct writing *writing)
{
    const size_t size = writing->served->fits[FORM_MULTINOMIAL].size;
    write_array(&writing->writer, "covariance");
    for (size_t i = 0; i < size; i++)
        write_numbers(&writing->writer, NULL, writing->model->covariance + i * size, i + 1);
    write_array_end(&writing->writer);
}

static void write_outputs(struct writer *writer)
{
    static const char *const words[SUBTYPE_COUNT][2] = {
        {"probability.adenocarcinoma", "lung adenocarcinoma"},
        {"probability.squamous", "squamous lung cancer"},
        {"probability.other", "another lung cancer"},
    };
    write_object(writer, "outputs");
    artefact_begin_output(
        writer, pathway_output_names[SUBTYPE_COUNT], "index", NULL,
        "A weighted sum of the three chances: higher means more like a case. Not a probability.");
    write_bool(writer, "primary", true);
    write_object_end(writer);
    for (size_t k = 0; k < SUBTYPE_COUNT; k++) {
        artefact_begin_output(
            writer, pathway_output_names[k], "case_control_score", words[k][0],
            "The chance of %s in the training cohort's mix of cases and controls. "
            "Not a population's risk.",
            words[k][1]);
        write_object_end(writer);
    }
    write_object_end(writer);
}

/* Writes a made-up patient's inputs, and gives the clinical part of the log odds and pack-years. */
static double write_patient(struct writing *writing, size_t probe, double log_odds[SUBTYPE_COUNT])
{
    double values[CLINICAL_COUNT], weights[SUBTYPE_COUNT];
    weights_of(writing, 0, log_odds);
    for (size_t j = 0; j < CLINICAL_COUNT; j++) {
        values[j] = predictor_probe(&writing->inputs[j], &writing->spreads[j], probe);
        predictor_write_value(&writing->writer, &writing->inputs[j], values[j]);
        weights_of(writing, 1 + j, weights);
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            log_odds[k] += weights[k] * clinical_term(&writing->model->study, j, values[j]);
    }
    return values[CLINICAL_PACK_YEARS];
}

static void write_example(struct writing *writing)
{
    struct writer *writer = &writing->writer;
    double log_odds[SUBTYPE_COUNT];
    write_object(writer, "example");
    write_patient(writing, 0, log_odds);
    write_object(writer, "genotypes");
    for (size_t i = 0; i < writing->draft.variant_count; i++) {
        const struct variant *variant = &writing->draft.variants[i];
        char label[VARIANT_ID_BYTES];
        variant_label(variant, label);
        genotype_write(writer, label, variant, round(2 * variant->frequency));
    }
    write_object_end(writer);
    write_object_end(writer);
}

static void write_check(struct writing *writing, size_t probe)
{
    struct writer *writer = &writing->writer;
    double copies[3], expected[PATHWAY_OUTPUTS];
    const struct matrix subtypes = {expected, 1, SUBTYPE_COUNT};
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        copies[i] = (double)((probe + i) % 3);
    write_object(writer, NULL);
    write_object(writer, "inputs");
    const double pack_years = write_patient(writing, probe, expected);
    write_object_end(writer);
    write_numbers(writer, "copies", copies, COUNT_OF(copies));
    structure_add_log_odds(&writing->draft, copies, pack_years, expected);
    subtype_probabilities(&subtypes);
    subtype_score(&subtypes, writing->served->combination, &expected[SUBTYPE_COUNT]);
    artefact_write_expected(writer, pathway_output_names, expected, PATHWAY_OUTPUTS);
    write_object_end(writer);
}

static void write_whole(struct writing *writing)
{
    const struct pathway_model *model = writing->model;
    struct writer *writer = &writing->writer;
    artefact_begin(writer, model->settings.training, "multinomial", "pathway",
                   "Lung adenocarcinoma, squamous carcinoma or another lung cancer, against none.");
    pathway_write_report(writer, model);
    artefact_end_about(writer, model->settings.training);
    artefact_write_inputs(writer, writing->inputs, CLINICAL_COUNT,
                          model->study.training.subjects.count, writing->spreads);
    write_equation(writing);
    write_outputs(writer);
    if (writing->draft.variant_count <= GENETICS_FEW_VARIANTS)
        write_example(writing);
    write_array(writer, "checks");
    for (size_t probe = 0; probe < CHECKS; probe++)
        write_check(writing, probe);
    write_array_end(writer);
    write_covariance(writing);
    genetics_write(writer, &writing->draft);
}

bool pathway_write(const struct pathway_model *model, struct buffer *out, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct writing writing = {{out, .pretty = true}, model, pathway_served(model)};
    const bool drafted =
        structure_draft(model, &arena, &writing.draft, err) && gather_inputs(&writing, &arena, err);
    if (drafted)
        write_whole(&writing);
    arena_close(&arena);
    return drafted && artefact_finish(&writing.writer, NULL, err);
}
