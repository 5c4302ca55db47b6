#include "core/base/document.h"
#include "core/catalogue/catalogue.h"
#include "core/lists/list_file.h"
#include "core/model/explain.h"
#include "server/cli/commands.h"
#include "server/cli/model_source.h"
#include "server/cli/output.h"
#include "server/cli/score_input.h"
#include "server/cli/score_list.h"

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

static bool score_request(const struct model *model, const struct buffer *text,
                          const json_t *vocabulary, struct arena *arena, struct error *err)
{
    json_t *request = document_parse(text->data, text->size, SIZE_MAX, err);
    struct patient patient;
    struct result result;
    const bool scored = request && patient_open(&patient, model, arena, err) &&
                        patient_read_request(&patient, request, vocabulary, err) &&
                        score_patient(&patient, &result, err) &&
                        print_result(&patient, &result, err);
    json_decref(request);
    return scored;
}

static bool score_table(const struct model *model, struct table_source bytes,
                        const struct mapping_options *options, const json_t *vocabulary,
                        struct arena *arena, struct error *err)
{
    struct mapping *mapping = mapping_open(model, options, vocabulary, arena, err);
    struct list_file *file =
        mapping ? list_file_open(bytes, TABLE_DETECT, mapping, (struct list_limits){0}, err) : NULL;
    const bool scored = file && print_list(&file->source, model, file->format, err);
    list_file_close(file);
    return scored;
}

/* NDJSON of one line is a list only if its name or the options say so. */
static bool is_meant_as_list(const char *path, const struct mapping_options *options)
{
    const char *extension = strrchr(path, '.');
    return options->columns.count || options->values.count || options->constants.count ||
           options->missing.count ||
           (extension && (strcmp(extension, ".ndjson") == 0 || strcmp(extension, ".jsonl") == 0));
}

static bool score_file(const struct model *model, const char *path,
                       const struct mapping_options *options, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct operand_file file;
    json_t *vocabulary = NULL;
    const bool scored = operand_file_open(&file, path, err) &&
                        (vocabulary = vocabulary_open(err)) &&
                        (operand_file_is_document(&file) && !is_meant_as_list(path, options)
                             ? score_request(model, &file.start, vocabulary, &arena, err)
                             : score_table(model, file.source, options, vocabulary, &arena, err));
    json_decref(vocabulary);
    operand_file_close(&file);
    arena_close(&arena);
    return scored;
}

bool command_score(int argc, char **argv, struct error *err)
{
    struct mapping_flags flags;
    const struct usage usage = {
        "oncorisk score",
        "MODEL FILE",
        2,
        2,
        "Scores FILE to standard output, offline and with no audit entry. FILE is a list as CSV "
        "or\n"
        "NDJSON, gzipped or not, or one JSON request; - is standard input. MODEL is a shipped\n"
        "model's name or an artefact's path. The options are for lists.",
        {mapping_flags_declare(&flags)}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    const struct mapping_options options = mapping_flags_options(&flags);
    struct model *model = model_from_operand(operands.items[0], err);
    const bool scored = model && score_file(model, operands.items[1], &options, err);
    model_close(model);
    return scored;
}
