/* The sections that need only the order of the scores. */
#include "core/evaluation/analysis.h"
#include "core/stats/kappa.h"
#include "core/stats/resampling.h"

#include <math.h>

struct bootstrap {
    const struct analysis *analysis;
    bool difference;
    double *replicates;
};

static bool replicate_auc(void *context, struct resample *sample, struct error *err)
{
    const struct bootstrap *bootstrap = context;
    double auc[2] = {0};
    for (size_t i = 0; i <= bootstrap->difference; i++)
        if (!roc_auc_among(&bootstrap->analysis->roc[i], sample->train, sample->train_count,
                           &auc[i], sample->scratch, err))
            return false;
    bootstrap->replicates[sample->index] = auc[0] - auc[1];
    return study_continues(bootstrap->analysis->study, err);
}

bool bootstrap_auc(const struct analysis *analysis, bool difference, double value,
                   struct estimate *estimate, struct arena *scratch, struct error *err)
{
    const struct study *study = analysis->study;
    const struct resampling plan = {.scheme = RESAMPLE_BOOTSTRAP,
                                    .rows = analysis->observations->rows,
                                    .strata = analysis->outcome,
                                    .repeats = (size_t)study->replicates,
                                    .seed = (uint64_t)study->seed,
                                    .threads = study->threads};
    struct bootstrap bootstrap = {analysis, difference};
    return ARENA_NEW(scratch, bootstrap.replicates, plan.repeats, err) &&
           resampling_run(&plan, replicate_auc, &bootstrap, err) &&
           bootstrap_estimate(value, bootstrap.replicates, plan.repeats, estimate, scratch, err);
}

bool section_auc(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    if (!analysis_has_roc(analysis))
        return true;
    struct estimate auc = roc_auc(&analysis->roc[0]);
    write_estimate(analysis->writer, "auc", auc);
    if (auc.high < 0.5 || auc.value == 0)
        analysis_warn(analysis, "reversed",
                      "Cases have lower scores than controls. Higher is always taken as riskier: "
                      "check how the score and the outcome are coded.");
    if (analysis->observations->time && !analysis->weight)
        analysis_warn(analysis, "no_horizon",
                      "Without a horizon, the AUC, cuts and odds ratios are for an event at any "
                      "time and ignore censoring. Harrell's C allows for it.");
    if (!analysis->study->replicates)
        return true;
    if (analysis->weight)
        return analysis_omit(analysis, "bootstrap", "The bootstrap is not run at a horizon.");
    if (!bootstrap_auc(analysis, false, auc.value, &auc, scratch, err))
        return false;
    auc.p = NAN;
    write_estimate(analysis->writer, "auc_bootstrap", auc);
    return true;
}

/* Both ends, and a point whenever the curve has gone a fraction of its way since the last. */
void write_roc_curve(struct writer *writer, const struct roc *roc)
{
    const size_t levels = roc->ranking.levels;
    const struct tally total = roc->below[levels];
    const double step = levels < CURVE_POINTS ? 0 : 2.0 / CURVE_POINTS;
    double false_rate[CURVE_POINTS + 2] = {0}, true_rate[CURVE_POINTS + 2] = {0};
    size_t count = 1;
    for (size_t level = levels; level-- > 0;) {
        false_rate[count] = 1 - roc->below[level].controls / total.controls;
        true_rate[count] = 1 - roc->below[level].cases / total.cases;
        const double moved =
            false_rate[count] - false_rate[count - 1] + true_rate[count] - true_rate[count - 1];
        count += level == 0 || (moved > step && count <= CURVE_POINTS);
    }
    write_object(writer, "roc");
    write_numbers(writer, "false_positive_rate", false_rate, count);
    write_numbers(writer, "sensitivity", true_rate, count);
    write_object_end(writer);
}

bool section_roc(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    (void)scratch, (void)err;
    if (analysis_has_roc(analysis))
        write_roc_curve(analysis->writer, &analysis->roc[0]);
    return true;
}

/* The usual intervals are for counts of people, which weighted counts are not. */
static void write_counted(const struct analysis *analysis, const char *key,
                          struct estimate estimate)
{
    write_estimate(analysis->writer, key,
                   analysis->weight ? estimate_point(estimate.value) : estimate);
}

static void write_share(const struct analysis *analysis, const char *key, double part, double rest)
{
    write_counted(analysis, key, estimate_proportion(part, part + rest));
}

static void write_cut(const struct analysis *analysis, const char *rule, const char *band,
                      bool from_outcomes, struct confusion at)
{
    struct writer *writer = analysis->writer;
    write_object(writer, NULL);
    write_text(writer, "rule", rule);
    write_optional_text(writer, "band", band);
    write_number(writer, "cut", at.cut);
    write_bool(writer, "chosen_from_outcomes", from_outcomes);
    write_number(writer, "true_positives", at.true_positives);
    write_number(writer, "false_positives", at.false_positives);
    write_number(writer, "false_negatives", at.false_negatives);
    write_number(writer, "true_negatives", at.true_negatives);
    write_share(analysis, "sensitivity", at.true_positives, at.false_negatives);
    write_share(analysis, "specificity", at.true_negatives, at.false_positives);
    if (!analysis->study->case_control) {
        write_share(analysis, "ppv", at.true_positives, at.false_positives);
        write_share(analysis, "npv", at.true_negatives, at.false_negatives);
    }
    write_counted(analysis, "kappa", kappa_of_confusion(at));
    write_object_end(writer);
}

/* One group for each band, and a last one for the rows that have none. */
static struct odds_group *tally_bands(const struct analysis *analysis, struct arena *scratch,
                                      struct error *err)
{
    const struct scores *scores = &analysis->observations->scores[0];
    struct odds_group *groups;
    if (!ARENA_NEW(scratch, groups, scores->band_count + 1, err))
        return NULL;
    for (size_t row = 0; row < analysis->observations->rows; row++) {
        struct odds_group *group = &groups[(size_t)scores->bands[row]];
        const double weight = analysis->weight ? analysis->weight[row] : 1;
        group->cases += weight * analysis->outcome[row];
        group->controls += weight * !analysis->outcome[row];
    }
    return groups;
}

static bool write_band_cuts(const struct analysis *analysis, struct arena *scratch,
                            struct error *err)
{
    const struct scores *scores = &analysis->observations->scores[0];
    const struct odds_group *groups = tally_bands(analysis, scratch, err);
    for (size_t first = 1; groups && first < scores->band_count; first++) {
        struct confusion at = {.cut = scores->cuts ? scores->cuts[first - 1] : NAN};
        for (size_t i = 0; i < scores->band_count; i++) {
            *(i < first ? &at.false_negatives : &at.true_positives) += groups[i].cases;
            *(i < first ? &at.true_negatives : &at.false_positives) += groups[i].controls;
        }
        if (analysis->study->cut_count)
            write_cut(analysis, "given", NULL, false, at);
        else
            write_cut(analysis, "band", scores->band_names[first], false, at);
    }
    return groups;
}

bool section_cuts(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    if (!analysis_has_roc(analysis))
        return true;
    const struct roc *roc = &analysis->roc[0];
    write_array(analysis->writer, "cuts");
    if (analysis->observations->scores[0].bands && !write_band_cuts(analysis, scratch, err))
        return false;
    if (analysis->study->top)
        write_cut(analysis, "top", NULL, false, roc_top(roc, (size_t)analysis->study->top));
    write_cut(analysis, "nearest_corner", NULL, true, roc_nearest_corner(roc));
    write_cut(analysis, "misses_no_case", NULL, true, roc_missing_no_case(roc));
    write_array_end(analysis->writer);
    if (analysis->study->case_control)
        analysis_omit(analysis, "predictive_values",
                      "There are no predictive values: they need the true prevalence, which a "
                      "case-control design does not show.");
    return true;
}

/* The reference is the lowest group that has both cases and controls. */
static void write_odds_table(struct writer *writer, const char *key,
                             const struct odds_group *groups, size_t count,
                             const char *const *names)
{
    size_t reference = 0;
    while (reference + 1 < count &&
           !(groups[reference].cases > 0 && groups[reference].controls > 0))
        reference++;
    write_object(writer, key);
    write_array(writer, "groups");
    for (size_t i = 0; i < count; i++) {
        write_object(writer, NULL);
        if (names) {
            write_text(writer, "name", names[i]);
        } else {
            write_number(writer, "lowest", groups[i].lowest);
            write_number(writer, "highest", groups[i].highest);
        }
        write_number(writer, "cases", groups[i].cases);
        write_number(writer, "controls", groups[i].controls);
        const struct estimate ratio = odds_ratio(&groups[i], &groups[reference]);
        const bool is_reference = i == reference && !isnan(ratio.value);
        write_bool(writer, "reference", is_reference);
        write_estimate(writer, "odds_ratio", is_reference ? estimate_point(1) : ratio);
        write_object_end(writer);
    }
    write_array_end(writer);
    write_chi_square(writer, "trend", odds_trend(groups, count));
    write_object_end(writer);
}

static void write_quantile_odds(const struct analysis *analysis, const char *key, size_t wanted)
{
    double cuts[9];
    struct odds_group groups[10];
    const size_t cut_count = ranking_cuts(&analysis->ranking[0], wanted, cuts);
    odds_groups(&analysis->roc[0], cuts, cut_count, groups);
    write_odds_table(analysis->writer, key, groups, cut_count + 1, NULL);
}

bool section_odds_ratios(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    const struct scores *scores = &analysis->observations->scores[0];
    if (!analysis_has_roc(analysis))
        return true;
    if (analysis->weight)
        return analysis_omit(
            analysis, "odds_ratios",
            "At a horizon, the survival and calibration tables take the place of odds ratios.");
    write_object(analysis->writer, "odds_ratios");
    write_quantile_odds(analysis, "deciles", 10);
    write_quantile_odds(analysis, "quartiles", 4);
    if (scores->bands) {
        const struct odds_group *groups = tally_bands(analysis, scratch, err);
        if (!groups)
            return false;
        write_odds_table(analysis->writer, "bands", groups, scores->band_count, scores->band_names);
    }
    write_object_end(analysis->writer);
    return true;
}
