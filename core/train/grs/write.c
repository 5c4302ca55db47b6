/* The served model as an artefact. Its variants are bounded: a patient who lacks one gets a range.
 */
#include "core/genetics/draft.h"
#include "core/model/lexer.h"
#include "core/train/grs/grs.h"
#include "core/train/regression.h"

#include <math.h>

static size_t family_terms(const struct grs *grs)
{
    return grs->served >= GRS_SCORES ? grs->study.data.design.columns : 0;
}

static void write_settings(struct writer *writer, const struct grs *grs)
{
    const struct grs_settings *settings = &grs->study.settings;
    write_object(writer, "settings");
    write_text(writer, "outcome", grs->study.data.outcome_name);
    write_text(writer, "serve", grs_model_names[grs->served]);
    write_number(writer, "min_call_rate", settings->floors.call_rate);
    write_number(writer, "min_frequency", settings->floors.minor_frequency);
    write_number(writer, "hwe_p", settings->floors.hardy_weinberg_p);
    write_number(writer, "association_p", settings->association_p);
    write_number(writer, "max_r2", settings->max_r2);
    write_number(writer, "select", settings->select_above);
    write_integer(writer, "max_variants", (int64_t)settings->max_variants);
    outputs_write_settings(writer, &grs->outputs);
    write_object_end(writer);
}

static bool write_equation(struct writer *writer, const struct grs *grs, struct arena *arena,
                           struct error *err)
{
    const size_t genetic = grs->design.columns - family_terms(grs);
    struct dataset_term terms[DATASET_MAX_TERMS];
    struct buffer spelling = {0};
    bool ok = true;
    for (size_t j = 0; ok && j < genetic; j++) {
        spelling.size = 0;
        spell_name(&spelling, grs->design.names[j]);
        ok = buffer_check(&spelling, err) &&
             (terms[j].expression = arena_copy(arena, spelling.data, spelling.size, err));
    }
    buffer_close(&spelling);
    memcpy(terms + genetic, grs->study.data.terms, family_terms(grs) * sizeof *terms);
    if (ok)
        outputs_write_equation(writer, &grs->outputs,
                               &(struct dataset){.design = grs->design, .terms = terms});
    return ok;
}

static bool write_scores(struct writer *writer, const struct grs *grs, struct arena *arena,
                         struct error *err)
{
    const char *relative = arena_print(arena, err, "exp(sum.log_odds_ratio - %.17g)",
                                       grs_log_mean_odds(&grs->selection));
    if (!relative)
        return false;
    artefact_begin_output(writer, grs_score_names[GRS_COUNT], "index", "sum.risk_allele",
                          "The number of risk alleles: cGRS.");
    write_object_end(writer);
    artefact_begin_output(writer, grs_score_names[GRS_WEIGHTED], "index", "sum.odds_ratio",
                          "Risk alleles, each weighted by its odds ratio: wGRS1.");
    write_object_end(writer);
    artefact_begin_output(writer, grs_score_names[GRS_RELATIVE], "relative_risk", relative,
                          "The product of the risk alleles' odds ratios, relative to the average "
                          "of the training controls: wGRS2.");
    write_object_end(writer);
    return true;
}

/* A made-up patient, whose copies go round 0, 1 and 2 from another start in each check. */
static void write_check(struct writer *writer, const struct grs *grs, const struct spread *spread,
                        size_t probe)
{
    const struct dataset *data = &grs->study.data;
    const size_t variants = grs->selection.count;
    const size_t genetic = grs->design.columns - family_terms(grs);
    const double *weights = grs->fit.coefficients + 1;
    const double pattern[] = {(double)(probe % 3), (double)((probe + 1) % 3),
                              (double)((probe + 2) % 3)};
    double copies[GRS_MAX_VARIANTS] = {0}, scores[GRS_REGRESSION];
    for (size_t k = 0; k < variants; k++)
        copies[k] = pattern[k % 3];
    grs_scores(&grs->selection, copies, scores);
    const size_t score = grs->served % GRS_SCORES;
    double linear = grs->fit.coefficients[0];
    for (size_t j = 0; j < genetic; j++)
        linear += weights[j] * (score == GRS_REGRESSION ? copies[j] : scores[score]);
    write_object(writer, NULL);
    write_object(writer, "inputs");
    if (family_terms(grs)) {
        const double value = predictor_probe(data->predictors, spread, probe);
        predictor_write_value(writer, data->predictors, value);
        for (size_t j = 0; j < family_terms(grs); j++)
            linear += weights[genetic + j] * dataset_term_value(&data->terms[j], value);
    }
    if (variants) {
        write_object(writer, "genotypes");
        for (size_t k = 0; k < variants; k++)
            genotype_write(writer, grs->selection.selected[k]->label,
                           &grs->selection.selected[k]->variant, copies[k]);
        write_object_end(writer);
    }
    write_object_end(writer);
    struct outputs all = grs->outputs;
    double expected[COUNT_OF(all.names)];
    outputs_evaluate(&all, linear, expected);
    for (size_t i = 0; variants && i < GRS_REGRESSION; i++) {
        expected[all.count] = scores[i];
        all.names[all.count++] = grs_score_names[i];
    }
    artefact_write_expected(writer, all.names, expected, all.count);
    write_object_end(writer);
}

static void write_genetics(struct writer *writer, const struct grs_selection *selection)
{
    struct variant variants[GRS_MAX_VARIANTS];
    double ones[GRS_MAX_VARIANTS], ratios[GRS_MAX_VARIANTS], logs[GRS_MAX_VARIANTS];
    for (size_t k = 0; k < selection->count; k++) {
        variants[k] = selection->selected[k]->variant;
        ones[k] = 1;
        ratios[k] = selection->selected[k]->odds_ratio.value;
        logs[k] = log(ratios[k]);
    }
    const struct weight_draft weights[] = {
        {"risk_allele", ones}, {"odds_ratio", ratios}, {"log_odds_ratio", logs}};
    genetics_write(writer, &(struct genetics_draft){.bounded = true,
                                                    .population = "The training controls",
                                                    .variants = variants,
                                                    selection->count,
                                                    weights,
                                                    COUNT_OF(weights)});
}

static bool write_about(struct writer *writer, struct training *training, const struct grs *grs,
                        struct arena *arena, struct error *err)
{
    const struct dataset *data = &grs->study.data;
    artefact_begin(writer, training, "logistic", "grs", data->outcome_name);
    regression_write_counts(writer, data);
    write_settings(writer, grs);
    write_object(writer, "performance");
    performance_write(writer, data, &grs->performance[grs->served]);
    write_object_end(writer);
    outputs_write_coefficients(writer, &grs->fit, grs->design.names);
    if (!grs_write_report(writer, training, grs, arena, err))
        return false;
    artefact_end_about(writer, training);
    return true;
}

bool grs_write(struct training *training, const struct grs *grs, const struct band_plan *bands,
               struct arena *arena, struct buffer *out, struct error *err)
{
    const struct dataset *data = &grs->study.data;
    struct writer *writer = &(struct writer){out, .pretty = true};
    const size_t inputs = family_terms(grs) > 0;
    struct spread spread = {0};
    if (!write_about(writer, training, grs, arena, err))
        return false;
    artefact_write_inputs(writer, data->predictors, inputs, data->rows, &spread);
    if (!write_equation(writer, grs, arena, err))
        return false;
    write_object(writer, "outputs");
    outputs_write_members(writer, &grs->outputs);
    if (grs->selection.count && !write_scores(writer, grs, arena, err))
        return false;
    write_object_end(writer);
    artefact_write_bands(writer, bands, "probability");
    write_array(writer, "checks");
    const size_t probes = inputs ? predictor_probes(data->predictors, &spread) : 0;
    for (size_t probe = 0; probe < probes || probe < 3; probe++)
        write_check(writer, grs, &spread, probe);
    write_array_end(writer);
    if (grs->selection.count)
        write_genetics(writer, &grs->selection);
    return artefact_finish(writer, NULL, err);
}
