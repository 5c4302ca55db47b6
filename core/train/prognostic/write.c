/* A prognostic model as an artefact. Its inputs are the genes as measured, and each gene's term
 * holds ComBat's line for every batch: the reference that adjusts one new patient alone. */
#include "core/train/prognostic/merge.h"
#include "core/train/prognostic/prognostic.h"

#include "core/model/lexer.h"

#include <math.h>

enum { MAX_INPUTS = SCREEN_MAX_GENES + NAMED_FACTS, FEWEST_CHECKS = 3 };

struct writing {
    struct writer writer;
    const struct prognostic_model *model;
    struct arena arena;
    json_t *declarations;
    size_t rows; /* of each input's values */
    /* One for each term, and then the batch if there are several. */
    struct predictor inputs[MAX_INPUTS];
    struct spread spreads[MAX_INPUTS];
    size_t input_count;
    struct predictor *batch, *stage; /* or NULL */
    size_t first_batch;
    struct dataset_term terms[MAX_INPUTS];
    struct buffer gene_score;
};

/* With no value yet in any row. */
static struct predictor *add_input(struct writing *writing, struct predictor predictor,
                                   struct error *err)
{
    if (!ARENA_NEW(&writing->arena, predictor.values, writing->rows, err))
        return NULL;
    for (size_t i = 0; i < writing->rows; i++)
        predictor.values[i] = NAN;
    writing->inputs[writing->input_count] = predictor;
    return &writing->inputs[writing->input_count++];
}

static bool add_measured(struct writing *writing, struct predictor predictor,
                         const double *by_sample, struct error *err)
{
    const struct predictor *input = add_input(writing, predictor, err);
    for (size_t i = 0; input && i < writing->model->patients.rows; i++)
        input->values[i] = by_sample[writing->model->screen.sample_of[i]];
    return input;
}

static bool add_gene(const struct training *training, struct writing *writing, size_t j,
                     struct error *err)
{
    const struct prognostic_study *study = &writing->model->study;
    const size_t probe = writing->model->signature.probes[j];
    struct predictor gene = writing->model->data.predictors[j];
    json_t *declaration = json_pack("{ss ss si si}", "type", "number", "unit", "log2 expression",
                                    "min", -LOG2_LIMIT, "max", LOG2_LIMIT);
    json_t *known = json_object_get(training->vocabulary, gene.name);
    if (json_array_append_new(writing->declarations, declaration) != 0 ||
        (json_equal(json_object_get(known, "unit"), json_object_get(declaration, "unit")) &&
         json_object_update(declaration, known) != 0) ||
        (study->genes != study->probes &&
         json_object_set_new(declaration, "description",
                             json_sprintf("As probe %s measures it.", study->probes[probe])) != 0))
        return fail_memory(err);
    gene.standard = declaration;
    return add_measured(writing, gene, matrix_column(&study->expression, probe), err);
}

/* Any stage is covered that shares its code with a patient's. */
static bool add_stage(struct writing *writing, const double *codes, struct error *err)
{
    const struct clinical_input *stage = &writing->model->study.stage;
    writing->stage = add_input(writing, stage->predictor, err);
    for (size_t level = 0; writing->stage && stage->input.values[level]; level++)
        for (size_t i = 0; i < writing->model->patients.rows; i++)
            if (codes[i] == prognostic_stage_code(&stage->input, (double)level))
                writing->stage->values[level] = (double)level;
    return writing->stage;
}

/* A batch is known if it had tumours, with or without an outcome. */
static bool add_batch(struct writing *writing, struct error *err)
{
    const struct prognostic_study *study = &writing->model->study;
    writing->first_batch = study->batches.of_sample[writing->model->screen.sample_of[0]];
    if (study->batches.count == 1 || !writing->model->signature.count)
        return true;
    writing->batch = add_input(
        writing,
        (struct predictor){fact_names[FACT_BATCH], INPUT_CATEGORY, .levels = study->batches.names},
        err);
    for (size_t sample = 0; writing->batch && sample < study->expression.rows; sample++)
        if (study->facts[FACT_TISSUE][sample] == TISSUE_TUMOUR)
            writing->batch->values[study->batches.of_sample[sample]] =
                study->facts[FACT_BATCH][sample];
    return writing->batch;
}

static void spell_line(struct buffer *out, struct combat_line line, const char *gene)
{
    buffer_number(out, line.scale);
    buffer_print(out, " * %s %c ", gene, line.offset < 0 ? '-' : '+');
    buffer_number(out, fabs(line.offset));
}

static const char *spell_adjusted(struct writing *writing, size_t j, struct error *err)
{
    const struct prognostic_model *model = writing->model;
    const char *gene = model->data.terms[j].expression;
    if (!writing->batch)
        return gene;
    struct buffer text = {0};
    size_t open = 0;
    for (size_t batch = 0; batch < model->study.batches.count; batch++) {
        if (batch == writing->first_batch || isnan(writing->batch->values[batch]))
            continue;
        buffer_text(&text, "if(");
        spell_comparison(&text, "batch", "==", model->study.batches.names[batch]);
        buffer_text(&text, ", ");
        spell_line(&text, combat_line(&model->signature.combat, model->signature.probes[j], batch),
                   gene);
        buffer_text(&text, ", ");
        open++;
    }
    spell_line(
        &text,
        combat_line(&model->signature.combat, model->signature.probes[j], writing->first_batch),
        gene);
    for (; open > 0; open--)
        buffer_byte(&text, ')');
    const char *spelled =
        buffer_check(&text, err) ? arena_copy(&writing->arena, text.data, text.size, err) : NULL;
    buffer_close(&text);
    return spelled;
}

static bool gather(const struct training *training, struct writing *writing, struct error *err)
{
    const struct prognostic_model *model = writing->model;
    const struct prognostic_study *study = &model->study;
    const struct dataset *data = &model->data;
    for (size_t j = 0; j < model->signature.count; j++)
        if (!add_gene(training, writing, j, err))
            return false;
    if ((study->facts[FACT_AGE] &&
         !add_measured(writing, study->age.predictor, study->facts[FACT_AGE], err)) ||
        (study->facts[FACT_STAGE] &&
         !add_stage(writing, data->design.values[data->design.columns - 1], err)) ||
        !add_batch(writing, err))
        return false;
    memcpy(writing->terms, data->terms, data->design.columns * sizeof *data->terms);
    if (writing->stage)
        writing->terms[data->design.columns - 1].expression = prognostic_stage_expression;
    for (size_t j = 0; j < model->signature.count; j++) {
        if (!(writing->terms[j].expression = spell_adjusted(writing, j, err)))
            return false;
        buffer_text(&writing->gene_score, j ? " + " : "");
        buffer_number(&writing->gene_score, model->cox.fit.coefficients[j]);
        buffer_print(&writing->gene_score, " * %s", writing->terms[j].expression);
    }
    return buffer_check(&writing->gene_score, err);
}

static void write_outputs(struct writing *writing)
{
    const struct outputs *outputs = &writing->model->cox.outputs;
    struct writer *writer = &writing->writer;
    struct buffer index = {0};
    buffer_text(&index, outputs->shift > 0 ? "linear - " : "linear + ");
    buffer_number(&index, fabs(outputs->shift));
    write_object(writer, "outputs");
    outputs_write_members(writer, outputs);
    artefact_begin_output(writer, "index", "index", buffer_string(&index),
                          "A prognostic index: higher means an earlier event. Not a probability.");
    write_object_end(writer);
    if (writing->gene_score.size) {
        artefact_begin_output(writer, "gene_score", "index", buffer_string(&writing->gene_score),
                              "The genes' part of the index.");
        write_object_end(writer);
    }
    write_object_end(writer);
    buffer_close(&index);
}

static void write_check(struct writing *writing, size_t probe)
{
    const struct prognostic_model *model = writing->model;
    const struct outputs *outputs = &model->cox.outputs;
    struct writer *writer = &writing->writer;
    const char *names[COUNT_OF(outputs->names) + 2];
    double values[MAX_INPUTS] = {0}, expected[COUNT_OF(names)], index = 0, gene_score = 0;
    write_object(writer, NULL);
    write_object(writer, "inputs");
    for (size_t i = 0; i < writing->input_count; i++) {
        const struct predictor *input = &writing->inputs[i];
        values[i] = predictor_probe(input, &writing->spreads[i],
                                    probe && !input->levels ? probe + i : probe);
        predictor_write_value(writer, input, values[i]);
    }
    write_object_end(writer);
    const size_t batch =
        writing->batch ? (size_t)values[writing->input_count - 1] : writing->first_batch;
    for (size_t j = 0; j < model->cox.fit.columns; j++) {
        if (j < model->signature.count)
            values[j] = combat_adjust(
                combat_line(&model->signature.combat, model->signature.probes[j], batch),
                values[j]);
        else if (&writing->inputs[j] == writing->stage)
            values[j] = prognostic_stage_code(&model->study.stage.input, values[j]);
        index += model->cox.fit.coefficients[j] * values[j];
        gene_score = j < model->signature.count ? index : gene_score;
    }
    outputs_evaluate(outputs, index, expected);
    memcpy(names, outputs->names, sizeof outputs->names);
    names[outputs->count] = "index";
    expected[outputs->count] = index;
    names[outputs->count + 1] = "gene_score";
    expected[outputs->count + 1] = gene_score;
    artefact_write_expected(writer, names, expected,
                            outputs->count + 1 + (model->signature.count > 0));
    write_object_end(writer);
}

static void write_whole(const struct training *training, struct writing *writing)
{
    const struct prognostic_model *model = writing->model;
    struct writer *writer = &writing->writer;
    struct dataset spelled = model->data;
    spelled.terms = writing->terms;
    artefact_begin(writer, training, "cox", "prognostic", model->patients.outcome_name);
    prognostic_write_report(writer, model);
    artefact_end_about(writer, training);
    artefact_write_inputs(writer, writing->inputs, writing->input_count, writing->rows,
                          writing->spreads);
    outputs_write_equation(writer, &model->cox.outputs, &spelled);
    write_outputs(writing);
    artefact_write_bands(writer, &model->bands, "index");
    write_array(writer, "assumes");
    if (model->signature.count)
        write_text(writer, NULL,
                   writing->batch
                       ? "The tumour was measured and normalised as the training samples of its "
                         "batch were."
                       : "The tumour was measured and normalised as the training samples were.");
    write_array_end(writer);
    size_t checks = FEWEST_CHECKS;
    for (size_t i = 0; i < writing->input_count; i++) {
        const size_t probes = predictor_probes(&writing->inputs[i], &writing->spreads[i]);
        checks = probes > checks ? probes : checks;
    }
    write_array(writer, "checks");
    for (size_t probe = 0; probe < checks; probe++)
        write_check(writing, probe);
    write_array_end(writer);
}

bool prognostic_write(const struct training *training, const struct prognostic_model *model,
                      struct buffer *out, struct error *err)
{
    /* A category's rows list the levels that the model covers, so there must be room for all. */
    struct writing writing = {{out, .pretty = true},
                              model,
                              {.budget = ARENA_UNLIMITED},
                              json_array(),
                              model->patients.rows + PREDICTOR_MAX_LEVELS};
    const bool gathered = gather(training, &writing, err);
    if (gathered)
        write_whole(training, &writing);
    json_decref(writing.declarations);
    buffer_close(&writing.gene_score);
    arena_close(&writing.arena);
    return gathered && artefact_finish(&writing.writer, NULL, err);
}
