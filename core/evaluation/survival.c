/* The sections that need follow-up times. */
#include "core/evaluation/analysis.h"
#include "core/stats/calibration.h"
#include "core/stats/concordance.h"
#include "core/stats/log_rank.h"
#include "core/stats/scale.h"

#include <assert.h>
#include <math.h>

enum { TIME_MARKS = 8 };

static const double least_group_share = 0.1;

bool section_concordance(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    struct concordance concordance;
    if (!analysis->observations->time)
        return true;
    if (!concordance_make(&analysis->follow_up, &analysis->ranking[0], &concordance, scratch, err))
        return false;
    if (isnan(concordance.c.value))
        return analysis_omit(
            analysis, "c_index",
            "There is no Harrell's C, as no one is known to have outlived an event.");
    write_estimate(analysis->writer, "c_index", concordance.c);
    return true;
}

static struct scale time_marks(const struct analysis *analysis)
{
    return scale_covering(0, ranking_quantile(&analysis->follow_up.time, 1), TIME_MARKS);
}

/* The start, the end, and the steps at which the curve has fallen enough to show. */
static void write_curve(struct writer *writer, const struct survival_curve *curve)
{
    double time[CURVE_POINTS + 2] = {0}, survival[CURVE_POINTS + 2] = {1};
    double low[CURVE_POINTS + 2] = {1}, high[CURVE_POINTS + 2] = {1};
    size_t count = curve->rows > 0;
    for (size_t i = 0; i < curve->step_count; i++) {
        const double least_fall =
            curve->events <= CURVE_POINTS
                ? 0
                : (1 - curve->steps[curve->step_count - 1].survival) / CURVE_POINTS;
        const struct survival_step *step = &curve->steps[i];
        if (i + 1 < curve->step_count &&
            (survival[count - 1] - step->survival <= least_fall || count > CURVE_POINTS))
            continue;
        const struct estimate estimate = survival_at(curve, step->time);
        time[count] = step->time;
        survival[count] = estimate.value;
        low[count] = estimate.low;
        high[count++] = estimate.high;
    }
    write_object(writer, "curve");
    write_numbers(writer, "time", time, count);
    write_numbers(writer, "survival", survival, count);
    write_numbers(writer, "low", low, count);
    write_numbers(writer, "high", high, count);
    write_object_end(writer);
}

static void write_group(const struct analysis *analysis, const char *key, const char *name,
                        const struct survival_curve *curve)
{
    struct writer *writer = analysis->writer;
    const struct scale marks = time_marks(analysis);
    write_object(writer, key);
    write_optional_text(writer, "name", name);
    write_integer(writer, "n", (int64_t)curve->rows);
    write_integer(writer, "events", (int64_t)curve->events);
    write_number(writer, "median", survival_median(curve));
    if (analysis->weight)
        write_estimate(writer, "at_horizon", survival_at(curve, analysis->study->horizon));
    write_array(writer, "table");
    for (size_t i = 0; i <= marks.steps; i++) {
        write_object(writer, NULL);
        write_number(writer, "time", scale_mark(&marks, i));
        write_integer(writer, "at_risk", (int64_t)survival_at_risk(curve, scale_mark(&marks, i)));
        write_estimate(writer, "survival", survival_at(curve, scale_mark(&marks, i)));
        write_object_end(writer);
    }
    write_array_end(writer);
    write_curve(writer, curve);
    write_object_end(writer);
}

static bool write_groups(const struct analysis *analysis, const struct follow_up *follow_up,
                         const uint32_t *group, const char *const *names, size_t count, bool tested,
                         struct arena *scratch, struct error *err)
{
    const struct survival_curve *curves = kaplan_meier(follow_up, group, count, scratch, err);
    struct chi_square test;
    if (!curves || (tested && !log_rank(follow_up, group, count, &test, scratch, err)))
        return false;
    if (tested)
        write_chi_square(analysis->writer, "log_rank", test);
    write_array(analysis->writer, "groups");
    for (size_t i = 0; i < count; i++)
        write_group(analysis, NULL, names[i], &curves[i]);
    write_array_end(analysis->writer);
    return true;
}

static bool write_cut_groups(const struct analysis *analysis, const double *cuts, size_t cut_count,
                             bool tested, struct arena *scratch, struct error *err)
{
    assert(cut_count <= 2);
    const char *const names[] = {"low", cut_count == 2 ? "intermediate" : "high", "high"};
    struct arena own = {.budget = scratch->budget};
    const uint32_t *group = ranking_groups(&analysis->ranking[0], cuts, cut_count, &own, err);
    write_numbers(analysis->writer, "cuts", cuts, cut_count);
    const bool ok = group && write_groups(analysis, &analysis->follow_up, group, names,
                                          cut_count + 1, tested, &own, err);
    arena_close(&own);
    return ok;
}

static bool write_tertiles(const struct analysis *analysis, struct arena *scratch,
                           struct error *err)
{
    double cuts[2];
    const size_t count = ranking_cuts(&analysis->ranking[0], 3, cuts);
    if (!count)
        return true;
    write_object(analysis->writer, "tertiles");
    const bool ok = write_cut_groups(analysis, cuts, count, true, scratch, err);
    write_object_end(analysis->writer);
    return ok;
}

static bool write_best_cuts(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    struct best_cuts best;
    if (!best_two_cuts(&analysis->follow_up, &analysis->ranking[0], least_group_share, &best,
                       scratch, err))
        return false;
    if (isnan(best.chi_square))
        return analysis_omit(analysis, "best_cuts",
                             "There are no best cuts: no two give three groups of rising risk, "
                             "each of a tenth or more.");
    write_object(analysis->writer, "best_cuts");
    write_bool(analysis->writer, "chosen_from_outcomes", true);
    write_number(analysis->writer, "chi_square", best.chi_square);
    const bool ok = write_cut_groups(analysis, best.cuts, 2, false, scratch, err);
    write_object_end(analysis->writer);
    return ok;
}

/* Rows without a band take no part, not even in the numbers at risk. */
static bool write_bands(const struct analysis *analysis, struct arena *scratch, struct error *err)
{
    const struct observations *all = analysis->observations;
    const struct scores *scores = &all->scores[0];
    uint32_t *group;
    uint8_t *event;
    double *time;
    if (!ARENA_NEW(scratch, group, all->rows, err) || !ARENA_NEW(scratch, event, all->rows, err) ||
        !ARENA_NEW(scratch, time, all->rows, err))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < all->rows; row++) {
        group[count] = (uint32_t)scores->bands[row];
        event[count] = all->outcome[row];
        time[count] = all->time[row];
        count += group[count] < scores->band_count;
    }
    struct follow_up follow_up;
    write_object(analysis->writer, "bands");
    if (scores->cuts)
        write_numbers(analysis->writer, "cuts", scores->cuts, scores->band_count - 1);
    const bool ok = follow_up_make(time, event, count, &follow_up, scratch, err) &&
                    write_groups(analysis, &follow_up, group, scores->band_names,
                                 scores->band_count, true, scratch, err);
    write_object_end(analysis->writer);
    return ok;
}

static bool write_overall(const struct analysis *analysis, struct arena *scratch, struct error *err)
{
    const struct observations *all = analysis->observations;
    struct arena own = {.budget = scratch->budget};
    struct estimate ratio;
    const struct survival_curve *curve = kaplan_meier(&analysis->follow_up, NULL, 1, &own, err);
    const bool ok = curve && hazard_ratio(all->scores[0].values, all->time, all->outcome, all->rows,
                                          &ratio, &own, err);
    if (ok) {
        write_estimate(analysis->writer, "hazard_ratio", ratio);
        write_group(analysis, "overall", NULL, curve);
    }
    arena_close(&own);
    return ok;
}

bool section_survival(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    if (!analysis->observations->time)
        return true;
    write_object(analysis->writer, "survival");
    const bool ok =
        write_overall(analysis, scratch, err) && write_tertiles(analysis, scratch, err) &&
        write_best_cuts(analysis, scratch, err) &&
        (!analysis->observations->scores[0].bands || write_bands(analysis, scratch, err));
    write_object_end(analysis->writer);
    return ok;
}
