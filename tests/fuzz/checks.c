/* What must hold of any model and any result, so that fuzzing finds wrong answers as well as
 * crashes. */
#include "core/catalogue/catalogue.h"
#include "core/model/card.h"
#include "core/model/explain.h"
#include "core/model/record.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { INPUTS_FORGOTTEN = 3, POINTS_TRIED = 6 };

const struct model *shipped_model(const char *name)
{
    static struct model *opened[8];
    struct model **model = opened;
    while (*model && strcmp((*model)->name, name) != 0)
        model++;
    const struct embedded_file *file = catalogue_find(name);
    REQUIRE(*model || (*model = model_open(file->data, file->size, &(struct error){0})));
    return *model;
}

const json_t *shipped_vocabulary(void)
{
    static json_t *vocabulary;
    REQUIRE(vocabulary || (vocabulary = vocabulary_open(&(struct error){0})));
    return vocabulary;
}

int file_holding(const void *bytes, size_t size)
{
    const int file = memfd_create("input", 0);
    REQUIRE(pwrite(file, bytes, size, 0) == (ssize_t)size);
    return file;
}

void require_reason(const struct error *err)
{
    REQUIRE(err->code && err->code != ERR_NO_MEMORY && err->code != ERR_STORAGE && err->detail[0]);
}

static void require_json(struct buffer *text)
{
    json_t *json = json_loadb(text->data, text->size, JSON_DECODE_INT_AS_REAL, NULL);
    REQUIRE(json);
    json_decref(json);
    buffer_close(text);
}

static void require_same_record(const struct patient *patient, const struct result *result)
{
    struct buffer bytes = {0};
    struct record record;
    struct error err;
    record_pack(&bytes, patient, result);
    REQUIRE(record_unpack(&record, patient->model, bytes.data, bytes.size, patient->arena, &err));
    REQUIRE(record.result.status == result->status && record.result.band == result->band);
    for (size_t i = 0; result->outputs && i < patient->model->output_count; i++)
        REQUIRE(record.result.outputs[i] == result->outputs[i]);
    buffer_close(&bytes);
}

struct result require_sound_result(struct patient *patient)
{
    struct result result;
    REQUIRE(score_patient(patient, &result, &(struct error){0}));
    for (size_t i = 0; i < patient->model->output_count; i++) {
        REQUIRE(!result.outputs || isfinite(result.outputs[i]));
        REQUIRE(!result.bounds || result.bounds[i].low <= result.bounds[i].high);
    }
    struct buffer text = {0};
    struct writer writer = {&text};
    write_object(&writer, NULL);
    result_write(&writer, patient, &result);
    write_object_end(&writer);
    require_json(&text);
    require_same_record(patient, &result);
    return result;
}

/* The model's example, with `input` set to `value`, or unknown if that is NaN. */
static struct result vary_example(const struct model *model, const struct input *input,
                                  double value, struct arena *arena)
{
    struct patient patient;
    struct error err;
    REQUIRE(patient_open(&patient, model, arena, &err) &&
            patient_read_inputs(&patient, model_example(model), NULL, &err));
    if (input && isnan(value))
        patient_set_unknown(&patient, input);
    else if (input)
        patient_set(&patient, input, value);
    return require_sound_result(&patient);
}

/* By given(), a model may choose another formula for what is unknown. */
static bool same_formula(const struct graph *graph, const double *values, const double *others)
{
    for (size_t i = 0; i < graph->count; i++)
        if (graph->nodes[i].op == OP_GIVEN && values[i] != others[i])
            return false;
    return true;
}

static void require_bounds_hold(const struct model *model, const struct input *input,
                                struct arena *arena)
{
    const struct result unknown = vary_example(model, input, NAN, arena);
    for (int point = 0; unknown.bounds && point < POINTS_TRIED; point++) {
        const double share = (double)point / (POINTS_TRIED - 1);
        const double value = input->min * (1 - share) + input->max * share;
        if (!isfinite(value) || value < input->min || value > input->max)
            continue;
        const struct result known =
            vary_example(model, input, input->type == INPUT_NUMBER ? value : round(value), arena);
        if (known.status != STATUS_SCORED ||
            !same_formula(&model->graph, known.values, unknown.values))
            continue;
        for (size_t i = 0; i < model->output_count; i++) {
            const double output = known.outputs[i], rounding = 1e-9 * (1 + fabs(output));
            REQUIRE(!(unknown.bounds[i].low > output + rounding));
            REQUIRE(!(unknown.bounds[i].high < output - rounding));
        }
    }
}

void try_artefact(const char *text, size_t size)
{
    struct error err = {0};
    struct model *model = model_open(text, size, &err);
    if (!model) {
        require_reason(&err);
        return;
    }
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct buffer card = {0};
    struct writer writer = {&card};
    write_object(&writer, NULL);
    REQUIRE(card_write(&writer, model, &arena, &err));
    write_object_end(&writer);
    require_json(&card);
    vary_example(model, NULL, 0, &arena);
    for (size_t i = 0; i < model->input_count && i < INPUTS_FORGOTTEN; i++) {
        const struct input *input = &model->inputs[(size + i) % model->input_count];
        if (!input->optional)
            require_bounds_hold(model, input, &arena);
    }
    arena_close(&arena);
    model_close(model);
}
