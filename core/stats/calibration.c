#include "core/stats/calibration.h"

#include "core/stats/fit.h"

#include <math.h>

struct estimate observed_over_expected(double observed, double variance, double expected)
{
    return estimate_ratio(log(observed / expected), sqrt(variance) / observed);
}

struct estimate brier_score(const double *probability, const uint8_t *outcome, const double *weight,
                            size_t count)
{
    double sum = 0, squares = 0;
    for (size_t row = 0; row < count; row++) {
        const double miss = outcome[row] - probability[row];
        const double loss = miss * miss * (weight ? weight[row] : 1);
        sum += loss;
        squares += loss * loss;
    }
    const double rows = (double)count, mean = sum / rows;
    const double error = sqrt((squares - sum * mean) / (rows - 1) / rows);
    return estimate_clamp(estimate_normal(mean, error, NAN), 0, 1);
}

struct chi_square hosmer_lemeshow(const struct odds_group *groups, size_t count)
{
    double statistic = 0, freedom = 0;
    for (const struct odds_group *group = groups; group < groups + count; group++) {
        const double expected = group->mean * (group->cases + group->controls);
        const double excess = group->cases - expected, variance = expected * (1 - group->mean);
        if (variance > 0 || excess != 0) {
            statistic += excess * excess / variance;
            freedom++;
        }
    }
    return chi_square_test(statistic, freedom);
}

double net_benefit(struct confusion confusion, double threshold)
{
    return (confusion.true_positives - confusion.false_positives * threshold / (1 - threshold)) /
           (confusion.true_positives + confusion.false_positives + confusion.false_negatives +
            confusion.true_negatives);
}

/* The last coefficient. Data that allow no fit are not a failure, but give NaN. */
static bool last_coefficient(const struct fit_problem *problem, double null,
                             struct estimate *estimate, struct arena *arena, struct error *err)
{
    struct fit fit;
    *estimate = estimate_point(NAN);
    if (!fit_model(problem, arena, &fit, err))
        return err->code == ERR_INVALID;
    *estimate = estimate_normal(fit.coefficients[fit.size - 1],
                                fit_standard_error(&fit, fit.size - 1), null);
    return true;
}

bool recalibrate_binary(const double *probability, const uint8_t *outcome, size_t count,
                        struct recalibration *result, struct arena *arena, struct error *err)
{
    double *log_odds, *outcomes;
    if (!ARENA_NEW(arena, log_odds, count, err) || !ARENA_NEW(arena, outcomes, count, err))
        return false;
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        log_odds[kept] = log(probability[row] / (1 - probability[row]));
        outcomes[kept] = outcome[row];
        kept += isfinite(log_odds[kept]) != 0;
    }
    result->certain_rows = count - kept;
    const struct response response = {FIT_LOGISTIC, outcomes};
    const struct fit_problem shifted = {{kept}, response, .offset = log_odds};
    if (!last_coefficient(&shifted, 0, &result->intercept, arena, err))
        return false;
    const double start[] = {result->intercept.value, 1};
    const struct fit_problem scaled = {
        {kept, 1, (const double *[]){log_odds}}, response, .start = isnan(start[0]) ? NULL : start};
    return last_coefficient(&scaled, 1, &result->slope, arena, err);
}

static bool cox_slope(const double *predictor, const double *time, const double *event,
                      size_t count, double null, struct estimate *slope, struct arena *arena,
                      struct error *err)
{
    const struct fit_problem problem = {{count, 1, &predictor}, {FIT_COX, event, time}};
    return last_coefficient(&problem, null, slope, arena, err);
}

bool recalibrate_censored(const double *probability, const double *time, const uint8_t *event,
                          size_t count, double horizon, struct recalibration *result,
                          struct arena *arena, struct error *err)
{
    double *log_hazard, *times, *events;
    if (!ARENA_NEW(arena, log_hazard, count, err) || !ARENA_NEW(arena, times, count, err) ||
        !ARENA_NEW(arena, events, count, err))
        return false;
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        log_hazard[kept] = log(-log1p(-probability[row]));
        times[kept] = time[row];
        events[kept] = event[row] && time[row] <= horizon;
        kept += isfinite(log_hazard[kept]) != 0;
    }
    *result =
        (struct recalibration){.intercept = estimate_point(NAN), .certain_rows = count - kept};
    return cox_slope(log_hazard, times, events, kept, 1, &result->slope, arena, err);
}

bool hazard_ratio(const double *score, const double *time, const uint8_t *event, size_t count,
                  struct estimate *ratio, struct arena *arena, struct error *err)
{
    double *events;
    if (!ARENA_NEW(arena, events, count, err))
        return false;
    for (size_t row = 0; row < count; row++)
        events[row] = event[row];
    if (!cox_slope(score, time, events, count, 0, ratio, arena, err))
        return false;
    *ratio = estimate_ratio(ratio->value, ratio->standard_error);
    return true;
}
