/* New cuts for a model's bands. What is validated is the band that a person falls in. */
#include "core/stats/log_rank.h"
#include "core/stats/roc.h"
#include "core/train/refit/refit.h"

#include <math.h>

const char *const cut_rule_names[] = {"nearest-corner", "miss-no-case", "log-rank", "quantiles",
                                      NULL};

static const double least_band_share = 0.1;

/* Halfway down to the next lower score, which parts the same people without resting on the last
 * digit of one of them. NaN if nobody is below. */
static double just_below(const struct ranking *scores, double cut)
{
    const size_t levels = isnan(cut) ? 0 : group_of(cut, scores->value, scores->levels);
    return levels > 1 ? (scores->value[levels - 2] + cut) / 2 : NAN;
}

static bool cut_by_survival(const struct scored_rows *rows, const struct ranking *scores,
                            double *cuts, struct arena *arena, struct error *err)
{
    struct follow_up follow_up;
    struct best_cuts best;
    if (!follow_up_make(rows->times, rows->events, rows->count, &follow_up, arena, err) ||
        !best_two_cuts(&follow_up, scores, least_band_share, &best, arena, err))
        return false;
    cuts[0] = just_below(scores, best.cuts[0]);
    cuts[1] = just_below(scores, best.cuts[1]);
    return true;
}

/* cuts[0] is NaN if the rule finds none in these rows. */
static bool find_cuts(const struct refit_plan *plan, const struct scored_rows *rows, double *cuts,
                      struct arena *arena, struct error *err)
{
    struct ranking scores;
    struct roc roc;
    if (plan->rule == CUTS_GIVEN)
        return true;
    if (!ranking_make(rows->scores, rows->count, &scores, arena, err))
        return false;
    if (plan->rule == CUTS_LOG_RANK)
        return cut_by_survival(rows, &scores, cuts, arena, err);
    if (plan->rule == CUTS_QUANTILES) {
        if (ranking_cuts(&scores, plan->bands.count, cuts) + 1 < plan->bands.count)
            cuts[0] = NAN;
        return true;
    }
    if (!roc_from_ranking(&scores, rows->events, NULL, &roc, arena, err))
        return false;
    const struct confusion point =
        plan->rule == CUTS_NEAREST_CORNER ? roc_nearest_corner(&roc) : roc_missing_no_case(&roc);
    cuts[0] = just_below(&scores, point.cut);
    return true;
}

static void place_in_bands(const struct refit *refit, const struct band_plan *bands, double *index)
{
    const size_t cut_count = isfinite(bands->cuts[0]) ? bands->count - 1 : 0;
    for (size_t i = 0; i < refit->data.rows; i++)
        index[i] = group_of(refit->source_scores[i], bands->cuts, cut_count);
}

static bool learn(void *context, struct resample *sample, double *scores, struct error *err)
{
    const struct refit *refit = context;
    struct band_plan bands = refit->plan.bands;
    struct scored_rows rows;
    if (!performance_training_rows(&refit->data, refit->source_scores, sample, &rows, err) ||
        !find_cuts(&refit->plan, &rows, bands.cuts, sample->scratch, err))
        return false;
    place_in_bands(refit, &bands, scores);
    return true;
}

static bool name_bands(struct refit_plan *plan, struct error *err)
{
    static const char *const usual[][3] = {{"low", "high"}, {"low", "mid", "high"}};
    const struct bands *own = &plan->source->bands;
    struct band_plan *bands = &plan->bands;
    const size_t by_rule = plan->rule == CUTS_LOG_RANK ? 3 : plan->rule < CUTS_LOG_RANK ? 2 : 0;
    if (!bands->count)
        bands->count = by_rule ? by_rule : own->count ? own->count : 3;
    if (by_rule && bands->count != by_rule)
        return fail(err, ERR_INVALID, "", "--rule %s makes %zu bands, so --bands must name as many",
                    cut_rule_names[plan->rule], by_rule);
    if (bands->names[0])
        return true;
    if (bands->count > (bands->count == own->count ? ARTEFACT_MAX_BANDS : 3))
        return fail(err, ERR_INVALID, "", "name up to %d bands with --bands", ARTEFACT_MAX_BANDS);
    memcpy(bands->names, bands->count == own->count ? own->names : usual[bands->count - 2],
           bands->count * sizeof *bands->names);
    return true;
}

bool refit_cuts(struct refit *refit, struct error *err)
{
    struct dataset *data = &refit->data;
    struct refit_plan *plan = &refit->plan;
    double *fitted;
    if (!name_bands(plan, err) || !dataset_complete(refit->training, data, refit->arena, err) ||
        !ARENA_NEW(refit->arena, fitted, data->rows, err))
        return false;
    const struct scored_rows rows = {refit->source_scores, data->response.times, data->events,
                                     data->rows};
    if (!find_cuts(plan, &rows, plan->bands.cuts, refit->arena, err))
        return false;
    if (!isfinite(plan->bands.cuts[0]))
        return fail(err, ERR_INVALID, "", "--rule %s finds no cuts that part these people: %s",
                    cut_rule_names[plan->rule],
                    plan->rule == CUTS_QUANTILES      ? "too many have the same score"
                    : plan->rule == CUTS_MISS_NO_CASE ? "a case has the lowest score"
                                                      : "their risk does not rise with the score");
    place_in_bands(refit, &plan->bands, fitted);
    refit->performance.fitted = fitted;
    return performance_measure(data, refit->source_scores, &refit->source_performance, err) &&
           performance_estimate(refit->training, data, learn, refit, 1, &refit->performance,
                                refit->arena, err);
}
