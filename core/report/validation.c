#include "core/report/validation.h"

#include "core/base/document.h"
#include "core/report/validation_tables.h"

#include <math.h>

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
            "%s of pairs, a tie counting half; chance is 50%%.",
            name, number(summary, "c_index.value", AS_PERCENT));
    else if (member(summary, "auc"))
        summary_say(summary, BLOCK_PARAGRAPH,
                    "Of a case and a control, %s gives the case the higher score in %s of pairs, "
                    "a tie counting half; chance is 50%%.",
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
        summary_say(summary, BLOCK_PARAGRAPH, "%s (evidence: %s; SHA-256 %.12s…): %s%s",
                    member_text(score, "label"), member_text(score, "evidence"),
                    member_text(score, "sha256"), member_text(score, "meaning"),
                    strcmp(member_text(score, "type"), "survival") == 0
                        ? " The risk here is one less that."
                        : "");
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
    validation_add_tables(summary);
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
