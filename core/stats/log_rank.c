/* With d events among n at risk, n_a of them in group a, each time adds u n_a (n - n_a) to that
 * group's variance and -u n_a n_b to its covariance with b, where u = d (n - d) / (n^2 (n - 1)).
 * The sum of u n_a n_b over times is also a sum over pairs of people, of all the u until the first
 * of the two leaves. That costs one pass over the groups for each row, instead of one over pairs
 * of groups for each time, and lets the search for cuts use a thousand small groups. */
#include "core/stats/log_rank.h"

#include <math.h>

enum { FINE_GROUPS = 1000, COARSE_GROUPS = 100, MOST_ROWS_FOR_FINE = 50000 };

struct rank_sums {
    size_t groups;
    double *rows, *observed, *expected;
    double *shared; /* [a * groups + b]: the covariance of two different groups, less its sign */
};

/* Running totals, for each time, of the hazard and of u. */
static void accumulate(const struct follow_up *follow_up, double *hazard, double *weight)
{
    const struct ranking *time = &follow_up->time;
    double hazard_sum = 0, weight_sum = 0;
    for (size_t moment = 0; moment < time->levels; moment++) {
        const double at_risk = (double)(time->count - time->start[moment]);
        double events = 0;
        for (size_t i = time->start[moment]; i < time->start[moment + 1]; i++)
            events += follow_up->event[time->order[i]];
        if (at_risk > 1)
            weight_sum += events * (at_risk - events) / (at_risk * at_risk * (at_risk - 1));
        hazard[moment] = hazard_sum += events / at_risk;
        weight[moment] = weight_sum;
    }
}

static void add_scaled(double *restrict sums, const double *restrict terms, double scale,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += scale * terms[i];
}

static bool sum_ranks(const struct follow_up *follow_up, const uint32_t *group, size_t groups,
                      struct rank_sums *sums, struct arena *arena, struct error *err)
{
    const struct ranking *time = &follow_up->time;
    double *hazard, *weight;
    sums->groups = groups;
    if (!ARENA_NEW(arena, hazard, time->levels, err) ||
        !ARENA_NEW(arena, weight, time->levels, err) ||
        !ARENA_NEW(arena, sums->rows, groups, err) ||
        !ARENA_NEW(arena, sums->observed, groups, err) ||
        !ARENA_NEW(arena, sums->expected, groups, err) ||
        !ARENA_NEW(arena, sums->shared, groups * groups, err))
        return false;
    accumulate(follow_up, hazard, weight);
    for (size_t moment = time->levels; moment-- > 0;) {
        for (size_t i = time->start[moment]; i < time->start[moment + 1]; i++) {
            const uint32_t row = time->order[i], own = group[row];
            add_scaled(sums->shared + own * groups, sums->rows, weight[moment], groups);
            sums->rows[own]++;
            sums->observed[own] += follow_up->event[row];
            sums->expected[own] += hazard[moment];
        }
    }
    for (size_t a = 0; a < groups; a++) {
        sums->shared[a * groups + a] = 0;
        for (size_t b = 0; b < a; b++)
            sums->shared[b * groups + a] = sums->shared[a * groups + b] +=
                sums->shared[b * groups + a];
    }
    return true;
}

/* Takes the groups out one at a time, each passing its excess of events and its covariances on
 * to those left. The last has no variance of its own, nor has an empty one. */
static struct chi_square eliminate(const struct rank_sums *sums)
{
    const size_t groups = sums->groups;
    double statistic = 0, freedom = 0;
    for (size_t a = 0; a < groups; a++) {
        const double *own = sums->shared + a * groups;
        const double excess = sums->observed[a] - sums->expected[a];
        double variance = 0;
        for (size_t b = a + 1; b < groups; b++)
            variance += own[b];
        if (variance == 0)
            continue;
        statistic += excess * excess / variance;
        freedom++;
        for (size_t b = a + 1; b < groups; b++) {
            sums->observed[b] += excess * own[b] / variance;
            add_scaled(sums->shared + b * groups, own, own[b] / variance, groups);
        }
    }
    return chi_square_test(statistic, freedom);
}

bool log_rank(const struct follow_up *follow_up, const uint32_t *group, size_t groups,
              struct chi_square *test, struct arena *arena, struct error *err)
{
    struct rank_sums sums;
    if (!sum_ranks(follow_up, group, groups, &sums, arena, err))
        return false;
    *test = eliminate(&sums);
    return true;
}

/* Afterwards, entry a covers groups 0 to a, and shared[a, b] is between those and groups from b. */
static void cumulate(const struct rank_sums *sums)
{
    const size_t groups = sums->groups;
    for (size_t a = 0; a < groups; a++) {
        double *own = sums->shared + a * groups;
        for (size_t b = groups - 1; b-- > 0;)
            own[b] += own[b + 1];
        if (a > 0) {
            add_scaled(own, own - groups, 1, groups);
            sums->rows[a] += sums->rows[a - 1];
            sums->observed[a] += sums->observed[a - 1];
            sums->expected[a] += sums->expected[a - 1];
        }
    }
}

/* For a low group that ends with small group `low`, and a middle one that ends with `middle`.
 * Zero if that division is not allowed. */
static double split_statistic(const struct rank_sums *sums, size_t low, size_t middle,
                              double least_rows)
{
    const size_t ends[3] = {low, middle, sums->groups - 1};
    double excess[3], last_ratio = -1;
    for (size_t i = 0; i < 3; i++) {
        const double rows = sums->rows[ends[i]] - (i ? sums->rows[ends[i - 1]] : 0);
        const double observed = sums->observed[ends[i]] - (i ? sums->observed[ends[i - 1]] : 0);
        const double expected = sums->expected[ends[i]] - (i ? sums->expected[ends[i - 1]] : 0);
        if (rows < least_rows || !(observed / expected > last_ratio))
            return 0;
        last_ratio = observed / expected;
        excess[i] = observed - expected;
    }
    const double low_variance = sums->shared[low * sums->groups + low + 1];
    const double high_variance = sums->shared[middle * sums->groups + middle + 1];
    const double shared = sums->shared[low * sums->groups + middle + 1];
    const double determinant = low_variance * high_variance - shared * shared;
    const double form = excess[0] * excess[0] * high_variance + 2 * excess[0] * excess[2] * shared +
                        excess[2] * excess[2] * low_variance;
    return determinant > 0 ? form / determinant : 0;
}

static size_t list_candidates(const struct ranking *score, double candidates[FINE_GROUPS])
{
    if (score->levels > FINE_GROUPS)
        return ranking_cuts(score, score->count > MOST_ROWS_FOR_FINE ? COARSE_GROUPS : FINE_GROUPS,
                            candidates);
    size_t count = 0;
    for (; count + 1 < score->levels; count++)
        candidates[count] = score->value[count + 1];
    return count;
}

bool best_two_cuts(const struct follow_up *follow_up, const struct ranking *score,
                   double least_share, struct best_cuts *best, struct arena *arena,
                   struct error *err)
{
    double candidates[FINE_GROUPS];
    const size_t count = list_candidates(score, candidates);
    struct arena scratch = {.budget = arena->budget};
    struct rank_sums sums;
    const uint32_t *group = ranking_groups(score, candidates, count, &scratch, err);
    const bool ok = group && sum_ranks(follow_up, group, count + 1, &sums, &scratch, err);
    *best = (struct best_cuts){{NAN, NAN}, NAN};
    if (ok) {
        const double least_rows = least_share * (double)score->count - 1e-9;
        double greatest = 0;
        cumulate(&sums);
        for (size_t low = 0; low < count; low++) {
            for (size_t middle = low + 1; middle < count; middle++) {
                const double statistic = split_statistic(&sums, low, middle, least_rows);
                if (statistic > greatest)
                    *best = (struct best_cuts){{candidates[low], candidates[middle]},
                                               greatest = statistic};
            }
        }
    }
    arena_close(&scratch);
    return ok;
}
