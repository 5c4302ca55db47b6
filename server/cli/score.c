#include "core/base/document.h"
#include "core/catalogue/catalogue.h"
#include "core/model/explain.h"
#include "server/cli/commands.h"
#include "server/cli/model_source.h"
#include "server/cli/output.h"
#include "server/program/files.h"
#include "server/program/options.h"

/* Prints every reason but the last, which it leaves in err. */
static bool report_refusal(const struct patient *patient, const struct result *result,
                           struct error *err)
{
    result_error(patient, result, err);
    for (const struct problem *problem = patient->problems; problem && problem->next;
         problem = problem->next) {
        print_error(&problem->error);
        *err = problem->next->error;
    }
    return false;
}

static bool print_result(const struct patient *patient, const struct result *result,
                         struct error *err)
{
    if (!result->values)
        return report_refusal(patient, result, err);
    struct buffer text = {0};
    struct writer writer = {&text, .pretty = true};
    write_object(&writer, NULL);
    write_optional_text(&writer, "subject", patient->subject);
    write_text(&writer, "model", patient->model->name);
    result_write(&writer, patient, result);
    write_object_end(&writer);
    const bool printed = print_document(&text, NULL, err);
    buffer_close(&text);
    return printed;
}

static bool score_request(const struct model *model, const char *path, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct buffer text = {0};
    json_t *request = NULL, *vocabulary = vocabulary_open(err);
    struct patient patient;
    struct result result;
    const bool scored = vocabulary && file_read(path, &text, err) &&
                        (request = document_parse(text.data, text.size, SIZE_MAX, err)) &&
                        patient_open(&patient, model, &arena, err) &&
                        patient_read_request(&patient, request, vocabulary, err) &&
                        score_patient(&patient, &result, err) &&
                        print_result(&patient, &result, err);
    json_decref(request);
    json_decref(vocabulary);
    buffer_close(&text);
    arena_close(&arena);
    return scored;
}

bool command_score(int argc, char **argv, struct error *err)
{
    const struct usage usage = {
        "oncorisk score", "MODEL FILE", 2, 2,
        "Scores the JSON request in FILE (- for standard input), offline and with no audit entry.\n"
        "MODEL is a shipped model's name or an artefact's path."};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    struct model *model = model_from_operand(operands.items[0], err);
    const bool scored = model && score_request(model, operands.items[1], err);
    model_close(model);
    return scored;
}
