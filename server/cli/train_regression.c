/* oncorisk train logistic, and train cox. */
#include "core/base/text.h"
#include "core/train/regression.h"
#include "server/cli/commands.h"
#include "server/cli/trainer_outcome.h"

struct job {
    struct trainer trainer;
    struct outcome_options outcome;
    const char *predictor_list, *categorical_list, *keep_list;
    struct text_list bins;
    struct regression_plan plan;
    const char **names; /* of the predictors */
    size_t count;
    struct frame *frame;
    struct dataset data;
};

static bool find_predictor(const struct job *job, const char *option, const char *name,
                           size_t length, size_t *index, struct error *err)
{
    for (*index = 0; *index < job->count; ++*index)
        if (text_matches(name, length, job->names[*index]))
            return true;
    return fail(err, ERR_INVALID, "", "%s names %.*s, which is not among --predictors", option,
                (int)length, name);
}

/* For each predictor, whether the option lists it. */
static bool *read_marks(struct job *job, const char *option, const char *list, struct error *err)
{
    const char **items = trainer_split(&job->trainer, list, NULL, err);
    bool *marks;
    if (!items || !ARENA_NEW(&job->trainer.arena, marks, job->count, err))
        return NULL;
    for (size_t index; *items; items++) {
        if (!find_predictor(job, option, *items, strlen(*items), &index, err))
            return NULL;
        marks[index] = true;
    }
    return marks;
}

static bool read_bins(struct job *job, const char *text, struct error *err)
{
    const char *equals = strrchr(text, '=');
    size_t index;
    double *bins;
    if (!equals || !equals[1])
        return fail(err, ERR_INVALID, "", "--bins takes a column and its cuts, as in age=50,60");
    if (!find_predictor(job, "--bins", text, (size_t)(equals - text), &index, err) ||
        !ARENA_NEW(&job->trainer.arena, bins, PREDICTOR_MAX_LEVELS, err))
        return false;
    struct predictor *predictor = &job->data.predictors[index];
    if (predictor->type == INPUT_BOOLEAN || predictor->type == INPUT_CATEGORY)
        return fail(err, ERR_INVALID, "", "--bins is for numbers, and '%s' is not one",
                    predictor->name);
    predictor->bins = bins;
    return trainer_rising(&job->trainer, "--bins", equals + 1, bins, PREDICTOR_MAX_LEVELS - 1,
                          &predictor->bin_count, err);
}

static bool read_frame(struct job *job, const char *path, struct error *err)
{
    const struct outcome_columns *columns = &job->outcome.columns;
    const char **keep;
    job->names = trainer_split(&job->trainer, job->predictor_list, &job->count, err);
    if (!job->names || !ARENA_NEW(&job->trainer.arena, keep, job->count + 3, err))
        return false;
    if (job->count == 0)
        return fail(err, ERR_INVALID, "", "--predictors must name at least one column");
    for (size_t i = 0; i < job->count; i++) {
        keep[i] = job->names[i];
        if (text_matches(keep[i], strlen(keep[i]), columns->outcome) ||
            (columns->time && text_matches(keep[i], strlen(keep[i]), columns->time)))
            return fail(err, ERR_INVALID, "", "'%s' is the outcome, so it cannot be a predictor",
                        keep[i]);
    }
    keep[job->count] = columns->outcome;
    keep[job->count + 1] = columns->time;
    job->frame = trainer_read_frame(&job->trainer, "cohort", path, &job->outcome.table, keep, err);
    return job->frame;
}

static bool read_dataset(struct job *job, struct error *err)
{
    struct training *training = &job->trainer.training;
    struct arena *arena = &job->trainer.arena;
    struct dataset *data = &job->data;
    const bool *categorical = read_marks(job, "--categorical", job->categorical_list, err);
    if (!categorical ||
        !dataset_read_outcome(data, job->frame, &job->outcome.columns, arena, err) ||
        !ARENA_NEW(arena, data->predictors, job->count, err))
        return false;
    data->predictor_count = job->count;
    for (size_t i = 0; i < job->count; i++)
        if (!predictor_read(training, job->frame, job->names[i], categorical[i], arena,
                            &data->predictors[i], err))
            return false;
    for (size_t i = 0; i < job->bins.count; i++)
        if (!read_bins(job, job->bins.items[i], err))
            return false;
    return dataset_complete(training, data, arena, err);
}

static bool settle_plan(struct job *job, struct error *err)
{
    struct regression_plan *plan = &job->plan;
    plan->outputs = job->outcome.outputs;
    plan->bands = job->outcome.bands;
    if (plan->select_above < 0 || plan->select_above >= 1)
        return fail(err, ERR_INVALID, "", "--select takes a P value between 0 and 1, such as 0.05");
    plan->forced = read_marks(job, "--keep", job->keep_list, err);
    return plan->forced && outcome_check_probability_cuts(&plan->bands, err);
}

static bool run(struct job *job, const char *path, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    struct training *training = &trainer->training;
    struct regression model;
    return trainer_start(trainer, err) && outcome_options_read(&job->outcome, trainer, err) &&
           read_frame(job, path, err) && settle_plan(job, err) && read_dataset(job, err) &&
           regression_fit(training, &job->data, &job->plan, &trainer->arena, &model, err) &&
           regression_validate(training, &model, &trainer->arena, err) &&
           regression_write(training, &model, NULL, &trainer->artefact, err) &&
           predictions_save_outputs(&job->outcome, trainer, &model.data, &model.outputs,
                                    &model.performance, err) &&
           trainer_finish(trainer, err);
}

static bool train(bool timed, struct usage usage, int argc, char **argv, struct error *err)
{
    struct job job = {.plan.method = timed ? "cox" : "logistic"};
    trainer_open(&job.trainer, timed ? "local-cox" : "local-logistic");
    outcome_options_open(&job.outcome, timed ? OUTCOME_TIMED : OUTCOME_BINARY);
    const struct option_row options[] = {
        {"predictors", OPTION_TEXT, &job.predictor_list, "A,B,...", "The columns to predict from",
         true},
        {"categorical", OPTION_TEXT, &job.categorical_list, "A,B,...",
         "Those whose numbers are codes for categories"},
        {"bins", OPTION_LIST, &job.bins, "A=CUT,...", "Model a number as ranges; may be repeated"},
        {"select", OPTION_NUMBER, &job.plan.select_above, "P",
         "Drop predictors, weakest first, while their P value is above this"},
        {"keep", OPTION_TEXT, &job.keep_list, "A,B,...", "Those that --select may not drop"},
        {0},
    };
    usage.options[0] = options;
    usage.options[1] = job.outcome.options;
    usage.options[2] = job.trainer.options;
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    const bool trained = run(&job, operands.items[0], err);
    frame_close(job.frame);
    trainer_close(&job.trainer);
    return trained;
}

bool command_train_logistic(int argc, char **argv, struct error *err)
{
    const struct usage usage = {
        "oncorisk train logistic", "FILE", 1, 1,
        "Fits a logistic model to a table with a row for each person, and writes its artefact."};
    return train(false, usage, argc, argv, err);
}

bool command_train_cox(int argc, char **argv, struct error *err)
{
    const struct usage usage = {"oncorisk train cox", "FILE", 1, 1,
                                "Fits a Cox model to a table with a row for each patient, and "
                                "writes an artefact that gives\n"
                                "personal survival."};
    return train(true, usage, argc, argv, err);
}
