#include "core/base/document.h"
#include "core/base/parallel.h"
#include "core/catalogue/catalogue.h"
#include "core/evaluation/evaluation.h"
#include "core/report/validation.h"
#include "server/cli/commands.h"
#include "server/cli/model_source.h"
#include "server/cli/output.h"
#include "server/cli/score_input.h"
#include "server/cli/score_list.h"
#include "server/cli/table.h"

#include <math.h>

struct evaluate {
    struct study study;
    struct cohort_file file;
    const char *path, *model, *report;
    bool json;
    struct model *models[2];
};

static bool open_rival(void *context, const char *name, struct score_source *found,
                       struct error *err)
{
    struct evaluate *evaluate = context;
    return (found->model = evaluate->models[1] = model_from_operand(name, err));
}

static bool print_tables(const struct buffer *text, struct error *err)
{
    json_t *evaluation = document_parse(text->data, text->size, SIZE_MAX, err);
    struct summary summary = {evaluation};
    const bool printed =
        evaluation && validation_summarise(&summary, err) && report_print(&summary, err);
    summary_close(&summary);
    json_decref(evaluation);
    return printed;
}

static bool save_report(const struct buffer *text, const char *path, struct error *err)
{
    struct buffer page = {0};
    const bool saved = validation_write_page(text, &page, err) && print_document(&page, path, err);
    buffer_close(&page);
    return saved;
}

static bool show(const struct evaluate *evaluate, struct buffer *text, struct error *err)
{
    if (evaluate->report && !save_report(text, evaluate->report, err))
        return false;
    if (evaluate->report && strcmp(evaluate->report, "-") == 0)
        return true;
    return evaluate->json ? print_document(text, NULL, err) : print_tables(text, err);
}

static bool check_report(const struct evaluate *evaluate, struct error *err)
{
    const char *const inputs[] = {evaluate->path, evaluate->model, evaluate->study.against.column};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (!output_spares("--report", evaluate->report, inputs[i], err))
            return false;
    return true;
}

static bool run(struct evaluate *evaluate, struct error *err)
{
    struct operand_file file;
    struct buffer text = {0};
    json_t *vocabulary = NULL;
    size_t rows;
    bool done = operand_file_open(&file, evaluate->path, err) &&
                (evaluate->file.vocabulary = vocabulary = vocabulary_open(err)) &&
                (!evaluate->model || (evaluate->study.score.model = evaluate->models[0] =
                                          model_from_operand(evaluate->model, err)));
    evaluate->file.source = file.source;
    done = done &&
           evaluation_run(&evaluate->study, &evaluate->file,
                          &(struct writer){&text, .pretty = true}, &rows, err) &&
           show(evaluate, &text, err);
    model_close(evaluate->models[0]);
    model_close(evaluate->models[1]);
    json_decref(vocabulary);
    buffer_close(&text);
    operand_file_close(&file);
    return done;
}

bool command_evaluate(int argc, char **argv, struct error *err)
{
    struct evaluate evaluate = {{.seed = 1,
                                 .option_mark = "--",
                                 .max_rows = UINT32_MAX - 1,
                                 .memory_bytes = ARENA_UNLIMITED,
                                 .max_draws = INFINITY},
                                {.find_model = open_rival, .context = &evaluate}};
    struct study *study = &evaluate.study;
    int64_t threads = 0;
    struct mapping_flags flags;
    const struct option_row options[] = {
        {"outcome", OPTION_TEXT, &study->outcome, "COLUMN", "Who is a case, or had the event",
         true},
        {"case", OPTION_TEXT, &study->case_value, "VALUE",
         "What marks a case, if not 1 or a word such as yes"},
        {"score", OPTION_TEXT, &study->score.column, "COLUMN", "The scores; higher is riskier"},
        {"model", OPTION_TEXT, &evaluate.model, "MODEL",
         "Score each row with a shipped model or an artefact"},
        {"predicted", OPTION_TEXT, &study->predicted, "COLUMN",
         "Predicted classes, for Cohen's kappa"},
        {"against", OPTION_TEXT, &study->against.column, "COLUMN|MODEL",
         "A second score to compare with"},
        {"type", OPTION_TEXT, &study->type, "probability|index",
         "What a column holds; by default, as its range suggests"},
        {"time", OPTION_TEXT, &study->time, "COLUMN", "Time to the event or to last follow-up"},
        {"time-unit", OPTION_TEXT, &study->time_unit, "UNIT",
         "days, weeks, months or years, if the heading does not say"},
        {"horizon", OPTION_NUMBER, &study->horizon, "TIME",
         "By when events count; by default the model's own"},
        {"by", OPTION_TEXT, &study->by, "COLUMN", "Repeat everything for each subgroup"},
        {"design", OPTION_TEXT, &study->design, "cohort|case-control",
         "How the rows were sampled (cohort)"},
        {"cuts", OPTION_TEXT, &study->cuts, "A,B,...",
         "Scores to cut at, in place of the model's bands"},
        {"top", OPTION_INTEGER, &study->top, "N", "Add the cut that takes the N highest scores"},
        {"bootstrap", OPTION_INTEGER, &study->replicates, "N",
         "Replicates for the AUC's interval and paired test"},
        {"seed", OPTION_INTEGER, &study->seed, "N", "Of the bootstrap (1)"},
        {"threads", OPTION_INTEGER, &threads, "N", "To use (all); the results do not depend on it"},
        {"json", OPTION_FLAG, &evaluate.json, NULL, "Print JSON in place of the tables"},
        {"report", OPTION_TEXT, &evaluate.report, "FILE",
         "Also write a printable HTML page with plots"},
        {0},
    };
    const struct usage usage = {
        "oncorisk evaluate",
        "FILE",
        1,
        1,
        "Validates a score on the outcomes in FILE, offline: discrimination, calibration,\n"
        "reclassification and survival. FILE is CSV or NDJSON, gzipped or not; - is standard "
        "input.",
        {options, mapping_flags_declare(&flags)}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    if (!!study->score.column + !!evaluate.model + !!study->predicted != 1)
        usage_exit(usage.command, "give one of --score, --model and --predicted");
    evaluate.path = operands.items[0];
    evaluate.file.mapping = mapping_flags_options(&flags);
    study->threads = threads ? (size_t)threads : parallel_processors();
    return check_report(&evaluate, err) && run(&evaluate, err);
}
