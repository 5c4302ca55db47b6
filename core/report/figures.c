#include "core/report/figures.h"

#include "core/base/member.h"
#include "core/report/plot.h"
#include "core/stats/estimate.h"

#include <math.h>
#include <stdio.h>

enum { MARKS = 6 };

/* The greatest or least value of one member among objects. */
static double extreme(const json_t *objects, const char *path, double (*choose)(double, double))
{
    double chosen = NAN;
    for (size_t i = 0; i < json_array_size(objects); i++)
        chosen = choose(chosen, member_number(json_array_get(objects, i), path));
    return chosen;
}

static double greatest(const json_t *numbers)
{
    return extreme(numbers, "", fmax);
}

static struct axis percent_axis(const char *title, double high)
{
    return (struct axis){title, scale_covering(0, fmin(high, 1), MARKS), AXIS_PERCENT};
}

static void point_of(struct plot *plot, size_t series, double x, const json_t *estimate)
{
    plot_point(plot, series, x, member_number(estimate, "value"), member_number(estimate, "ci.0"),
               member_number(estimate, "ci.1"));
}

/* The evaluation itself, and then its comparison, which has many of the same members. */
static const json_t *side(const json_t *evaluation, size_t series)
{
    return series ? member_at(evaluation, "comparison") : evaluation;
}

static const char *side_name(const json_t *evaluation, size_t series)
{
    return member_text(evaluation, series ? "comparison.against.label" : "score.label");
}

void figure_roc(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    (void)part;
    struct plot plot = {out, "ROC curve", percent_axis("False positives (1 − specificity)", 1),
                        percent_axis("Sensitivity", 1)};
    plot_begin(&plot);
    plot_segment(&plot, PLOT_GUIDE, 0, 0, 1, 1);
    for (size_t i = 0; i < 2 && side(evaluation, i); i++) {
        plot_legend(&plot, LEGEND_LINE, i, side_name(evaluation, i));
        plot_line(&plot, i, member_at(side(evaluation, i), "roc.false_positive_rate"),
                  member_at(side(evaluation, i), "roc.sensitivity"), false);
    }
    plot_end(&plot, "The nearer the top left corner, the better. The diagonal is chance.");
}

void figure_density(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    (void)part;
    const json_t *edges = member_at(evaluation, "density.edges");
    const json_t *shares[] = {member_at(evaluation, "density.controls"),
                              member_at(evaluation, "density.cases")};
    struct plot plot = {
        out,
        "Scores of cases and controls",
        {side_name(evaluation, 0),
         scale_covering(member_number(edges, "0"), greatest(edges), MARKS)},
        percent_axis("Share of the group", fmax(greatest(shares[0]), greatest(shares[1])))};
    plot_begin(&plot);
    for (size_t series = 0; series < 2; series++) {
        plot_legend(&plot, LEGEND_BAR, series, series ? "Cases" : "Controls");
        for (size_t i = 0; i < json_array_size(shares[series]); i++) {
            const double from = json_number_value(json_array_get(edges, i));
            const double half = (json_number_value(json_array_get(edges, i + 1)) - from) / 2;
            plot_bar(&plot, series, from + half * (double)series,
                     from + half * (double)(series + 1),
                     json_number_value(json_array_get(shares[series], i)));
        }
    }
    plot_end(&plot, "The less they overlap, the better. The end bars include any outliers.");
}

void figure_calibration(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    (void)part;
    const json_t *groups[2];
    double high = 0;
    for (size_t i = 0; i < 2; i++) {
        groups[i] = member_at(side(evaluation, i), "calibration.groups");
        high = fmax(high, fmax(extreme(groups[i], "predicted", fmax),
                               extreme(groups[i], "observed.ci.1", fmax)));
    }
    struct plot plot = {out, "Calibration", percent_axis("Predicted risk", high),
                        percent_axis("Observed risk", high)};
    const double end = scale_mark(&plot.x.marks, plot.x.marks.steps);
    plot_begin(&plot);
    plot_segment(&plot, PLOT_GUIDE, 0, 0, end, end);
    for (size_t series = 0; series < 2 && groups[series]; series++) {
        plot_legend(&plot, LEGEND_POINT, series, side_name(evaluation, series));
        for (size_t i = 0; i < json_array_size(groups[series]); i++) {
            const json_t *group = json_array_get(groups[series], i);
            point_of(&plot, series, member_number(group, "predicted"),
                     member_at(group, "observed"));
        }
    }
    plot_end(&plot, "Above the diagonal, risk is underestimated; below it, overestimated.");
}

void figure_net_benefit(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    (void)part;
    const json_t *curves = member_at(evaluation, "net_benefit");
    const json_t *thresholds = member_at(curves, "thresholds");
    const json_t *all = member_at(curves, "treat_all");
    const double high = fmax(greatest(all), greatest(member_at(curves, "score")));
    struct plot plot = {
        out,
        "Net benefit",
        percent_axis("Risk at which one would act", greatest(thresholds)),
        {"Net true positives a person", scale_covering(-high / 10, high, MARKS + 1)},
        .legend_rows = member_at(curves, "against") ? 2 : 1};
    plot_begin(&plot);
    plot_segment(&plot, PLOT_GUIDE, 0, 0, greatest(thresholds), 0);
    for (size_t i = 0; i < 2; i++) {
        const json_t *benefits = member_at(curves, i ? "against" : "score");
        if (benefits) {
            plot_legend(&plot, LEGEND_LINE, i, side_name(evaluation, i));
            plot_line(&plot, i, thresholds, benefits, false);
        }
    }
    plot_legend(&plot, LEGEND_LINE, 2, "Act on everyone");
    plot_line(&plot, 2, thresholds, all, false);
    plot_end(&plot, "A score helps where it beats acting on everyone, and on no one (zero).");
}

static struct axis group_axis(const json_t *groups)
{
    const size_t count = json_array_size(groups);
    return (struct axis){count == 10 ? "Decile of score" : "Group of score (ties kept together)",
                         {0, 1, 0, count + 1},
                         AXIS_COUNTING};
}

static struct estimate case_share(const json_t *group)
{
    const double cases = member_number(group, "cases");
    return estimate_proportion(cases, cases + member_number(group, "controls"));
}

void figure_case_shares(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    (void)evaluation;
    const json_t *groups = member_at(part, "groups");
    double high = 0;
    for (size_t i = 0; i < json_array_size(groups); i++)
        high = fmax(high, case_share(json_array_get(groups, i)).high);
    struct plot plot = {out, "Cases by decile", group_axis(groups),
                        percent_axis("Share who are cases", high)};
    plot_begin(&plot);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const struct estimate share = case_share(json_array_get(groups, i));
        plot_point(&plot, 0, (double)i + 1, share.value, share.low, share.high);
    }
    plot_end(&plot, "From the lowest scores to the highest, with 95% intervals.");
}

void figure_odds_ratios(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    (void)evaluation;
    const json_t *groups = member_at(part, "groups");
    const double low = floor(log10(fmin(extreme(groups, "odds_ratio.ci.0", fmin), 0.9)));
    const double high = ceil(log10(fmax(extreme(groups, "odds_ratio.ci.1", fmax), 1.1)));
    struct plot plot = {out,
                        "Odds ratios by decile",
                        group_axis(groups),
                        {"Odds ratio (log scale)", {low, 1, 0, (size_t)(high - low)}, AXIS_LOG10}};
    plot_begin(&plot);
    plot_segment(&plot, PLOT_GUIDE, 0, 1, (double)json_array_size(groups) + 1, 1);
    for (size_t i = 0; i < json_array_size(groups); i++)
        point_of(&plot, 0, (double)i + 1, member_at(json_array_get(groups, i), "odds_ratio"));
    plot_end(&plot, "Against the lowest group with both cases and controls.");
}

static void draw_survival(struct plot *plot, size_t index, const json_t *group)
{
    const size_t series = index % PLOT_SERIES;
    const json_t *times = member_at(group, "curve.time"), *table = member_at(group, "table");
    plot_legend(plot, LEGEND_LINE, series, member_text(group, "name"));
    plot_step_band(plot, series, times, member_at(group, "curve.low"),
                   member_at(group, "curve.high"));
    plot_line(plot, series, times, member_at(group, "curve.survival"), true);
    plot_table_cell(plot, series, index + 1, NAN, member_text(group, "name"));
    for (size_t i = 0; i < json_array_size(table); i++) {
        const json_t *mark = json_array_get(table, i);
        char text[32];
        snprintf(text, sizeof text, "%.0f", member_number(mark, "at_risk"));
        plot_table_cell(plot, series, index + 1, member_number(mark, "time"), text);
    }
}

void figure_survival(struct buffer *out, const json_t *evaluation, const json_t *part)
{
    const json_t *groups = member_at(part, "groups"), *marks = member_at(groups, "0.table");
    const size_t count = json_array_size(groups);
    const char *unit = member_text(evaluation, "time_unit");
    double lowest = 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *curve = member_at(json_array_get(groups, i), "curve");
        lowest = fmin(lowest, fmin(extreme(member_at(curve, "low"), "", fmin),
                                   extreme(member_at(curve, "survival"), "", fmin)));
    }
    struct plot plot = {
        out,
        "Kaplan–Meier curves",
        {*unit ? unit : member_text(evaluation, "time"),
         scale_covering(0, extreme(marks, "time", fmax), json_array_size(marks) - 1)},
        {"Free of the event", scale_covering(fmin(lowest, 0.99), 1, MARKS), AXIS_PERCENT},
        .wide = true,
        .legend_rows = (count + 3) / 4,
        .table_rows = count + 1};
    plot_begin(&plot);
    plot_table_cell(&plot, PLOT_GUIDE, 0, NAN, "Number at risk");
    for (size_t i = 0; i < count; i++)
        draw_survival(&plot, i, json_array_get(groups, i));
    plot_end(&plot, "Shading shows Greenwood's 95% intervals.");
}
