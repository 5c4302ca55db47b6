#include "core/stats/survival.h"

#include <math.h>

bool follow_up_make(const double *time, const uint8_t *event, size_t count,
                    struct follow_up *follow_up, struct arena *arena, struct error *err)
{
    *follow_up = (struct follow_up){.event = event};
    for (size_t row = 0; row < count; row++) {
        if (time[row] < 0)
            return fail(err, ERR_INVALID, "", "a follow-up time is negative");
        follow_up->events += event[row];
    }
    return ranking_make(time, count, &follow_up->time, arena, err);
}

static void multiply_steps(struct survival_curve *curve)
{
    double survival = 1, greenwood = 0;
    for (size_t i = 0; i < curve->step_count; i++) {
        struct survival_step *step = &curve->steps[i];
        const double at_risk = step->at_risk, left = at_risk - step->events;
        step->survival = survival *= left / at_risk;
        step->greenwood = greenwood += step->events / (at_risk * left);
    }
}

struct survival_curve *kaplan_meier(const struct follow_up *follow_up, const uint32_t *group,
                                    size_t groups, struct arena *arena, struct error *err)
{
    const struct ranking *time = &follow_up->time;
    struct survival_curve *curves;
    uint32_t *at_risk;
    if (!ARENA_NEW(arena, curves, groups, err) || !ARENA_NEW(arena, at_risk, groups, err))
        return NULL;
    for (size_t row = 0; row < time->count; row++)
        at_risk[group ? group[row] : 0]++;
    for (size_t i = 0; i < groups; i++) {
        curves[i].rows = at_risk[i];
        const size_t most_steps = at_risk[i] < time->levels ? at_risk[i] : time->levels;
        if (!ARENA_NEW(arena, curves[i].steps, most_steps, err))
            return NULL;
    }
    for (size_t level = 0, i = 0; level < time->levels; level++) {
        for (; i < time->start[level + 1]; i++) {
            const uint32_t row = time->order[i], own = group ? group[row] : 0;
            struct survival_curve *curve = &curves[own];
            if (!curve->step_count || curve->steps[curve->step_count - 1].time < time->value[level])
                curve->steps[curve->step_count++] =
                    (struct survival_step){.time = time->value[level], .at_risk = at_risk[own]};
            curve->steps[curve->step_count - 1].events += follow_up->event[row];
            curve->events += follow_up->event[row];
            at_risk[own]--;
        }
    }
    for (size_t i = 0; i < groups; i++)
        multiply_steps(&curves[i]);
    return curves;
}

static size_t steps_until(const struct survival_curve *curve, double time)
{
    size_t low = 0, high = curve->step_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (curve->steps[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct estimate survival_at(const struct survival_curve *curve, double time)
{
    const size_t taken = steps_until(curve, time);
    if (!taken)
        return estimate_point(curve->rows ? 1 : NAN);
    const struct survival_step *step = &curve->steps[taken - 1];
    if (taken == curve->step_count && time > step->time && step->survival > 0)
        return estimate_point(NAN);
    struct estimate estimate = estimate_ratio(log(step->survival), sqrt(step->greenwood));
    estimate.value = step->survival;
    estimate.standard_error *= step->survival;
    estimate.p = NAN;
    return estimate_clamp(estimate, 0, 1);
}

size_t survival_at_risk(const struct survival_curve *curve, double time)
{
    const size_t before = steps_until(curve, nextafter(time, -INFINITY));
    return before < curve->step_count ? curve->steps[before].at_risk : 0;
}

/* Where the curve rests on one half, the median is the middle of that stretch. */
double survival_median(const struct survival_curve *curve)
{
    const double rounding = 1e-10;
    double reached = NAN;
    for (size_t i = 0; i < curve->step_count; i++) {
        const struct survival_step *step = &curve->steps[i];
        if (isnan(reached) && step->survival < 0.5 + rounding)
            reached = step->time;
        if (step->survival < 0.5 - rounding)
            return (reached + step->time) / 2;
    }
    return reached;
}

void survival_at_horizon(const struct follow_up *follow_up, double horizon, uint8_t *outcome,
                         double *weight)
{
    const struct ranking *time = &follow_up->time;
    double uncensored = 1;
    for (size_t level = 0; level < time->levels; level++) {
        const bool reached = time->value[level] >= horizon;
        double censored = 0;
        for (size_t i = time->start[level]; i < time->start[level + 1]; i++) {
            const uint32_t row = time->order[i];
            outcome[row] = follow_up->event[row] && time->value[level] <= horizon;
            weight[row] = outcome[row] || reached ? 1 / uncensored : 0;
            censored += weight[row] == 0;
        }
        if (censored > 0)
            uncensored *=
                1 - censored / (censored + (double)(time->count - time->start[level + 1]));
    }
}
