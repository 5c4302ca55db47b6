#include "core/report/validation_tables.h"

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
    if (strcmp(rule, "given") == 0)
        return summary_print(summary, "Given, %s", summary_number(summary, cut, "cut", AS_SCORE));
    return strcmp(rule, "top") == 0              ? "Top scores"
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

void validation_add_tables(struct summary *summary)
{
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
}
