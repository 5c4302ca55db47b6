/* oncorisk train grs. */
#include "core/base/document.h"
#include "core/base/member.h"
#include "core/base/place.h"
#include "core/train/grs/grs.h"
#include "server/cli/commands.h"
#include "server/cli/trainer_outcome.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

struct job {
    struct trainer trainer;
    struct outcome_options outcome;
    const char *phenotypes, *family_history, *served, *build;
    const char *expected[2]; /* of the phenotypes' header */
    int64_t max_variants;
    struct cohort *cohort;
    struct frame *frame;
    struct grs grs;
};

static bool settle(struct job *job, const struct option_row *options, struct error *err)
{
    struct grs *grs = &job->grs;
    grs->plan = job->outcome.outputs;
    grs->study.settings.max_variants = (size_t)job->max_variants;
    grs->served = job->served ? 0 : GRS_REGRESSION + (job->family_history ? GRS_SCORES : 0);
    while (job->served && grs->served < GRS_FAMILY_ALONE &&
           strcasecmp(job->served, grs_model_names[grs->served]) != 0)
        grs->served++;
    if (grs->served >= (job->family_history ? GRS_FAMILY_ALONE : GRS_SCORES))
        return fail(err, ERR_INVALID, "",
                    "--serve must be cGRS, wGRS1, wGRS2 or PRFLR or, with --family-history, one of "
                    "those followed by +fmc");
    return trainer_check_shares(options, err) &&
           trainer_check_count("max-variants", job->max_variants, 1, GRS_MAX_VARIANTS, err) &&
           outcome_check_probability_cuts(&job->outcome.bands, err);
}

static bool read_study(struct job *job, const char *genotypes, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    job->expected[0] = job->outcome.columns.outcome;
    job->outcome.table.expected = job->expected;
    enum build build;
    const bool read = trainer_read_build(job->build, &build, err) &&
                      (job->frame = trainer_read_frame(trainer, "phenotypes", job->phenotypes,
                                                       &job->outcome.table, NULL, err)) &&
                      trainer_hash_cohort(trainer, "genotypes", genotypes, err) &&
                      (job->grs.study.cohort = job->cohort = cohort_open(genotypes, build, err));
    return read && grs_study_read(&trainer->training, job->frame, &job->outcome.columns,
                                  job->family_history, &trainer->arena, &job->grs.study, err);
}

/* Someone who lacks a selected variant gets a range from the artefact, and no prediction here. */
static bool save_predictions(struct job *job, struct error *err)
{
    const struct grs *grs = &job->grs;
    const struct dataset *data = &grs->study.data;
    struct performance performance = grs->performance[grs->served];
    double *fitted, *copies;
    if (!ARENA_NEW(&job->trainer.arena, fitted, data->rows, err) ||
        !ARENA_NEW(&job->trainer.arena, copies, data->rows, err))
        return false;
    performance.fitted = memcpy(fitted, performance.fitted, data->rows * sizeof *fitted);
    for (size_t k = 0; k < grs->selection.count; k++) {
        grs_copies(&grs->study, grs->selection.selected[k]->index, copies);
        for (size_t i = 0; i < data->rows; i++)
            fitted[i] = isnan(copies[i]) ? NAN : fitted[i];
    }
    return predictions_save_outputs(&job->outcome, &job->trainer, data, &grs->outputs, &performance,
                                    err);
}

static void print_decimal(int width, double value)
{
    if (isnan(value))
        fprintf(stderr, " %*s", width, "-");
    else
        fprintf(stderr, " %*.3f", width, value);
}

static void print_p(int width, double value)
{
    if (value < 0.001)
        fprintf(stderr, " %*.1e", width, value);
    else
        print_decimal(width, value);
}

static void print_models(const struct place *models)
{
    fprintf(stderr, "\n%-10s %9s %16s %18s\n", "Model", "AUC", "Cross-validated",
            "Hosmer-Lemeshow P");
    for (struct place model = {0}; place_next(models, &model);) {
        fprintf(stderr, "%-10s", model.key);
        print_decimal(9, member_number(model.json, "apparent.value"));
        print_decimal(16, member_number(model.json, "cross_validated.value"));
        print_p(18, member_number(model.json, "hosmer_lemeshow.p"));
        fputc('\n', stderr);
    }
}

static void print_pairs(const json_t *comparisons, const char *served)
{
    const json_t *held_out = member_at(comparisons, "cross_validated"), *pair;
    const json_t *pairs = held_out ? held_out : member_at(comparisons, "apparent");
    fprintf(stderr, "\n%s against each other model%s\n%-10s %9s %9s %9s %9s\n", served,
            held_out ? ", cross-validated" : "", "", "AUC gain", "DeLong P", "NRI", "IDI");
    MEMBER_EACH (pair, pairs) {
        const bool first = strcmp(member_text(pair, "model"), served) == 0;
        if (!first && strcmp(member_text(pair, "against"), served) != 0)
            continue;
        const double sign = first ? 1 : -1;
        fprintf(stderr, "%-10s", member_text(pair, first ? "against" : "model"));
        print_decimal(9, sign * member_number(pair, "auc_difference.value"));
        print_p(9, member_number(pair, "auc_difference.p"));
        print_decimal(9, sign * member_number(pair, "nri.value"));
        print_decimal(9, sign * member_number(pair, "idi.value"));
        fputc('\n', stderr);
    }
}

static void print_comparison(const struct job *job)
{
    struct error ignored;
    const struct buffer *artefact = &job->trainer.artefact;
    json_t *document = document_parse(artefact->data, artefact->size, SIZE_MAX, &ignored);
    const json_t *report = member_at(document, "about.training");
    const struct place fates = {json_object_get(report, "fates")};
    fprintf(stderr, "\nOf %zu variants:", job->cohort->variant_count);
    for (struct place fate = {0}; place_next(&fates, &fate);)
        if (json_integer_value(fate.json) || fate.index == FATE_SELECTED)
            fprintf(stderr, " %lld %s%c", json_integer_value(fate.json), fate.key,
                    fate.index == FATE_SELECTED ? '\n' : ',');
    print_models(&(struct place){json_object_get(report, "models")});
    print_pairs(member_at(report, "comparisons"), grs_model_names[job->grs.served]);
    json_decref(document);
}

static bool run(struct job *job, const struct option_row *options, const char *genotypes,
                struct error *err)
{
    struct trainer *trainer = &job->trainer;
    if (!trainer_start(trainer, err) || !outcome_options_read(&job->outcome, trainer, err) ||
        !settle(job, options, err) || !read_study(job, genotypes, err) ||
        !grs_train(&trainer->training, &job->grs, &trainer->arena, err) ||
        !grs_write(&trainer->training, &job->grs, &job->outcome.bands, &trainer->arena,
                   &trainer->artefact, err) ||
        !save_predictions(job, err) || !trainer_finish(trainer, err))
        return false;
    print_comparison(job);
    return true;
}

bool command_train_grs(int argc, char **argv, struct error *err)
{
    struct job job = {.max_variants = 30,
                      .grs.study.settings = {{0.95, 0.05, 0.01}, 0.05, 0.35, 0.05}};
    struct grs_settings *settings = &job.grs.study.settings;
    trainer_open(&job.trainer, "local-grs");
    outcome_options_open(&job.outcome, OUTCOME_BINARY);
    const struct option_row options[] = {
        {"phenotypes", OPTION_TEXT, &job.phenotypes, "FILE", "Each person's sample and outcome",
         true},
        {"family-history", OPTION_TEXT, &job.family_history, "COLUMN",
         "Also fit each score with this, which the models' names call fmc"},
        {"serve", OPTION_TEXT, &job.served, "MODEL",
         "cGRS, wGRS1, wGRS2 or PRFLR, perhaps with +fmc; by default the fullest"},
        {"build", OPTION_TEXT, &job.build, "NAME",
         "GRCh37 or GRCh38, so that the model also matches by position"},
        {"min-call-rate", OPTION_NUMBER, &settings->floors.call_rate, "SHARE",
         "Of a variant, and of a person"},
        {"min-frequency", OPTION_NUMBER, &settings->floors.minor_frequency, "SHARE",
         "Of a variant's rarer allele"},
        {"hwe-p", OPTION_NUMBER, &settings->floors.hardy_weinberg_p, "P",
         "Drop a variant whose Hardy-Weinberg P in controls is below this"},
        {"association-p", OPTION_NUMBER, &settings->association_p, "P",
         "Use variants whose own P is below this"},
        {"max-r2", OPTION_NUMBER, &settings->max_r2, "R2",
         "Drop the weaker of two variants in this much linkage"},
        {"select", OPTION_NUMBER, &settings->select_above, "P",
         "Then drop variants, weakest first, while their P is above this"},
        {"max-variants", OPTION_INTEGER, &job.max_variants, "N", "The most that enter that step"},
        {0},
    };
    const struct usage usage = {
        "oncorisk train grs",
        "GENOTYPES",
        1,
        1,
        "Selects SNPs from a PLINK .bed or a VCF, compares four genetic risk scores of them, and\n"
        "writes the artefact of one.",
        {options, job.outcome.options, job.trainer.options}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    const bool trained = run(&job, options, operands.items[0], err);
    cohort_close(job.cohort);
    frame_close(job.frame);
    trainer_close(&job.trainer);
    return trained;
}
