/* oncorisk train prognostic, and oncorisk combat, which is its first step alone. */
#include "core/table/csv_cell.h"
#include "core/train/columns.h"
#include "core/train/prognostic/prognostic.h"
#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/cli/trainer_outcome.h"

#include <math.h>
#include <stdio.h>

enum { MAX_PERMUTATIONS = 10000, SCALE_COUNT = SCALE_TWO_CHANNEL + 1 };

struct job {
    struct trainer trainer;
    struct outcome_options outcome;
    struct option_row source_options[8];
    struct text_list matrices[SCALE_COUNT];
    const char *samples, *genes, *groups;
    int64_t permutations, max_genes;
    struct frame *frame;
    struct prognostic_sources sources;
    struct prognostic_model model;
};

static void job_open(struct job *job)
{
    struct prognostic_sources *sources = &job->sources;
    const struct option_row rows[COUNT_OF(job->source_options)] = {
        {"linear", OPTION_LIST, &job->matrices[SCALE_LINEAR], "FILE",
         "A matrix of intensities, not of their log2; may be repeated"},
        {"two-channel", OPTION_LIST, &job->matrices[SCALE_TWO_CHANNEL], "FILE",
         "A matrix of log10 ratios; may be repeated"},
        {"reference", OPTION_TEXT, &sources->reference, "FILE",
         "For those: each probe's log2 expression in the reference RNA"},
        {"samples", OPTION_TEXT, &job->samples, "FILE",
         "A row for each sample; by default, the series matrices' characteristics"},
        {"batch", OPTION_TEXT, &sources->columns[FACT_BATCH], "COLUMN",
         "By default batch, or else each file; or none"},
        {"tissue", OPTION_TEXT, &sources->columns[FACT_TISSUE], "COLUMN",
         "Tumour, normal or healthy; by default tissue, if it is there; or none"},
    };
    trainer_open(&job->trainer, "local-prognostic");
    memcpy(job->source_options, rows, sizeof rows);
}

static void job_close(struct job *job)
{
    prognostic_close(&job->model);
    frame_close(job->frame);
    trainer_close(&job->trainer);
}

static bool open_sources(struct job *job, struct error *err)
{
    struct prognostic_sources *sources = &job->sources;
    struct expression_source *matrices;
    if (!ARENA_NEW(&job->trainer.arena, matrices, SCALE_COUNT * (size_t)TEXT_LIST_MAX, err))
        return false;
    for (enum expression_scale scale = 0; scale <= SCALE_TWO_CHANNEL; scale++)
        for (size_t i = 0; i < job->matrices[scale].count; i++)
            matrices[sources->matrix_count++] =
                (struct expression_source){job->matrices[scale].items[i], scale};
    sources->matrices = matrices;
    sources->table = &job->outcome.table;
    job->outcome.table.expected = (const char *const *)trainer_split(
        &job->trainer, "sample,batch,tissue,age,stage", NULL, err);
    if (!job->outcome.table.expected || !job->samples)
        return job->outcome.table.expected;
    sources->samples = job->frame =
        trainer_read_frame(&job->trainer, "samples", job->samples, sources->table, NULL, err);
    return job->frame || fail_in_file(err, job->samples);
}

static bool hash_files(struct job *job, struct error *err)
{
    const struct prognostic_sources *sources = &job->sources;
    for (size_t i = 0; i < sources->matrix_count; i++)
        if (!trainer_hash_file(&job->trainer, "expression", sources->matrices[i].path, err))
            return false;
    return (!sources->probes || trainer_hash_file(&job->trainer, "probes", sources->probes, err)) &&
           (!sources->reference ||
            trainer_hash_file(&job->trainer, "reference", sources->reference, err));
}

static bool settle_plan(struct job *job, struct error *err)
{
    struct prognostic_plan *plan = &job->model.plan;
    struct screen_settings *screen = &plan->screen;
    size_t marks;
    if (!trainer_rising(&job->trainer, "--groups", job->groups, screen->group_months, 2, &marks,
                        err))
        return false;
    if (marks != 2)
        return fail(err, ERR_INVALID, "", "--groups takes two numbers of months, as in 16,60");
    if (fmin(screen->fdr, fmin(screen->screen_p, screen->select_p)) <= 0 ||
        fmax(screen->fdr, fmax(screen->screen_p, screen->select_p)) > 1)
        return fail(err, ERR_INVALID, "",
                    "--fdr, --screen-p and --select must be above 0, and at most 1");
    if (!trainer_check_count("permutations", job->permutations, 10, MAX_PERMUTATIONS, err) ||
        !trainer_check_count("max-genes", job->max_genes, 1, SCREEN_MAX_GENES, err))
        return false;
    screen->permutations = (size_t)job->permutations;
    screen->max_genes = (size_t)job->max_genes;
    plan->outputs = job->outcome.outputs;
    plan->bands = job->outcome.bands;
    job->sources.outcome = job->outcome.columns;
    return (job->sources.genes = trainer_split(&job->trainer, job->genes, NULL, err));
}

static void print_bands(const struct prognostic_model *model)
{
    const struct outputs *outputs = &model->cox.outputs;
    const struct performance *clinical = &model->performance[BY_CLINICAL];
    const double years = outputs->plan.years[outputs->plan.year_count - 1];
    if (clinical->held_out && model->patients.predictor_count)
        fprintf(stderr, "Cross-validated C without the genes %#.4g\n",
                clinical->cross_validated.value);
    for (size_t band = 0; band < model->bands.count; band++) {
        const struct survival_curve *curve = &model->curves[band];
        const double survival = curve->rows ? survival_at(curve, years).value : NAN;
        fprintf(stderr, "Band %s, index %s %.4g: %zu patients%s", model->bands.names[band],
                band ? "from" : "below", model->bands.cuts[band ? band - 1 : 0], curve->rows,
                clinical->held_out ? " when held out" : "");
        if (!isnan(survival))
            fprintf(stderr, ", %.0f%% without the event at year %g", 100 * survival, years);
        fputc('\n', stderr);
    }
}

static bool train(struct job *job, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    struct prognostic_model *model = &job->model;
    if (!trainer_start(trainer, err) || !outcome_options_read(&job->outcome, trainer, err) ||
        !settle_plan(job, err) || !open_sources(job, err) || !hash_files(job, err) ||
        !prognostic_train(&trainer->training, &job->sources, model, err) ||
        !prognostic_write(&trainer->training, model, &trainer->artefact, err) ||
        !predictions_save_outputs(&job->outcome, trainer, &model->data, &model->cox.outputs,
                                  &model->performance[BY_INDEX], err) ||
        !trainer_finish(trainer, err))
        return false;
    print_bands(model);
    return true;
}

bool command_train_prognostic(int argc, char **argv, struct error *err)
{
    struct job job = {.groups = "16,60",
                      .permutations = 100,
                      .max_genes = 30,
                      .model.plan.screen = {.fdr = 0.05, .screen_p = 0.01, .select_p = 0.05}};
    struct screen_settings *screen = &job.model.plan.screen;
    job_open(&job);
    outcome_options_open(&job.outcome, OUTCOME_TIMED);
    const struct option_row options[] = {
        {"probes", OPTION_TEXT, &job.sources.probes, "FILE",
         "Each probe's gene, unless the rows are genes"},
        {"age", OPTION_TEXT, &job.sources.columns[FACT_AGE], "COLUMN", "By default age; or none"},
        {"stage", OPTION_TEXT, &job.sources.columns[FACT_STAGE], "COLUMN",
         "By default stage; or none"},
        {"genes", OPTION_TEXT, &job.genes, "A,B,...",
         "Fit these without screening; with no matrix, they are columns of --samples"},
        {"groups", OPTION_TEXT, &job.groups, "A,B",
         "The months that part poor, middle and good outcomes"},
        {"fdr", OPTION_NUMBER, &screen->fdr, "SHARE",
         "The false discovery rate of each SAM comparison"},
        {"permutations", OPTION_INTEGER, &job.permutations, "N", "That measure it"},
        {"screen-p", OPTION_NUMBER, &screen->screen_p, "P",
         "For a gene's effect on survival alone"},
        {"max-genes", OPTION_INTEGER, &job.max_genes, "N", "The most that are then tried together"},
        {"select", OPTION_NUMBER, &screen->select_p, "P",
         "For its effect beside the others, age and stage"},
        {0},
    };
    const struct usage usage = {
        "oncorisk train prognostic",
        "[MATRIX...]",
        0,
        TEXT_LIST_MAX,
        "Screens log2 expression matrices (CSV or GEO series) for prognostic genes, fits Chen's\n"
        "index with age and stage, and writes an artefact that gives personal survival.",
        {job.source_options, job.outcome.options, options, job.trainer.options}};
    options_parse(&usage, argc, argv, &job.matrices[SCALE_LOG2]);
    const bool trained = train(&job, err);
    job_close(&job);
    return trained;
}

/* Six decimals are far finer than any array measures. */
static bool print_expression(const struct prognostic_study *study, struct error *err)
{
    const double *tissues = study->facts[FACT_TISSUE];
    struct buffer text = {0};
    buffer_text(&text, "probe");
    for (size_t sample = 0; sample < study->expression.rows; sample++) {
        if (!isnan(tissues[sample])) {
            buffer_byte(&text, ',');
            csv_write_cell(&text, study->samples[sample]);
        }
    }
    bool printed = print_document(&text, NULL, err);
    for (size_t probe = 0; printed && probe < study->expression.columns; probe++) {
        text.size = 0;
        csv_write_cell(&text, study->probes[probe]);
        for (size_t sample = 0; sample < study->expression.rows; sample++) {
            if (isnan(tissues[sample]))
                continue;
            const double value = matrix_column(&study->expression, probe)[sample];
            buffer_byte(&text, ',');
            buffer_number(&text, rint(value * 1e6) / 1e6);
        }
        printed = print_document(&text, NULL, err);
    }
    buffer_close(&text);
    return printed;
}

static bool adjust(struct job *job, struct error *err)
{
    struct training *training = &job->trainer.training;
    struct prognostic_study *study = &job->model.study;
    struct combat combat;
    size_t count;
    if (!trainer_start(&job->trainer, err) || !open_sources(job, err) ||
        !prognostic_study_read(training, &job->sources, study, err))
        return false;
    const size_t *tumours = study_tumours(study, &study->arena, &count, err);
    if (!tumours)
        return false;
    if (!count)
        return fail(err, ERR_INVALID, "",
                    "there is no tumour to measure the batch effects on: give --tissue none");
    if (!combat_fit(&study->expression, &study->batches, tumours, count, &study->arena, &combat,
                    err))
        return false;
    if (study->batches.count == 1)
        training_note(training, "There is one batch, so nothing was adjusted.");
    study_note_constant(training, study, &combat, "were left as they are");
    trainer_print_notes(&job->trainer);
    combat_apply(&combat, &study->batches, &study->expression);
    return print_expression(study, err);
}

bool command_combat(int argc, char **argv, struct error *err)
{
    struct job job = {0};
    job_open(&job);
    const struct usage usage = {
        "oncorisk combat",
        "[MATRIX...]",
        0,
        TEXT_LIST_MAX,
        "Joins log2 expression matrices, removes their batch effects as train prognostic does,\n"
        "and prints the result as CSV.",
        {job.source_options}};
    options_parse(&usage, argc, argv, &job.matrices[SCALE_LOG2]);
    if (!job.matrices[SCALE_LOG2].count && !job.matrices[SCALE_LINEAR].count &&
        !job.matrices[SCALE_TWO_CHANNEL].count)
        usage_exit(usage.command, "give at least one matrix");
    const bool adjusted = adjust(&job, err);
    job_close(&job);
    return adjusted;
}
