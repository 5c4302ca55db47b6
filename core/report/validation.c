#include "core/report/validation.h"

#include "core/base/document.h"
#include "core/base/member.h"

#include <math.h>

static const json_t *member(const struct summary *summary, const char *path)
{
    return member_at(summary->evaluation, path);
}

static const char *text(const struct summary *summary, const char *path)
{
    return member_text(summary->evaluation, path);
}

static const char *number(struct summary *summary, const char *path, enum style style)
{
    return summary_number(summary, summary->evaluation, path, style);
}

static void add_title(struct summary *summary)
{
    const char *title = text(summary, "score.title");
    summary->title = summary_print(summary, "Validation of %s",
                                   member(summary, "predicted") ? text(summary, "predicted")
                                   : *title                     ? title
                                                                : text(summary, "score.label"));
    const char *counts = "";
    if (member(summary, "horizon"))
        counts = summary_print(summary, ": by %s %s, %s had the event and %s were censored",
                               number(summary, "horizon", AS_SCORE),
                               text(summary, member(summary, "time_unit") ? "time_unit" : "time"),
                               number(summary, "cases", AS_COUNT),
                               number(summary, "censored", AS_COUNT));
    else if (member(summary, "time"))
        counts = summary_print(summary, ": %s events", number(summary, "events", AS_COUNT));
    else if (member(summary, "cases"))
        counts =
            summary_print(summary, ": %s cases and %s controls", number(summary, "cases", AS_COUNT),
                          number(summary, "controls", AS_COUNT));
    summary->subtitle = summary_print(
        summary, "Outcome “%s” in a %s of %s%s", text(summary, "outcome"),
        strcmp(text(summary, "design"), "cohort") == 0 ? "cohort" : "case-control sample",
        number(summary, "n", AS_COUNT), counts);
}

static void add_warnings(struct summary *summary)
{
    const json_t *warning;
    const double read = member_number(summary->evaluation, "rows.read");
    const double left_out = read - member_number(summary->evaluation, "rows.used");
    if (left_out > 0)
        summary_say(summary, BLOCK_WARNING, "%.0f of %.0f rows were left out: see “Data”.",
                    left_out, read);
    MEMBER_EACH (warning, member(summary, "warnings"))
        summary_say(summary, BLOCK_WARNING, "%s", member_text(warning, "detail"));
}

static const char *verdict(const struct summary *summary, const char *difference)
{
    const json_t *estimate = member(summary, difference);
    return member_number(estimate, "ci.0") > 0   ? "better than"
           : member_number(estimate, "ci.1") < 0 ? "worse than"
                                                 : "not clearly better or worse than";
}

static void add_findings(struct summary *summary)
{
    const char *name = text(summary, "score.label");
    const bool by_c =
        member(summary, "c_index") && !(member(summary, "horizon") && member(summary, "auc"));
    if (by_c)
        summary_say(
            summary, BLOCK_PARAGRAPH,
            "Of two patients, %s gives the higher score to the one whose event comes first in "
            "%s of pairs; chance is 50%%.",
            name, number(summary, "c_index.value", AS_PERCENT));
    else if (member(summary, "auc"))
        summary_say(summary, BLOCK_PARAGRAPH,
                    "Of a case and a control, %s gives the case the higher score in %s of pairs; "
                    "chance is 50%%.",
                    name, number(summary, "auc.value", AS_PERCENT));
    const char *difference = by_c ? "comparison.c_index_difference" : "comparison.auc_difference";
    if (member(summary, difference))
        summary_say(summary, BLOCK_PARAGRAPH, "At telling patients apart it is %s %s.",
                    verdict(summary, difference), text(summary, "comparison.against.label"));
    const json_t *ratio = member(summary, "calibration.observed_over_expected");
    if (ratio)
        summary_say(summary, BLOCK_PARAGRAPH,
                    "It predicted a risk of %s on average, and %s was observed: %s.",
                    number(summary, "calibration.expected", AS_PERCENT),
                    number(summary, "calibration.observed.value", AS_PERCENT),
                    member_number(ratio, "ci.0") > 1   ? "it underestimates risk in these patients"
                    : member_number(ratio, "ci.1") < 1 ? "it overestimates risk in these patients"
                                                       : "the gap is within chance");
}

static const struct measure {
    const char *name, *short_name, *path, *ideal;
    enum style style;
} measures[] = {
    {"Harrell's C", "C", "c_index", "1", AS_DECIMAL},
    {"Area under the ROC curve (AUC)", "AUC", "auc", "1", AS_DECIMAL},
    {"AUC, by the bootstrap", NULL, "auc_bootstrap", "1", AS_DECIMAL},
    {"Observed / expected", "Observed / expected", "calibration.observed_over_expected", "1",
     AS_RATIO},
    {"Calibration intercept", NULL, "calibration.intercept", "0", AS_RATIO},
    {"Calibration slope", "Slope", "calibration.slope", "1", AS_RATIO},
    {"Brier score", NULL, "calibration.brier", "0", AS_DECIMAL},
    {"Hazard ratio for one unit of score", NULL, "survival.hazard_ratio", "", AS_RATIO},
    {"Cohen's kappa", "Kappa", "kappa", "1", AS_DECIMAL},
    {"Classed rightly", "Classed rightly", "accuracy", "100%", AS_PERCENT},
};

static void add_overview(struct summary *summary)
{
    const json_t *comparison = member(summary, "comparison");
    summary_say(summary, BLOCK_HEADING, "Summary");
    add_findings(summary);
    summary_table(summary, "Measure (95% interval)",
                  member(summary, "score") ? text(summary, "score.label")
                                           : text(summary, "predicted"));
    if (comparison)
        summary_cell(summary, text(summary, "comparison.against.label"));
    summary_cell(summary, "Ideal");
    for (const struct measure *measure = measures; measure < measures + COUNT_OF(measures);
         measure++) {
        if (!member(summary, measure->path) && !member_at(comparison, measure->path))
            continue;
        summary_row(summary, measure->name,
                    summary_estimate(summary, summary->evaluation, measure->path, measure->style));
        if (comparison)
            summary_cell(summary,
                         summary_estimate(summary, comparison, measure->path, measure->style));
        summary_cell(summary, measure->ideal);
    }
}

static void add_comparison(struct summary *summary)
{
    static const char *const rows[][2] = {
        {"Gain in Harrell's C", "c_index_difference"},
        {"Gain in AUC (DeLong)", "auc_difference"},
        {"Gain in AUC (bootstrap)", "auc_difference_bootstrap"},
        {"Net reclassification (NRI), by category", "categorical_nri.total"},
        {"… among cases", "categorical_nri.cases"},
        {"… among controls", "categorical_nri.controls"},
        {"Net reclassification (NRI), continuous", "continuous_nri.total"},
        {"… among cases", "continuous_nri.cases"},
        {"… among controls", "continuous_nri.controls"},
        {"Integrated discrimination improvement (IDI)", "idi"},
    };
    const json_t *comparison = member(summary, "comparison");
    summary_say(summary, BLOCK_HEADING, "Comparison with %s",
                text(summary, "comparison.against.label"));
    summary_table(summary,
                  summary_print(summary, "Above zero favours %s", text(summary, "score.label")),
                  "Estimate (95% interval)", "P");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (member_at(comparison, rows[i][1]))
            summary_row(summary, rows[i][0],
                        summary_estimate(summary, comparison, rows[i][1], AS_DECIMAL),
                        summary_number(summary, member_at(comparison, rows[i][1]), "p", AS_P));
    const char *categories = member_text(comparison, "categorical_nri.categories");
    if (*categories)
        summary_say(
            summary, BLOCK_NOTE, "%s",
            strcmp(categories, "nearest_corner") == 0
                ? "The categories lie either side of each score's own cut nearest the corner. "
                  "These outcomes chose the cuts, so there is no P value and the interval is too "
                  "narrow."
            : strcmp(categories, "bands") == 0 ? "The categories are each model's own bands."
                                               : "The categories are those of the given cuts.");
}

static const char *cut_name(struct summary *summary, const json_t *cut)
{
    const char *rule = member_text(cut, "rule");
    if (strcmp(rule, "band") == 0)
        return summary_print(summary, "From band %s", member_text(cut, "band"));
    return strcmp(rule, "given") == 0            ? "Given"
           : strcmp(rule, "top") == 0            ? "Top scores"
           : strcmp(rule, "nearest_corner") == 0 ? "Nearest the corner*"
                                                 : "Misses no case*";
}

static void add_cuts(struct summary *summary)
{
    const json_t *cut;
    summary_table(summary, "Cut", "Positive from", "Cases found", "False alarms", "Sensitivity",
                  "Specificity");
    MEMBER_EACH (cut, member(summary, "cuts"))
        summary_row(summary, cut_name(summary, cut), summary_number(summary, cut, "cut", AS_SCORE),
                    summary_number(summary, cut, "true_positives", AS_COUNT),
                    summary_number(summary, cut, "false_positives", AS_COUNT),
                    summary_estimate(summary, cut, "sensitivity", AS_PERCENT),
                    summary_estimate(summary, cut, "specificity", AS_PERCENT));
    const bool predictive = strcmp(text(summary, "design"), "cohort") == 0;
    summary_table(summary, "Cut", "Cohen's kappa");
    for (size_t i = 0; predictive && i < 2; i++)
        summary_cell(summary, i ? "Negative predictive value" : "Positive predictive value");
    MEMBER_EACH (cut, member(summary, "cuts")) {
        summary_row(summary, cut_name(summary, cut),
                    summary_estimate(summary, cut, "kappa", AS_RATIO));
        for (size_t i = 0; predictive && i < 2; i++)
            summary_cell(summary, summary_estimate(summary, cut, i ? "npv" : "ppv", AS_PERCENT));
    }
    summary_say(summary, BLOCK_NOTE,
                "* Chosen from these outcomes, so it will do less well on new patients.%s",
                member(summary, "horizon") ? " Counts are weighted for censoring." : "");
}

static void add_discrimination(struct summary *summary)
{
    summary_say(summary, BLOCK_HEADING, "Discrimination");
    summary_figure(summary, figure_roc, NULL);
    summary_figure(summary, figure_density, NULL);
    add_cuts(summary);
}

static void add_calibration(struct summary *summary)
{
    const json_t *group;
    summary_say(summary, BLOCK_HEADING, "Calibration and clinical use");
    summary_figure(summary, figure_calibration, NULL);
    summary_figure(summary, figure_net_benefit, NULL);
    summary_table(summary, summary_print(summary, "Group of %s", text(summary, "score.label")),
                  "Patients", "Predicted risk", "Observed risk (95% interval)");
    MEMBER_EACH (group, member(summary, "calibration.groups"))
        summary_row(summary, summary_print(summary, "%zu", group_index + 1),
                    summary_number(summary, group, "n", AS_COUNT),
                    summary_number(summary, group, "predicted", AS_PERCENT),
                    summary_estimate(summary, group, "observed", AS_PERCENT));
    if (member(summary, "calibration.hosmer_lemeshow"))
        summary_say(summary, BLOCK_NOTE,
                    "Hosmer–Lemeshow: %s. A small P means that the risks do not fit.",
                    summary_test(summary, member(summary, "calibration.hosmer_lemeshow")));
}

static void add_odds_table(struct summary *summary, const char *heading, const json_t *table)
{
    const json_t *group;
    summary_table(summary, heading, "Cases", "Controls", "Odds ratio (95% interval)", "P");
    MEMBER_EACH (group, member_at(table, "groups")) {
        const char *name = member_text(group, "name");
        const char *lowest = summary_number(summary, group, "lowest", AS_SCORE);
        const char *highest = summary_number(summary, group, "highest", AS_SCORE);
        if (!*name)
            name = strcmp(lowest, highest) == 0
                       ? lowest
                       : summary_print(summary, "%s to %s", lowest, highest);
        summary_row(summary, name, summary_number(summary, group, "cases", AS_COUNT),
                    summary_number(summary, group, "controls", AS_COUNT),
                    json_is_true(member_at(group, "reference"))
                        ? "1 (reference)"
                        : summary_estimate(summary, group, "odds_ratio", AS_RATIO),
                    summary_number(summary, group, "odds_ratio.p", AS_P));
    }
    summary_say(summary, BLOCK_NOTE, "Trend: %s.",
                summary_test(summary, member_at(table, "trend")));
}

static void add_odds_ratios(struct summary *summary)
{
    const json_t *deciles = member(summary, "odds_ratios.deciles");
    summary_say(summary, BLOCK_HEADING, "Risk by level of score");
    summary_figure(summary, figure_case_shares, deciles);
    summary_figure(summary, figure_odds_ratios, deciles);
    if (member(summary, "odds_ratios.bands"))
        add_odds_table(summary, "Band", member(summary, "odds_ratios.bands"));
    add_odds_table(summary, "Scores, by decile", deciles);
    add_odds_table(summary, "Scores, by quartile", member(summary, "odds_ratios.quartiles"));
}

static void add_survival(struct summary *summary, const char *heading, const json_t *part)
{
    const json_t *group, *cuts = member_at(part, "cuts");
    const bool at_horizon = member(summary, "horizon");
    if (!part)
        return;
    summary_say(summary, BLOCK_HEADING, "Survival by %s", heading);
    summary_figure(summary, figure_survival, part);
    summary_table(summary, "Group", "From score", "Patients", "Events", "Median survival");
    if (at_horizon)
        summary_cell(summary, "Event-free at the horizon");
    MEMBER_EACH (group, member_at(part, "groups")) {
        summary_row(summary, member_text(group, "name"),
                    summary_number(summary,
                                   group_index ? json_array_get(cuts, group_index - 1) : NULL, "",
                                   AS_SCORE),
                    summary_number(summary, group, "n", AS_COUNT),
                    summary_number(summary, group, "events", AS_COUNT),
                    member_at(group, "median") ? summary_number(summary, group, "median", AS_SCORE)
                    : member_number(group, "n") > 0 ? "not reached"
                                                    : "–");
        if (at_horizon)
            summary_cell(summary, summary_estimate(summary, group, "at_horizon", AS_PERCENT));
    }
    if (member_at(part, "chosen_from_outcomes"))
        summary_say(
            summary, BLOCK_NOTE,
            "These cuts gave the greatest log-rank chi-square (%.2f) of all that were tried, so "
            "they have no P value and the curves overstate the gap. Test them on other patients.",
            member_number(part, "chi_square"));
    else
        summary_say(summary, BLOCK_NOTE, "Log-rank: %s.",
                    summary_test(summary, member_at(part, "log_rank")));
}

static void add_classes(struct summary *summary)
{
    const json_t *class, *count;
    summary_say(summary, BLOCK_HEADING, "Observed classes (rows) and predicted ones (columns)");
    summary_table(summary, text(summary, "outcome"));
    MEMBER_EACH (class, member(summary, "classes"))
        summary_cell(summary, member_text(class, "name"));
    MEMBER_EACH (class, member(summary, "classes")) {
        summary_row(summary, member_text(class, "name"));
        MEMBER_EACH (count, member_at(class, "predicted"))
            summary_cell(summary, summary_number(summary, count, "", AS_COUNT));
    }
}

/* The headings if `subgroup` is NULL. */
static void add_subgroup_measures(struct summary *summary, const json_t *subgroup)
{
    for (const struct measure *measure = measures; measure < measures + COUNT_OF(measures);
         measure++)
        if (measure->short_name && member(summary, measure->path))
            summary_cell(summary, subgroup ? summary_estimate(summary, subgroup, measure->path,
                                                              measure->style)
                                           : measure->short_name);
}

static void add_subgroup_gains(struct summary *summary)
{
    const bool by_c = !member(summary, "horizon") && member(summary, "time");
    const char *path = by_c ? "comparison.c_index_difference" : "comparison.auc_difference";
    const json_t *subgroup;
    summary_table(summary, text(summary, "by"),
                  summary_print(summary, "Gain in %s over %s", by_c ? "C" : "AUC",
                                text(summary, "comparison.against.label")),
                  "P");
    MEMBER_EACH (subgroup, member(summary, "subgroups"))
        summary_row(summary, member_text(subgroup, "name"),
                    summary_estimate(summary, subgroup, path, AS_DECIMAL),
                    summary_number(summary, member_at(subgroup, path), "p", AS_P));
}

static void add_subgroups(struct summary *summary)
{
    const json_t *subgroup;
    const bool has_cases = member(summary, "cases");
    summary_say(summary, BLOCK_HEADING, "By %s", text(summary, "by"));
    summary_table(summary, text(summary, "by"), "Patients", has_cases ? "Cases" : NULL);
    add_subgroup_measures(summary, NULL);
    MEMBER_EACH (subgroup, member(summary, "subgroups")) {
        summary_row(summary, member_text(subgroup, "name"),
                    summary_number(summary, subgroup, "n", AS_COUNT),
                    has_cases ? summary_number(summary, subgroup, "cases", AS_COUNT) : NULL);
        add_subgroup_measures(summary, subgroup);
    }
    if (member(summary, "comparison"))
        add_subgroup_gains(summary);
    summary_say(summary, BLOCK_NOTE,
                "With few cases an interval cannot be trusted, and among many subgroups some "
                "differ by chance.");
}

static void add_identity(struct summary *summary, const char *path)
{
    const json_t *score = member(summary, path);
    if (member_at(score, "sha256"))
        summary_say(summary, BLOCK_PARAGRAPH, "%s (evidence: %s; SHA-256 %.12s…): %s",
                    member_text(score, "label"), member_text(score, "evidence"),
                    member_text(score, "sha256"), member_text(score, "meaning"));
    else if (score)
        summary_say(summary, BLOCK_PARAGRAPH, "The column “%s” is taken as %s.",
                    member_text(score, "label"),
                    strcmp(member_text(score, "type"), "index") == 0
                        ? "an index: higher is riskier"
                        : "the probability of the outcome");
}

static void add_data(struct summary *summary)
{
    const json_t *item;
    summary_say(summary, BLOCK_HEADING, "Data");
    add_identity(summary, "score");
    add_identity(summary, "comparison.against");
    summary_say(summary, BLOCK_PARAGRAPH, "%s of %s rows were used.",
                number(summary, "rows.used", AS_COUNT), number(summary, "rows.read", AS_COUNT));
    if (member_number(summary->evaluation, "rows.estimated") > 0)
        summary_say(summary, BLOCK_PARAGRAPH,
                    "In %s of them, the score rests on an estimate of an unknown input.",
                    number(summary, "rows.estimated", AS_COUNT));
    MEMBER_EACH (item, member(summary, "rows.left_out"))
        summary_say(summary, BLOCK_PARAGRAPH,
                    "Left out because %s: %.0f, the first on line %.0f%s%s",
                    member_text(item, "reason"), member_number(item, "count"),
                    member_number(item, "first_line"), member_at(item, "example") ? ". Why: " : ".",
                    member_text(item, "example"));
    if (member(summary, "distribution"))
        summary_say(summary, BLOCK_PARAGRAPH,
                    "Scores run from %s to %s, with median %s and mean %s (SD %s).",
                    number(summary, "distribution.min", AS_SCORE),
                    number(summary, "distribution.max", AS_SCORE),
                    number(summary, "distribution.median", AS_SCORE),
                    number(summary, "distribution.mean", AS_SCORE),
                    number(summary, "distribution.sd", AS_SCORE));
    MEMBER_EACH (item, member(summary, "omitted"))
        summary_say(summary, BLOCK_PARAGRAPH, "%s", member_text(item, "detail"));
    summary_say(
        summary, BLOCK_NOTE,
        "Computed by oncorisk %s. Intervals are 95%% and tests two-sided. The figures hold for "
        "patients like these, and flatter a score that was fitted on them.",
        text(summary, "engine"));
}

bool validation_summarise(struct summary *summary, struct error *err)
{
    add_title(summary);
    add_warnings(summary);
    add_overview(summary);
    if (member(summary, "classes"))
        add_classes(summary);
    add_survival(summary, "band", member(summary, "survival.bands"));
    add_survival(summary, "third of the score", member(summary, "survival.tertiles"));
    add_survival(summary, "the best two cuts", member(summary, "survival.best_cuts"));
    if (member(summary, "roc"))
        add_discrimination(summary);
    if (member(summary, "calibration.groups"))
        add_calibration(summary);
    if (member(summary, "odds_ratios"))
        add_odds_ratios(summary);
    if (member(summary, "comparison"))
        add_comparison(summary);
    if (member(summary, "subgroups"))
        add_subgroups(summary);
    add_data(summary);
    return !summary->failed || fail_memory(err);
}

bool validation_write_page(const struct buffer *evaluation, struct buffer *page, struct error *err)
{
    json_t *json = document_parse(evaluation->data, evaluation->size, SIZE_MAX, err);
    struct summary summary = {json};
    const bool ok = json && validation_summarise(&summary, err);
    if (ok)
        summary_write_page(&summary, page);
    summary_close(&summary);
    json_decref(json);
    return ok && buffer_check(page, err);
}
