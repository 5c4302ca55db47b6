/* What a pathway artefact says of its training. */
#include "core/train/pathway/pathway.h"

static void write_count(struct writer *writer, const char *key, size_t count)
{
    write_integer(writer, key, (int64_t)count);
}

static void write_settings(struct writer *writer, const struct pathway_model *model)
{
    const struct study_sources *sources = model->study.sources;
    const struct ladder_settings *settings = &model->settings;
    write_object(writer, "settings");
    write_number(writer, "min_call_rate", sources->floors.call_rate);
    write_number(writer, "min_frequency", sources->floors.minor_frequency);
    write_number(writer, "hwe_p", sources->floors.hardy_weinberg_p);
    write_number(writer, "gwas_p", sources->gwas_p);
    write_number(writer, "conditional_p", sources->conditional_p);
    write_count(writer, "flank", sources->gene_map.flank_bases);
    write_number(writer, "filter_p", settings->filter_p);
    write_count(writer, "max_snps", settings->max_snps);
    write_count(writer, "max_components", settings->max_components);
    write_count(writer, "resamplings", settings->resamplings);
    if (model->in_folds.people)
        write_count(writer, "resamplings_in_folds", comparison_resamplings(settings));
    write_bool(writer, "exhaustive", settings->exhaustive);
    write_object_end(writer);
}

static void write_variants(struct writer *writer, const struct pathway_model *model)
{
    const struct pathway_study *study = &model->study;
    write_object(writer, "variants");
    write_count(writer, "genotyped", study->training.lookup.cohort->variant_count);
    write_count(writer, "unscorable", study->unscorable);
    write_count(writer, "uncalled", study->verdicts[QUALITY_UNCALLED]);
    write_count(writer, "rare", study->verdicts[QUALITY_RARE]);
    write_count(writer, "out_of_equilibrium", study->verdicts[QUALITY_DISEQUILIBRIUM]);
    write_count(writer, "used", study->verdicts[QUALITY_PASSED]);
    write_count(writer, "independent", model->assembly.independent_snps);
    write_object_end(writer);
}

static void write_sets(struct writer *writer, const struct pathway_model *model)
{
    write_object(writer, "gwas");
    for (size_t set = 0; set < SET_COUNT; set++) {
        write_object(writer, set_names[set]);
        write_count(writer, "studies", model->study.gwas[set].studies);
        write_count(writer, "variants", model->study.gwas[set].variants);
        write_count(writer, "genes", model->assembly.mapped_genes[set]);
        write_count(writer, "pathways", model->assembly.predictors.effects[set].columns);
        write_count(writer, "past_filter", model->learnt.projections[set].pca.loadings.rows);
        write_object_end(writer);
    }
    write_object_end(writer);
}

static void write_models(struct writer *writer, const struct learnt *learnt)
{
    write_array(writer, "models");
    for (size_t index = 0; index < RUNG_COUNT; index++) {
        const struct learnt_rung *rung = &learnt->rungs[index];
        write_object(writer, NULL);
        write_text(writer, "title", rung_titles[index]);
        if (rung->size.snps)
            write_count(writer, "snps", rung->size.snps);
        for (size_t j = 0; j < PROJECTION_COUNT; j++)
            if (rung->size.components[j])
                write_count(writer, (const char *[]){"p", "q", "r", "p"}[j],
                            rung_components(&rung->size, learnt->projections, j));
        write_numbers(writer, "combination", rung->combination, SUBTYPE_COUNT);
        write_object_end(writer);
    }
    write_array_end(writer);
}

static void write_comparisons(struct writer *writer, const struct pathway_model *model)
{
    static const char *const keys[] = {"cross_validated", "test"};
    const struct comparison *comparisons[] = {&model->in_folds, &model->on_test};
    write_object(writer, "performance");
    write_text(writer, "metric", "auc");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (comparisons[i]->people)
            write_estimate(writer, keys[i],
                           comparisons[i]->rungs[RUNG_SUBTYPES][FORM_MULTINOMIAL].auc);
    write_object_end(writer);
    write_object(writer, "comparison");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!comparisons[i]->people)
            continue;
        write_object(writer, keys[i]);
        comparison_write(writer, comparisons[i]);
        write_object_end(writer);
    }
    write_object_end(writer);
}

void pathway_write_report(struct writer *writer, const struct pathway_model *model)
{
    const struct predictors *predictors = &model->assembly.predictors;
    size_t counts[DISEASE_COUNT] = {0};
    for (size_t row = 0; row < predictors->training_count; row++)
        counts[predictors->disease[row]]++;
    write_count(writer, "rows", predictors->training_count);
    write_count(writer, "events", predictors->training_count - counts[NO_CANCER]);
    write_object(writer, "diagnoses");
    for (size_t disease = 0; disease < DISEASE_COUNT; disease++)
        write_count(writer, disease_names[disease], counts[disease]);
    write_object_end(writer);
    write_settings(writer, model);
    write_variants(writer, model);
    write_sets(writer, model);
    write_models(writer, &model->learnt);
    write_comparisons(writer, model);
}
