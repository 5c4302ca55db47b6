/* oncorisk train pathway. */
#include "core/train/pathway/pathway.h"
#include "server/cli/commands.h"
#include "server/cli/trainer_outcome.h"

#include <math.h>
#include <stdio.h>

enum { MAX_RESAMPLINGS = 1000, MAX_COMPONENTS = 100, MAX_SNPS = 900, MAX_FLANK_BASES = 10000000 };

struct job {
    struct trainer trainer;
    struct study_sources sources;
    struct text_list gwas[SET_COUNT];
    const char *build, *predictions;
    int64_t resamplings, max_components, max_snps, flank;
    struct pathway_model model;
};

static bool settle(struct job *job, const struct option_row *tuning, struct error *err)
{
    struct study_sources *sources = &job->sources;
    struct ladder_settings *settings = &job->model.settings;
    if (!trainer_check_shares(tuning, err) || !trainer_read_build(job->build, &sources->build, err))
        return false;
    for (size_t set = 0; set < SET_COUNT; set++)
        sources->gwas[set] = (struct gwas_files){job->gwas[set].items, job->gwas[set].count};
    sources->gene_map.flank_bases = (uint32_t)job->flank;
    settings->training = &job->trainer.training;
    settings->resamplings = (size_t)job->resamplings;
    settings->max_components = (size_t)job->max_components;
    settings->max_snps = (size_t)job->max_snps;
    return trainer_check_count("resamplings", job->resamplings, 1, MAX_RESAMPLINGS, err) &&
           trainer_check_count("max-components", job->max_components, 1, MAX_COMPONENTS, err) &&
           trainer_check_count("max-snps", job->max_snps, 1, MAX_SNPS, err) &&
           trainer_check_count("flank", job->flank, 0, MAX_FLANK_BASES, err);
}

static bool hash_files(struct job *job, struct error *err)
{
    const struct study_sources *sources = &job->sources;
    const char *const cohorts[][2] = {{"genotypes", sources->genotypes},
                                      {"test_genotypes", sources->test_genotypes},
                                      {"reference", sources->reference}};
    const char *const tables[][2] = {
        {"phenotypes", sources->phenotypes}, {"test_phenotypes", sources->test_phenotypes},
        {"genes", sources->gene_map.genes},  {"eqtl", sources->gene_map.eqtl},
        {"pathways", sources->gene_sets},
    };
    training_progress(&job->trainer.training, "hashing the files", 0, 1);
    for (size_t i = 0; i < COUNT_OF(cohorts); i++)
        if (cohorts[i][1] && !trainer_hash_cohort(&job->trainer, cohorts[i][0], cohorts[i][1], err))
            return false;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i][1] && !trainer_hash_file(&job->trainer, tables[i][0], tables[i][1], err))
            return false;
    for (size_t set = 0; set < SET_COUNT; set++)
        for (size_t i = 0; i < job->gwas[set].count; i++)
            if (!trainer_hash_file(&job->trainer, set_names[set], job->gwas[set].items[i], err))
                return false;
    return true;
}

static bool save_predictions(struct job *job, struct error *err)
{
    const struct predictors *predictors = &job->model.assembly.predictors;
    const struct learnt_rung *served = pathway_served(&job->model);
    const size_t rows = predictors->clinical.rows, training = predictors->training_count;
    const char **samples;
    double *values;
    if (!ARENA_NEW(&job->trainer.arena, samples, rows, err) ||
        !ARENA_NEW(&job->trainer.arena, values, rows * PATHWAY_OUTPUTS, err))
        return false;
    for (size_t row = 0; row < rows; row++) {
        const struct study_cohort *cohort =
            row < training ? &job->model.study.training : &job->model.study.test;
        samples[row] = study_sample(cohort, row < training ? row : row - training);
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            values[row * PATHWAY_OUTPUTS + k] = matrix_column(&served->probabilities, k)[row];
        values[row * PATHWAY_OUTPUTS + SUBTYPE_COUNT] =
            served->predictions[FORM_MULTINOMIAL].score[row];
    }
    return predictions_save(
        &(struct outcome_options){.predictions = job->predictions},
        &(struct dataset){rows, .samples = samples, .events = predictors->is_case},
        pathway_output_names, PATHWAY_OUTPUTS, values, &(struct performance){0}, err);
}

static void print_row(const struct rung_performance *row, size_t form, bool is_reference)
{
    fprintf(stderr, "   %-12s %.3f (%.3f to %.3f)", form_names[form], row->auc.value, row->auc.low,
            row->auc.high);
    if (is_reference)
        fprintf(stderr, " %9s %7s", "ref.", "ref.");
    else
        fprintf(stderr, " %9.2g %6.1f%%", row->auc_gain.p, 100 * row->reclassification.value);
    fprintf(stderr, " %7.3f\n", row->kappa.value);
}

static void print_comparison(const struct pathway_model *model)
{
    const struct comparison *table = model->on_test.people ? &model->on_test : &model->in_folds;
    if (!table->people)
        return;
    fprintf(stderr, "\n%-15s %-22s %9s %7s %7s\n",
            model->on_test.people ? "Test cohort" : "Cross-validated", "AUC (95% CI)", "P", "NRI",
            "Kappa");
    for (size_t rung = 0; rung < RUNG_COUNT; rung++) {
        fprintf(stderr, "%zu. %s\n", rung + 1, rung_titles[rung]);
        for (size_t form = 0; form < FORM_COUNT; form++)
            print_row(&table->rungs[rung][form], form, rung == RUNG_SNPS && form == FORM_BINOMIAL);
    }
    fputs("Model 6's odds ratios by decile, against the lowest\n", stderr);
    for (size_t form = 0; form < FORM_COUNT; form++) {
        fprintf(stderr, "   %-12s", form_names[form]);
        for (size_t i = 1; i < table->decile_counts[form]; i++) {
            const double ratio = odds_ratio(&table->deciles[form][i], table->deciles[form]).value;
            fprintf(stderr, isnan(ratio) ? "     -" : " %5.2f", ratio);
        }
        fputc('\n', stderr);
    }
}

static bool run(struct job *job, const struct option_row *tuning, struct error *err)
{
    struct trainer *trainer = &job->trainer;
    if (!trainer_start(trainer, err) ||
        !trainer_will_write(trainer, "--predictions", job->predictions, err) ||
        !settle(job, tuning, err) || !hash_files(job, err) ||
        !pathway_train(&trainer->training, &job->sources, &job->model, err) ||
        !pathway_write(&job->model, &trainer->artefact, err) || !save_predictions(job, err) ||
        !trainer_finish(trainer, err))
        return false;
    print_comparison(&job->model);
    return true;
}

bool command_train_pathway(int argc, char **argv, struct error *err)
{
    struct job job = {
        .sources = {.floors = {0.9, 0.05, 1e-4}, .gwas_p = 0.05, .conditional_p = 0.001},
        .resamplings = 100,
        .max_components = 30,
        .max_snps = 300,
        .model.settings.filter_p = 0.05,
    };
    struct study_sources *sources = &job.sources;
    trainer_open(&job.trainer, "lung-pathway");
    job.trainer.folds = 5;
    const struct option_row files[] = {
        {"phenotypes", OPTION_TEXT, &sources->phenotypes, "FILE",
         "Each person's sample, age, sex, pack_years and diagnosis", true},
        {"outcome", OPTION_TEXT, &sources->outcome, "COLUMN",
         "The diagnosis, if it has another name"},
        {"overall", OPTION_LIST, &job.gwas[SET_OVERALL], "FILE",
         "A GWAS of all lung cancer; repeat it for a meta-analysis", true},
        {"adenocarcinoma", OPTION_LIST, &job.gwas[SET_ADENOCARCINOMA], "FILE", "Likewise", true},
        {"squamous", OPTION_LIST, &job.gwas[SET_SQUAMOUS], "FILE", "Likewise", true},
        {"genes", OPTION_TEXT, &sources->gene_map.genes, "FILE",
         "Each gene's chromosome, start and end, on the genotypes' build", true},
        {"eqtl", OPTION_TEXT, &sources->gene_map.eqtl, "FILE", "Pairs of snp and gene"},
        {"pathways", OPTION_TEXT, &sources->gene_sets, "FILE", "Gene sets, as GMT", true},
        {"test-phenotypes", OPTION_TEXT, &sources->test_phenotypes, "FILE", "A test cohort's"},
        {"test-genotypes", OPTION_TEXT, &sources->test_genotypes, "FILE",
         "Its genotypes, if they are in another file"},
        {"reference", OPTION_TEXT, &sources->reference, "FILE",
         "Genotypes to measure linkage in; by default GENOTYPES"},
        {"build", OPTION_TEXT, &job.build, "NAME",
         "GRCh37 or GRCh38, so that the model also matches by position"},
        {"predictions", OPTION_TEXT, &job.predictions, "FILE",
         "Write the trainer's prediction for each person here"},
        {0},
    };
    const struct option_row tuning[] = {
        {"min-call-rate", OPTION_NUMBER, &sources->floors.call_rate, "SHARE", "Of a variant"},
        {"min-frequency", OPTION_NUMBER, &sources->floors.minor_frequency, "SHARE",
         "Of its rarer allele"},
        {"hwe-p", OPTION_NUMBER, &sources->floors.hardy_weinberg_p, "P",
         "Drop a variant whose Hardy-Weinberg P is below this"},
        {"gwas-p", OPTION_NUMBER, &sources->gwas_p, "P", "Use variants whose GWAS P is below this"},
        {"conditional-p", OPTION_NUMBER, &sources->conditional_p, "P",
         "For the independent SNPs of models 2 and 3"},
        {"flank", OPTION_INTEGER, &job.flank, "BASES",
         "Count this much on either side as inside a gene"},
        {"filter-p", OPTION_NUMBER, &job.model.settings.filter_p, "P",
         "Keep pathways whose t-test is below this"},
        {"max-snps", OPTION_INTEGER, &job.max_snps, "N", "The most that models 2 and 3 try"},
        {"max-components", OPTION_INTEGER, &job.max_components, "N",
         "The most that p, q or r can be"},
        {"resamplings", OPTION_INTEGER, &job.resamplings, "N",
         "80/20 splits that choose those numbers"},
        {"exhaustive", OPTION_FLAG, &job.model.settings.exhaustive, NULL,
         "Try every p, q and r, and every number of SNPs"},
        {0},
    };
    const struct usage usage = {
        "oncorisk train pathway",
        "GENOTYPES",
        1,
        1,
        "Trains Qian's pathway model on a PLINK .bed or a VCF, compares it with the paper's five\n"
        "simpler ones, and writes its artefact.",
        {files, tuning, job.trainer.options}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    sources->genotypes = operands.items[0];
    const bool trained = run(&job, tuning, err);
    pathway_close(&job.model);
    trainer_close(&job.trainer);
    return trained;
}
