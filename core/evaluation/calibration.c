/* The sections that take the scores as probabilities. */
#include "core/stats/calibration.h"

#include "core/evaluation/analysis.h"

#include <math.h>

enum { GROUPS = 10, LEAST_GROUP_ROWS = 10, THRESHOLDS = 99 };

/* Why a score cannot be read as the probability of this outcome, or NULL. */
static const char *obstacle(const struct analysis *analysis, size_t score)
{
    const struct scores *scores = &analysis->observations->scores[score];
    const struct study *study = analysis->study;
    if (!scores->is_probability)
        return "is not a probability";
    if (analysis->observations->time && !analysis->weight)
        return "has no horizon at which to compare it with censored outcomes";
    const double years = study->units_a_year > 0 ? study->horizon / study->units_a_year
                                                 : analysis->observations->scores[0].horizon_years;
    if (analysis->weight && years > 0 && scores->horizon_years > 0 &&
        fabs(years / scores->horizon_years - 1) > 0.01)
        return "is a risk by another horizon";
    return NULL;
}

bool analysis_can_calibrate(const struct analysis *analysis, size_t score)
{
    return !obstacle(analysis, score) && analysis_has_roc(analysis) &&
           !analysis->study->case_control;
}

static struct estimate risk_by(const struct survival_curve *curve, double horizon)
{
    const struct estimate survival = survival_at(curve, horizon);
    return (struct estimate){1 - survival.value, survival.standard_error, 1 - survival.high,
                             1 - survival.low, NAN};
}

static bool write_groups(const struct analysis *analysis, size_t score, struct arena *scratch,
                         struct error *err)
{
    struct writer *writer = analysis->writer;
    const struct ranking *ranking = &analysis->ranking[score];
    const size_t most = ranking->count / LEAST_GROUP_ROWS;
    double cuts[GROUPS - 1];
    struct odds_group groups[GROUPS];
    const size_t count = 1 + ranking_cuts(ranking, most < GROUPS ? most : GROUPS, cuts);
    odds_groups(&analysis->roc[score], cuts, count - 1, groups);
    const struct survival_curve *curves = NULL;
    if (analysis->weight) {
        const uint32_t *group = ranking_groups(ranking, cuts, count - 1, scratch, err);
        if (!group || !(curves = kaplan_meier(&analysis->follow_up, group, count, scratch, err)))
            return false;
    }
    write_array(writer, "groups");
    for (size_t i = 0; i < count; i++) {
        const double rows = curves ? (double)curves[i].rows : groups[i].cases + groups[i].controls;
        write_object(writer, NULL);
        write_number(writer, "n", rows);
        write_number(writer, "predicted", groups[i].mean);
        write_estimate(writer, "observed",
                       curves ? risk_by(&curves[i], analysis->study->horizon)
                              : estimate_proportion(groups[i].cases, rows));
        write_object_end(writer);
    }
    write_array_end(writer);
    if (!curves) {
        const struct chi_square test = hosmer_lemeshow(groups, count);
        write_chi_square(writer, "hosmer_lemeshow", test);
        write_chi_square(writer, "hosmer_lemeshow_if_fitted_here",
                         chi_square_test(test.value, test.freedom - 2));
    }
    return true;
}

static bool write_overall(const struct analysis *analysis, size_t score, struct arena *scratch,
                          struct error *err)
{
    struct writer *writer = analysis->writer;
    const double *values = analysis->observations->scores[score].values;
    const size_t rows = analysis->observations->rows;
    struct estimate observed = estimate_proportion((double)analysis->cases, (double)rows);
    double variance = observed.value * (1 - observed.value) / (double)rows;
    if (analysis->weight) {
        const struct survival_curve *all =
            kaplan_meier(&analysis->follow_up, NULL, 1, scratch, err);
        if (!all)
            return false;
        observed = risk_by(all, analysis->study->horizon);
        variance = observed.standard_error * observed.standard_error;
    }
    const double expected = moments_of(values, rows).mean;
    write_estimate(writer, "observed", observed);
    write_number(writer, "expected", expected);
    write_estimate(writer, "observed_over_expected",
                   observed_over_expected(observed.value, variance, expected));
    write_estimate(writer, "brier", brier_score(values, analysis->outcome, analysis->weight, rows));
    return true;
}

static bool write_line(struct analysis *analysis, size_t score, struct arena *scratch,
                       struct error *err)
{
    const struct observations *observations = analysis->observations;
    const struct scores *scores = &observations->scores[score];
    struct recalibration line;
    if (!(analysis->weight ? recalibrate_censored(scores->values, observations->time,
                                                  observations->outcome, observations->rows,
                                                  analysis->study->horizon, &line, scratch, err)
                           : recalibrate_binary(scores->values, observations->outcome,
                                                observations->rows, &line, scratch, err)))
        return false;
    /* Sampling on the outcome moves the intercept alone. */
    if (!analysis->weight && !analysis->study->case_control)
        write_estimate(analysis->writer, "intercept", line.intercept);
    write_estimate(analysis->writer, "slope", line.slope);
    if (isnan(line.slope.value))
        analysis_omit(analysis, "calibration_slope",
                      "There is no calibration slope for %s: its scores are all tied, or separate "
                      "the outcomes completely.",
                      scores->label);
    else if (line.certain_rows)
        analysis_warn(analysis, "certain_scores",
                      "The calibration intercept and slope of %s leave out %zu rows whose "
                      "probability is exactly 0 or 1.",
                      scores->label, line.certain_rows);
    return true;
}

bool write_calibration(struct analysis *analysis, size_t score, struct arena *scratch,
                       struct error *err)
{
    const struct scores *scores = &analysis->observations->scores[score];
    const struct model *model = scores->source.model;
    if (obstacle(analysis, score))
        return analysis_omit(analysis, "calibration", "There is no calibration for %s, which %s.",
                             scores->label, obstacle(analysis, score));
    if (!analysis_has_roc(analysis))
        return true;
    write_object(analysis->writer, "calibration");
    const bool absolute = !analysis->study->case_control;
    const bool ok = write_line(analysis, score, scratch, err) &&
                    (!absolute || (write_overall(analysis, score, scratch, err) &&
                                   write_groups(analysis, score, scratch, err)));
    write_object_end(analysis->writer);
    if (!absolute && score == 0)
        analysis_omit(analysis, "calibration",
                      "There is no net benefit, and no calibration but the slope: they need the "
                      "true prevalence, which a case-control design does not show.");
    if (absolute && model && model->outputs[model->primary].type == OUTPUT_CASE_CONTROL_SCORE)
        analysis_warn(analysis, "case_control_score",
                      "%s was fitted on a case-control mix. Its calibration here shows how far it "
                      "is from a risk for these patients, which it does not claim to be.",
                      model->name);
    return ok;
}

bool section_calibration(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    return write_calibration(analysis, 0, scratch, err);
}

/* Thresholds go up to 0.99, or to a tenth or a hundredth of that where risks are small. */
static double threshold_at(const struct analysis *analysis, size_t index)
{
    const double high = ranking_quantile(&analysis->ranking[0], 0.95);
    return (double)(index + 1) / (high > 0.1 ? 100 : high > 0.01 ? 1000 : 10000);
}

static void write_net_benefits(struct analysis *analysis, const char *key, size_t score)
{
    double benefits[THRESHOLDS];
    for (size_t i = 0; i < THRESHOLDS; i++) {
        const double threshold = threshold_at(analysis, i);
        benefits[i] = net_benefit(roc_at_cut(&analysis->roc[score], threshold), threshold);
    }
    write_numbers(analysis->writer, key, benefits, THRESHOLDS);
}

bool section_net_benefit(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    (void)scratch, (void)err;
    if (!analysis_can_calibrate(analysis, 0))
        return true;
    double thresholds[THRESHOLDS], treating_all[THRESHOLDS];
    for (size_t i = 0; i < THRESHOLDS; i++) {
        thresholds[i] = threshold_at(analysis, i);
        treating_all[i] = net_benefit(roc_at_level(&analysis->roc[0], 0), thresholds[i]);
    }
    write_object(analysis->writer, "net_benefit");
    write_numbers(analysis->writer, "thresholds", thresholds, THRESHOLDS);
    write_numbers(analysis->writer, "treat_all", treating_all, THRESHOLDS);
    write_net_benefits(analysis, "score", 0);
    if (analysis->observations->score_count == 2 && analysis_can_calibrate(analysis, 1))
        write_net_benefits(analysis, "against", 1);
    write_object_end(analysis->writer);
    return true;
}
