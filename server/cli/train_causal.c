#include "core/base/document.h"
#include "core/base/number.h"
#include "core/train/causal/causal.h"
#include "core/train/causal/report.h"
#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/cli/trainer_outcome.h"

struct job {
    struct trainer trainer;
    struct outcome_options outcome;
    const char *predictors, *ignored, *categorical, *penalties, *report, *graph;
    struct causal_plan plan;
    struct frame *frame;
    struct candidates columns;
};

static bool settle_plan(struct job *job, struct error *err)
{
    struct graph_settings *settings = &job->plan.settings;
    size_t count;
    const char **items = trainer_split(&job->trainer, job->penalties, &count, err);
    for (size_t i = 0; items && job->penalties && i < EDGE_TYPES; i++)
        if (count != EDGE_TYPES ||
            !number_parse(items[i], strlen(items[i]), &settings->penalties[i]) ||
            settings->penalties[i] <= 0)
            return fail(err, ERR_INVALID, "",
                        "--penalties takes three numbers above 0, such as 0.3,0.3,0.3");
    if (settings->alpha < 0 || settings->alpha >= 1)
        return fail(err, ERR_INVALID, "", "--alpha takes a P value between 0 and 1, such as 0.05");
    job->plan.regression.outputs = job->outcome.outputs;
    job->plan.regression.bands = job->outcome.bands;
    return items && outcome_check_probability_cuts(&job->outcome.bands, err);
}

static bool read_columns(struct job *job, const char *path, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    const struct column_choice choice = {trainer_split(trainer, job->predictors, NULL, err),
                                         trainer_split(trainer, job->ignored, NULL, err),
                                         trainer_split(trainer, job->categorical, NULL, err)};
    const char *const expected[] = {job->outcome.columns.outcome, NULL};
    struct table_options options = job->outcome.table;
    options.expected = expected;
    return choice.only && choice.ignored && choice.categorical &&
           (job->frame = trainer_read_frame(trainer, "cohort", path, &options, NULL, err)) &&
           candidates_read(&trainer->training, job->frame, &job->outcome.columns, &choice,
                           &trainer->arena, &job->columns, err);
}

static bool save(const struct buffer *artefact, void (*write)(const json_t *, struct buffer *),
                 const char *path, struct error *err)
{
    if (!path)
        return true;
    struct buffer text = {0};
    json_t *document = document_parse(artefact->data, artefact->size, SIZE_MAX, err);
    if (document)
        write(document, &text);
    const bool saved = document && print_document(&text, path, err);
    json_decref(document);
    buffer_close(&text);
    return saved;
}

static bool run(struct job *job, const char *path, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    struct training *training = &trainer->training;
    struct causal causal;
    const struct regression *model = &causal.regression;
    return trainer_start(trainer, err) && outcome_options_read(&job->outcome, trainer, err) &&
           trainer_will_write(trainer, "--report", job->report, err) &&
           trainer_will_write(trainer, "--graph", job->graph, err) && settle_plan(job, err) &&
           read_columns(job, path, err) &&
           causal_train(training, &job->columns, &job->plan, &trainer->arena, &causal, err) &&
           causal_write(training, &causal, &trainer->arena, &trainer->artefact, err) &&
           predictions_save_outputs(&job->outcome, trainer, &model->data, &model->outputs,
                                    &model->performance, err) &&
           trainer_finish(trainer, err) &&
           save(&trainer->artefact, causal_write_page, job->report, err) &&
           save(&trainer->artefact, causal_write_dot, job->graph, err);
}

bool command_train_causal(int argc, char **argv, struct error *err)
{
    struct job job = {.plan.regression.method = "causal"};
    trainer_open(&job.trainer, "local-causal");
    outcome_options_open(&job.outcome, OUTCOME_BINARY);
    const struct option_row options[] = {
        {"report", OPTION_TEXT, &job.report, "FILE", "Write the graph and the findings as HTML"},
        {"graph", OPTION_TEXT, &job.graph, "FILE", "Write the graph as Graphviz DOT"},
        {"predictors", OPTION_TEXT, &job.predictors, "A,B,...",
         "The columns to choose from; by default, all that are fit"},
        {"ignore", OPTION_TEXT, &job.ignored, "A,B,...",
         "Columns to leave out, such as those known only after diagnosis"},
        {"categorical", OPTION_TEXT, &job.categorical, "A,B,...",
         "Columns whose numbers are codes for categories"},
        {"penalties", OPTION_TEXT, &job.penalties, "A,B,C",
         "For edges between numbers, mixed ones, and between categories; by default, by stability"},
        {"alpha", OPTION_NUMBER, &job.plan.settings.alpha, "P",
         "The tests' threshold; by default, by stability"},
        {0},
    };
    const struct usage usage = {"oncorisk train causal",
                                "FILE",
                                1,
                                1,
                                "Learns a causal graph over a table's columns, and writes the "
                                "artefact of a logistic model\n"
                                "on the variables that the graph ties to the outcome.",
                                {options, job.outcome.options, job.trainer.options}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    const bool trained = run(&job, operands.items[0], err);
    frame_close(job.frame);
    trainer_close(&job.trainer);
    return trained;
}
