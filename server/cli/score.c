#include "core/base/document.h"
#include "core/catalogue/catalogue.h"
#include "core/genotype_files/patient_file.h"
#include "core/lists/samples.h"
#include "core/model/explain.h"
#include "server/cli/commands.h"
#include "server/cli/model_source.h"
#include "server/cli/output.h"
#include "server/cli/score_genotypes.h"
#include "server/cli/score_input.h"
#include "server/cli/score_list.h"

#include <unistd.h>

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

/* What one run of the command works on. */
struct job {
    const struct model *model;
    struct mapping_options options;
    struct genotype_flags flags;
    struct genotype_source genotypes;
    json_t *vocabulary;
    struct arena arena;
};

static bool read_patient(struct job *job, json_t *request, struct patient *patient,
                         struct error *err)
{
    if (!job->flags.path)
        return patient_read_request(patient, request, job->vocabulary, err);
    return genotype_flags_apply(&job->flags, request, err) &&
           patient_read_with_file(patient, request, job->vocabulary, job->genotypes, err);
}

static bool score_request(struct job *job, const char *text, size_t size, struct error *err)
{
    json_t *request = document_parse(text, size, SIZE_MAX, err);
    struct patient patient;
    struct result result;
    const bool scored = request && patient_open(&patient, job->model, &job->arena, err) &&
                        read_patient(job, request, &patient, err) &&
                        score_patient(&patient, &result, err) &&
                        print_result(&patient, &result, err);
    json_decref(request);
    return scored;
}

static bool score_samples(struct job *job, const struct table_source *covariates,
                          struct mapping *mapping, struct error *err)
{
    const struct sample_files files = {job->genotypes, job->flags.options, ARENA_UNLIMITED,
                                       covariates};
    struct list_source *source = samples_open(&files, mapping, err);
    const bool scored = source && print_list(source, job->model, TABLE_CSV, err);
    samples_close(source);
    return scored;
}

/* With genotypes, `bytes` may be NULL. */
static bool score_table(struct job *job, const struct table_source *bytes, struct error *err)
{
    struct mapping *mapping =
        mapping_open(job->model, &job->options, job->vocabulary, &job->arena, err);
    if (!mapping)
        return false;
    if (job->flags.path || !bytes)
        return score_samples(job, bytes, mapping, err);
    struct list_file *file =
        list_file_open(*bytes, TABLE_DETECT, mapping, (struct list_limits){0}, err);
    const bool scored = file && print_list(&file->source, job->model, file->format, err);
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

static bool score_file(struct job *job, const char *path, struct error *err)
{
    struct operand_file file;
    bool scored = operand_file_open(&file, path, err);
    if (scored && operand_file_is_document(&file) && !is_meant_as_list(path, &job->options))
        scored = score_request(job, file.start.data, file.start.size, err);
    else if (scored && job->flags.json)
        scored = fail(err, ERR_INVALID, "", "with --json or --list, FILE must be a JSON request");
    else if (scored)
        scored = score_table(job, &file.source, err);
    operand_file_close(&file);
    return scored;
}

static bool score_operand(struct job *job, const char *path, struct error *err)
{
    if (job->flags.path && !job->model->genetics)
        return fail(err, ERR_INVALID, "", "%s takes no genotypes", job->model->name);
    if (job->flags.path &&
        !operand_seekable(job->flags.path, &job->genotypes.path, &job->genotypes.file, err))
        return false;
    if (path)
        return score_file(job, path, err);
    return job->flags.json ? score_request(job, "{}", 2, err) : score_table(job, NULL, err);
}

bool command_score(int argc, char **argv, struct error *err)
{
    struct job job = {.genotypes.file = -1, .arena.budget = ARENA_UNLIMITED};
    struct mapping_flags flags;
    const struct usage usage = {
        "oncorisk score",
        "MODEL [FILE]",
        1,
        2,
        "Scores FILE to standard output, offline and with no audit entry. FILE is a list as CSV "
        "or\n"
        "NDJSON, gzipped or not, or one JSON request; - is standard input. MODEL is a shipped\n"
        "model's name or an artefact's path. With --genotypes, each sample gets a row, and FILE\n"
        "is needed only for the model's other inputs.",
        {mapping_flags_declare(&flags), genotype_flags_declare(&job.flags)}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    genotype_flags_check(&job.flags, usage.command);
    if (!operands.items[1] && !job.flags.path)
        usage_exit(usage.command, "needs MODEL FILE, or MODEL --genotypes FILE");
    job.options = mapping_flags_options(&flags);
    struct model *model = model_from_operand(operands.items[0], err);
    const bool scored = (job.model = model) && (job.vocabulary = vocabulary_open(err)) &&
                        score_operand(&job, operands.items[1], err);
    if (job.genotypes.file >= 0)
        close(job.genotypes.file);
    json_decref(job.vocabulary);
    arena_close(&job.arena);
    model_close(model);
    return scored;
}
