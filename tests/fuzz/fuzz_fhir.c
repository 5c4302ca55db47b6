/* The input is a FHIR Bundle, which is mapped to inputs and scored. */
#include "core/fhir/chart.h"
#include "tests/fuzz/fuzz.h"

static const int64_t start_of_2027_ms = 1798761600000;

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_json(data, size, max_size, seed);
}

static void score_chart(const struct chart *chart, const struct model *model)
{
    struct error err;
    struct patient patient;
    json_t *inputs = chart_inputs(chart, &err);
    REQUIRE(inputs && patient_open(&patient, model, chart->arena, &err) &&
            patient_read_inputs(&patient, inputs, chart->vocabulary, &err));
    chart_narrow(chart, &patient);
    for (size_t i = 0; i < model->input_count; i++)
        REQUIRE(patient.facts[i].state != FACT_UNKNOWN ||
                patient.facts[i].span.low <= patient.facts[i].span.high);
    require_sound_result(&patient);
    json_decref(inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct chart chart = {&arena, shipped_vocabulary()};
    struct error err = {0};
    struct view root;
    void *document = view_parse((const char *)data, size, &root, &err);
    if (document && chart_add(&chart, root, &err) &&
        chart_read(&chart, NULL, NULL, start_of_2027_ms, &err))
        score_chart(&chart, shipped_model(size % 4 ? "uspstf-2021" : "plcom2012"));
    else
        require_reason(&err);
    view_close(document);
    arena_close(&arena);
    return 0;
}
