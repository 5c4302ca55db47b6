/* oncorisk train refit. */
#include "core/base/member.h"
#include "core/base/text.h"
#include "core/lists/samples.h"
#include "core/train/refit/refit.h"
#include "server/cli/commands.h"
#include "server/cli/model_source.h"
#include "server/cli/score_genotypes.h"
#include "server/cli/score_list.h"
#include "server/cli/trainer_outcome.h"
#include "server/program/files.h"

#include <stdio.h>

static const char command_name[] = "oncorisk train refit";

struct job {
    struct trainer trainer;
    struct outcome_options outcome;
    struct mapping_flags mapping;
    struct genotype_flags genotypes;
    const char *part, *rule, *keep_list;
    struct model *source;
    struct buffer source_text, file;
    struct refit refit;
};

static size_t choose(const char *option, const char *word, const char *const *names)
{
    struct buffer list = {0};
    for (size_t i = 0; names[i]; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    for (size_t i = 0; names[i]; i++)
        buffer_print(&list, "%s%s", i ? ", " : "", names[i]);
    usage_exit(command_name, "%s must be one of %s", option, buffer_string(&list));
}

static void choose_rule(struct job *job)
{
    struct refit_plan *plan = &job->refit.plan;
    const bool timed = job->outcome.columns.time;
    if (job->rule && job->outcome.cuts)
        usage_exit(command_name, "give --rule or --cuts, not both");
    if (!job->rule && !job->outcome.cuts && !timed)
        usage_exit(command_name,
                   "say how to cut: --rule nearest-corner, miss-no-case or quantiles");
    plan->rule = job->rule           ? (enum cut_rule)choose("--rule", job->rule, cut_rule_names)
                 : job->outcome.cuts ? CUTS_GIVEN
                                     : CUTS_LOG_RANK;
    if (plan->rule < CUTS_QUANTILES && timed != (plan->rule == CUTS_LOG_RANK))
        usage_exit(command_name, "--rule %s %s --time", job->rule, timed ? "is not for" : "needs");
}

/* An option that would do nothing is a misunderstanding. */
static void check_usage(struct job *job)
{
    const struct outcome_options *outcome = &job->outcome;
    const struct output_plan *outputs = &outcome->outputs;
    const enum refit_part part = (enum refit_part)choose("--only", job->part, refit_part_names);
    job->refit.plan.part = part;
    genotype_flags_check(&job->genotypes, command_name);
    if ((outputs->prevalence || outputs->representative) &&
        (outcome->columns.time || part == REFIT_CUTS))
        usage_exit(command_name,
                   "--prevalence and --representative go with neither --time nor --only cuts");
    if (!outcome->columns.time && (outcome->years || outcome->columns.time_unit))
        usage_exit(command_name, "--years and --time-unit need --time");
    if (job->keep_list && part != REFIT_WEIGHTS)
        usage_exit(command_name, "--keep is for --only weights");
    if (part == REFIT_CUTS ? outcome->years != NULL : job->rule != NULL)
        usage_exit(command_name, "--rule is for --only cuts, and --years is not");
    if (part == REFIT_CUTS)
        choose_rule(job);
}

static bool settle_plan(struct job *job, struct error *err)
{
    struct training *training = &job->trainer.training;
    struct refit_plan *plan = &job->refit.plan;
    const struct model *source = plan->source = job->source;
    plan->source_text = &job->source_text;
    plan->columns = job->outcome.columns;
    plan->outputs = job->outcome.outputs;
    plan->bands = job->outcome.bands;
    plan->held = trainer_split(&job->trainer, job->keep_list, NULL, err);
    training->name = training->name ? training->name : source->name;
    training->synthetic |=
        source->evidence == EVIDENCE_SYNTHETIC && (plan->part != REFIT_WEIGHTS || job->keep_list);
    if (!training->title && source->title &&
        !(training->title = arena_print(&job->trainer.arena, err, "%s, refitted", source->title)))
        return false;
    return plan->held && refit_check(plan, err) &&
           (plan->part == REFIT_CUTS || outcome_check_probability_cuts(&plan->bands, err));
}

/* The folds repeat the refit alone, and not what the source learnt from the same outcomes.
 * The table is the last file that was hashed. */
static void note_same_people(struct job *job)
{
    static const char *const roles[] = {"cohort", "phenotypes", "samples"};
    struct training *training = &job->trainer.training;
    const unsigned char *own = training->files[training->file_count - 1].sha256;
    const json_t *hashes = member_at(job->source->document, "about.training.data_sha256");
    unsigned char hash[sizeof training->files->sha256];
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (hex_parse(member_text(hashes, roles[i]), hash, sizeof hash) &&
            memcmp(hash, own, sizeof hash) == 0)
            training_note(training,
                          "%s was trained on this same file, so even the cross-validated figure "
                          "here may be too good. Judge it by its own, or on other people.",
                          job->source->name);
}

static bool read_people(struct job *job, const char *path, struct error *err)
{
    struct mapping_options options = mapping_flags_options(&job->mapping);
    options.decimal = job->outcome.decimal;
    options.missing = (struct texts){job->outcome.table.missing};
    while (options.missing.items[options.missing.count])
        options.missing.count++;
    const char *genotypes = job->genotypes.path;
    const struct sample_files samples = {{genotypes}, job->genotypes.options, ARENA_UNLIMITED};
    return (!genotypes || trainer_hash_cohort(&job->trainer, "genotypes", genotypes, err)) &&
           file_read(path, &job->file, err) &&
           trainer_hash_bytes(&job->trainer, "cohort", path, &job->file, err) &&
           refit_read(&job->refit,
                      (struct table_source){.bytes = job->file.size ? job->file.data : "",
                                            .size = job->file.size},
                      genotypes ? &samples : NULL, &options, job->trainer.training.vocabulary, err);
}

static bool finish_cuts(struct job *job, struct error *err)
{
    const struct refit *refit = &job->refit;
    const struct band_plan *bands = &refit->plan.bands;
    if (!predictions_save(&job->outcome, &refit->data, (const char *[]){"score"}, 1,
                          refit->source_scores, &refit->performance, err) ||
        !trainer_finish(&job->trainer, err))
        return false;
    fprintf(stderr, "Bands: %s", bands->names[0]);
    for (size_t i = 1; i < bands->count; i++)
        fprintf(stderr, ", %s from %.6g", bands->names[i], bands->cuts[i - 1]);
    fputc('\n', stderr);
    return true;
}

static bool run(struct job *job, const char *model, const char *path, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    struct refit *refit = &job->refit;
    if (!trainer_start(trainer, err) || !outcome_options_read(&job->outcome, trainer, err) ||
        !trainer_will_read(trainer, model, err) ||
        !(job->source = model_and_text_from_operand(model, &job->source_text, err)) ||
        !settle_plan(job, err) || !read_people(job, path, err))
        return false;
    note_same_people(job);
    if (refit->plan.part == REFIT_CUTS)
        return refit_cuts(refit, err) && refit_write(refit, &trainer->artefact, err) &&
               finish_cuts(job, err);
    return refit_equation(refit, err) && refit_write(refit, &trainer->artefact, err) &&
           predictions_save_outputs(&job->outcome, trainer, &refit->data, &refit->outputs,
                                    &refit->performance, err) &&
           trainer_finish(trainer, err);
}

bool command_train_refit(int argc, char **argv, struct error *err)
{
    struct job job = {.part = "weights"};
    trainer_open(&job.trainer, NULL);
    outcome_options_open(&job.outcome, OUTCOME_BINARY | OUTCOME_TIMED);
    job.refit = (struct refit){&job.trainer.training, &job.trainer.arena};
    const struct option_row *mapping = mapping_flags_declare(&job.mapping);
    const struct option_row *genotypes = genotype_flags_declare(&job.genotypes);
    const struct option_row options[] = {
        {"only", OPTION_TEXT, &job.part, "PART",
         "weights (the default), calibration (intercept and slope), intercept or cuts"},
        {"keep", OPTION_TEXT, &job.keep_list, "A,B,...", "Terms whose weights stay as they are"},
        {"rule", OPTION_TEXT, &job.rule, "RULE",
         "For cuts: nearest-corner, miss-no-case, quantiles or, with --time, log-rank"},
        mapping[0],
        mapping[1],
        mapping[2],
        genotypes[0],
        genotypes[1],
        genotypes[2],
        genotypes[3],
        genotypes[4],
        {0},
    };
    const struct usage usage = {
        command_name,
        "MODEL FILE",
        2,
        2,
        "Estimates a model again on a table of its inputs, and writes the artefact of its next\n"
        "version. MODEL is a shipped model's name or an artefact's path.",
        {options, job.outcome.options, job.trainer.options}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    check_usage(&job);
    job.outcome.finds_cuts = job.refit.plan.part == REFIT_CUTS;
    const bool trained = run(&job, operands.items[0], operands.items[1], err);
    buffer_close(&job.file);
    buffer_close(&job.source_text);
    model_close(job.source);
    trainer_close(&job.trainer);
    return trained;
}
