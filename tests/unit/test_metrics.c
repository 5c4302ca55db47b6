/* The fast metrics against their definitions, pair by pair, on small samples full of ties. */
#include "core/stats/concordance.h"
#include "core/stats/kappa.h"
#include "core/stats/log_rank.h"
#include "core/stats/odds.h"
#include "core/stats/reclassification.h"
#include "core/stats/resampling.h"

#include <criterion/criterion.h>
#include <math.h>

enum { MOST = 120, SAMPLES = 200 };

static struct arena arena = {.budget = ARENA_UNLIMITED};
static struct error err;
static size_t count;
static double score[MOST], times[MOST];
static uint8_t event[MOST];

static void release(void)
{
    arena_close(&arena);
}

TestSuite(metrics, .fini = release);

static void draw(size_t sample)
{
    struct random random = random_stream(11, sample);
    const size_t levels = 2 + random_below(&random, sample % 2 ? 6 : 1000);
    arena_reset(&arena);
    count = 6 + random_below(&random, MOST - 6);
    for (size_t i = 0; i < count; i++) {
        score[i] = ((double)random_below(&random, levels) - 2) / 7;
        times[i] = (double)random_below(&random, 12);
        event[i] = i < 4 ? i % 2 : random_below(&random, 2);
    }
}

static double above(double first, double second)
{
    return first > second ? 1 : first == second ? 0.5 : 0;
}

Test(metrics, ranking_orders_any_doubles)
{
    enum { ROWS = 20000 };
    static double values[ROWS];
    struct random random = random_stream(3, 0);
    struct ranking ranking;
    for (size_t i = 0; i < ROWS; i++)
        values[i] = i % 5 ? ldexp(random_normal(&random), (int)random_below(&random, 1800) - 900)
                          : (i % 2 ? 0.0 : -0.0);
    cr_assert(ranking_make(values, ROWS, &ranking, &arena, &err));
    cr_assert_eq(ranking.levels, ROWS - ROWS / 5 + 1);
    for (size_t i = 1; i < ROWS; i++) {
        const uint32_t last = ranking.order[i - 1], row = ranking.order[i];
        cr_assert(values[last] < values[row] || (values[last] == values[row] && last < row));
        cr_assert_eq(ranking.value[ranking.level[row]], values[row]);
    }
}

Test(metrics, auc_and_delongs_error_are_those_of_all_pairs)
{
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        struct roc roc;
        double placements[2][MOST] = {0};
        size_t sizes[2] = {0};
        draw(sample);
        cr_assert(roc_make(score, event, count, &roc, &arena, &err));
        for (size_t i = 0; i < count; i++) {
            double *placement = &placements[event[i]][sizes[event[i]]++];
            for (size_t j = 0; j < count; j++)
                if (event[i] != event[j])
                    *placement += event[i] ? above(score[i], score[j]) / roc.controls
                                           : above(score[j], score[i]) / roc.cases;
        }
        const struct moments controls = moments_of(placements[0], sizes[0]);
        const struct moments cases = moments_of(placements[1], sizes[1]);
        const double error = sqrt(cases.variance / sizes[1] + controls.variance / sizes[0]);
        cr_assert_float_eq(roc_auc(&roc).value, cases.mean, 1e-12);
        cr_assert(error < 1e-12 || fabs(roc_auc(&roc).standard_error - error) < 1e-12);
    }
}

Test(metrics, cuts_do_what_they_say)
{
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        struct roc roc;
        double lowest_case = INFINITY, cuts[9], rows = 0;
        struct odds_group groups[10];
        draw(sample);
        cr_assert(roc_make(score, event, count, &roc, &arena, &err));
        for (size_t i = 0; i < count; i++)
            lowest_case = event[i] ? fmin(lowest_case, score[i]) : lowest_case;
        cr_assert_eq(roc_missing_no_case(&roc).cut, lowest_case);

        const struct confusion top = roc_top(&roc, 5), next = roc_at_cut(&roc, top.cut + 0.01);
        cr_assert_geq(top.true_positives + top.false_positives, 5);
        cr_assert_lt(next.true_positives + next.false_positives, 5);

        const size_t cut_count = ranking_cuts(&roc.ranking, 10, cuts);
        odds_groups(&roc, cuts, cut_count, groups);
        for (size_t i = 0; i <= cut_count; i++) {
            cr_assert(groups[i].cases + groups[i].controls > 0);
            cr_assert(i == 0 || groups[i].lowest > groups[i - 1].highest);
            rows += groups[i].cases + groups[i].controls;
        }
        cr_assert_eq(rows, count);
    }
}

Test(metrics, harrells_c_is_that_of_all_pairs)
{
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        double concordant = 0, pairs = 0;
        struct estimate c;
        draw(sample);
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < count; j++) {
                if (event[i] && (times[i] < times[j] || (times[i] == times[j] && !event[j]))) {
                    concordant += above(score[i], score[j]);
                    pairs++;
                }
            }
        }
        cr_assert(harrell_c(score, times, event, count, &c, &arena, &err));
        cr_assert(pairs ? fabs(c.value - concordant / pairs) < 1e-12 : isnan(c.value));
    }
}

/* Freireich's remission times, as Gehan (1965) and most textbooks work them. */
Test(metrics, the_leukaemia_trial)
{
    const double weeks[] = {6,  6,  6,  7,  10, 13, 16, 22, 23, 6,  9,  10, 11, 17,
                            19, 20, 25, 32, 32, 34, 35, 1,  1,  2,  2,  3,  4,  4,
                            5,  5,  8,  8,  8,  8,  11, 11, 12, 12, 15, 17, 22, 23};
    uint32_t group[COUNT_OF(weeks)];
    struct follow_up follow_up;
    struct chi_square test;
    for (size_t i = 0; i < COUNT_OF(weeks); i++) {
        group[i] = i < 21 ? 0 : 2; /* an empty group between them must change nothing */
        event[i] = i < 9 || i >= 21;
    }
    cr_assert(follow_up_make(weeks, event, COUNT_OF(weeks), &follow_up, &arena, &err));
    const struct survival_curve *curves = kaplan_meier(&follow_up, group, 3, &arena, &err);
    cr_assert_float_eq(survival_at(curves, 10).value, 0.7529, 1e-4);
    cr_assert_float_eq(survival_at(curves, 10).standard_error, 0.0963, 1e-4);
    cr_assert(isnan(survival_at(curves, 36).value));
    cr_assert(survival_median(curves) == 23 && survival_median(curves + 2) == 8);
    cr_assert(log_rank(&follow_up, group, 3, &test, &arena, &err));
    cr_assert_float_eq(test.value, 16.79, 0.005);
    cr_assert_eq(test.freedom, 1);
}

Test(metrics, censoring_weights_give_back_kaplan_meier)
{
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        struct follow_up follow_up;
        uint8_t outcome[MOST];
        double weight[MOST], risk = 0;
        const double horizon = (double)(sample % 20 + 1) / 2;
        draw(sample);
        cr_assert(follow_up_make(times, event, count, &follow_up, &arena, &err));
        survival_at_horizon(&follow_up, horizon, outcome, weight);
        for (size_t i = 0; i < count; i++)
            risk += weight[i] * outcome[i] / count;
        const double survival =
            survival_at(kaplan_meier(&follow_up, NULL, 1, &arena, &err), horizon).value;
        cr_assert(isnan(survival) || fabs(risk + survival - 1) < 1e-12);
    }
}

Test(metrics, the_search_for_cuts_reports_their_own_log_rank)
{
    size_t found = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        struct follow_up follow_up;
        struct ranking ranking;
        struct best_cuts best;
        struct chi_square test;
        draw(sample);
        cr_assert(follow_up_make(times, event, count, &follow_up, &arena, &err) &&
                  ranking_make(score, count, &ranking, &arena, &err) &&
                  best_two_cuts(&follow_up, &ranking, 0.1, &best, &arena, &err));
        if (isnan(best.chi_square))
            continue;
        const uint32_t *group = ranking_groups(&ranking, best.cuts, 2, &arena, &err);
        cr_assert(log_rank(&follow_up, group, 3, &test, &arena, &err));
        cr_assert_float_eq(best.chi_square, test.value, 1e-9);
        found++;
    }
    cr_assert_gt(found, SAMPLES / 3);
}

Test(metrics, kappa_and_reclassification_by_hand)
{
    /* They agree on 70%, and would on 50% by chance. */
    cr_assert_float_eq(kappa_of_confusion((struct confusion){0, 20, 5, 10, 15}).value, 0.4, 1e-12);
    cr_assert(isnan(kappa_of_confusion((struct confusion){0, 224, 775, 0, 0}).low));

    const double now[] = {0.6, 0.4, 0.3, 0.1, 0.5}, before[] = {0.2, 0.3, 0.5, 0.6, 0.5}, cut = 0.5;
    const uint8_t is_case[] = {1, 1, 1, 0, 0};
    const struct reclassification moved =
        net_reclassification((struct risk_scale){now}, (struct risk_scale){before}, is_case, 5);
    const struct reclassification crossed = net_reclassification(
        (struct risk_scale){now, &cut, 1}, (struct risk_scale){before, &cut, 1}, is_case, 5);
    cr_assert_float_eq(moved.total.value, 1.0 / 3 + 0.5, 1e-12);
    cr_assert(crossed.cases.value == 0 && crossed.controls.value == 0.5);
    cr_assert_float_eq(integrated_improvement(now, before, is_case, 5).value, 0.1 + 0.25, 1e-12);
}

struct seen {
    size_t tested[12][MOST], trained[12][MOST];
};

static bool note_rows(void *context, struct resample *sample, struct error *unused)
{
    (void)unused;
    struct seen *seen = context;
    for (size_t i = 0; i < sample->test_count; i++)
        seen->tested[sample->index][sample->test[i]]++;
    for (size_t i = 0; i < sample->train_count; i++)
        seen->trained[sample->index][sample->train[i]]++;
    return true;
}

Test(metrics, resamples_keep_their_strata_and_ignore_threads)
{
    draw(0);
    for (enum resampling_scheme scheme = 0; scheme <= RESAMPLE_SPLIT; scheme++) {
        struct resampling plan = {scheme, count, event, 3, 4, 0.75, 9, 1};
        struct seen alone = {0}, together = {0};
        cr_assert(resampling_run(&plan, note_rows, &alone, &err));
        plan.threads = 5;
        cr_assert(resampling_run(&plan, note_rows, &together, &err));
        cr_assert_arr_eq(&alone, &together, sizeof alone);
        size_t tested[MOST] = {0};
        for (size_t index = 0; index < resampling_samples(&plan); index++) {
            double excess = 0;
            for (size_t row = 0; row < count; row++) {
                cr_assert_eq(alone.tested[index][row], !alone.trained[index][row]);
                excess += event[row] *
                          (alone.trained[index][row] - (scheme == RESAMPLE_BOOTSTRAP ? 1 : 0.75));
                tested[row] += alone.tested[index][row];
            }
            cr_assert_lt(fabs(excess), 1);
        }
        for (size_t row = 0; scheme == RESAMPLE_FOLDS && row < count; row++)
            cr_assert_eq(tested[row], plan.repeats);
    }
}
