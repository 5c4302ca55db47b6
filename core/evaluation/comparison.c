/* The section that holds the score against a second one, on the same rows. */
#include "core/evaluation/analysis.h"
#include "core/stats/concordance.h"
#include "core/stats/reclassification.h"

#include <math.h>

static bool compare_aucs(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    struct writer *writer = analysis->writer;
    struct estimate difference = roc_auc_difference(&analysis->roc[0], &analysis->roc[1]);
    write_estimate(writer, "auc", roc_auc(&analysis->roc[1]));
    write_estimate(writer, "auc_difference", difference);
    write_number(writer, "delong_p", difference.p);
    if (analysis->study->replicates && !analysis->weight) {
        if (!bootstrap_auc(analysis, true, difference.value, &difference, scratch, err))
            return false;
        write_estimate(writer, "auc_difference_bootstrap", difference);
        write_number(writer, "bootstrap_p", difference.p);
    }
    write_roc_curve(writer, &analysis->roc[1]);
    return true;
}

static bool compare_concordance(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    struct concordance each[2];
    for (size_t i = 0; i < 2; i++)
        if (!concordance_make(&analysis->follow_up, &analysis->ranking[i], &each[i], scratch, err))
            return false;
    write_estimate(analysis->writer, "c_index", each[1].c);
    write_estimate(analysis->writer, "c_index_difference", concordance_difference(each, each + 1));
    return true;
}

static void write_nri(const struct analysis *analysis, const char *key, const char *categories,
                      const struct risk_scale scales[2], bool from_outcomes)
{
    struct writer *writer = analysis->writer;
    struct reclassification nri =
        net_reclassification(scales[0], scales[1], analysis->outcome, analysis->observations->rows);
    if (from_outcomes)
        nri.total.p = nri.cases.p = nri.controls.p = NAN;
    write_object(writer, key);
    write_optional_text(writer, "categories", categories);
    write_bool(writer, "chosen_from_outcomes", from_outcomes);
    write_estimate(writer, "total", nri.total);
    write_estimate(writer, "cases", nri.cases);
    write_estimate(writer, "controls", nri.controls);
    write_object_end(writer);
}

static enum output_type type_of(const struct model *model)
{
    return model->outputs[model->primary].type;
}

/* Whether 0.1 means the same in both, so that a change of score is a change of risk. */
static bool share_a_scale(const struct scores scores[2])
{
    const struct model *first = scores[0].source.model, *second = scores[1].source.model;
    return scores[0].is_probability && scores[1].is_probability &&
           (!first || !second ||
            (type_of(first) == type_of(second) &&
             scores[0].horizon_years == scores[1].horizon_years));
}

static bool share_bands(const struct observations *observations)
{
    const struct scores *scores = observations->scores;
    bool shared =
        scores[0].bands && scores[1].bands && scores[0].band_count == scores[1].band_count;
    for (size_t row = 0; shared && row < observations->rows; row++)
        shared = fmax(scores[0].bands[row], scores[1].bands[row]) < (double)scores[0].band_count;
    return shared;
}

static void write_categorical_nri(const struct analysis *analysis)
{
    const struct study *study = analysis->study;
    const struct scores *scores = analysis->observations->scores;
    double nearest[2];
    struct risk_scale given[2], banded[2], chosen[2];
    for (size_t i = 0; i < 2; i++) {
        nearest[i] = roc_nearest_corner(&analysis->roc[i]).cut;
        given[i] = (struct risk_scale){scores[i].values, study->cut_values, study->cut_count};
        banded[i] = (struct risk_scale){scores[i].bands};
        chosen[i] = (struct risk_scale){scores[i].values, &nearest[i], 1};
    }
    if (study->cut_count && share_a_scale(scores))
        write_nri(analysis, "categorical_nri", "given", given, false);
    else if (share_bands(analysis->observations))
        write_nri(analysis, "categorical_nri", "bands", banded, false);
    else
        write_nri(analysis, "categorical_nri", "nearest_corner", chosen, true);
}

static bool reclassify(struct analysis *analysis)
{
    const struct observations *observations = analysis->observations;
    const struct scores *scores = observations->scores;
    if (observations->time)
        return analysis_omit(analysis, "reclassification",
                             "The NRI and IDI are not computed on censored outcomes.");
    if (!analysis_has_roc(analysis))
        return true;
    write_categorical_nri(analysis);
    if (!share_a_scale(scores))
        return analysis_omit(analysis, "continuous_nri_and_idi",
                             "There is no continuous NRI or IDI: they need two probabilities of "
                             "the same event by the same time.");
    write_nri(analysis, "continuous_nri", NULL,
              (const struct risk_scale[]){{scores[0].values}, {scores[1].values}}, false);
    write_estimate(analysis->writer, "idi",
                   integrated_improvement(scores[0].values, scores[1].values, analysis->outcome,
                                          observations->rows));
    return true;
}

bool section_comparison(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    const struct observations *observations = analysis->observations;
    if (observations->score_count < 2)
        return true;
    write_object(analysis->writer, "comparison");
    write_scores_identity(analysis->writer, "against", &observations->scores[1]);
    const bool ok = (!analysis_has_roc(analysis) || compare_aucs(analysis, scratch, err)) &&
                    (!observations->time || compare_concordance(analysis, scratch, err)) &&
                    reclassify(analysis) && write_calibration(analysis, 1, scratch, err);
    write_object_end(analysis->writer);
    return ok;
}
