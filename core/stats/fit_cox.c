/* Cox's partial likelihood, with Efron's method for ties, and the baseline hazard.
 *
 * Rows run from the latest time to the earliest, so a risk set is everything seen so far. The
 * information is X' diag(expected events) X, less the outer product of the risk set's mean at each
 * event: two products of tiles, and no matrix for each row. */
#include "core/stats/fit_work.h"

#include <math.h>
#include <stdlib.h>

/* The rows before `end` are at risk, and the last `events` of them end in an event together. */
struct tie {
    size_t end, events;
    double at_risk, failing; /* sums of risks: all, and those of the events */
    double hazard;           /* the step for a row that stays at risk */
    double own_hazard;       /* and the smaller one for a row that is among the events */
};

struct cox {
    struct tie *ties;
    size_t tie_count;
    double *risks, *expected;
    double *sums, *failing_sums; /* of risk times each column */
    struct tiles means;
};

struct timed_row {
    double time;
    size_t row;
    bool event;
};

static int compare_rows(const void *left, const void *right)
{
    const struct timed_row *a = left, *b = right;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return a->event != b->event ? a->event - b->event : (a->row > b->row) - (a->row < b->row);
}

const size_t *cox_order(const struct fit_problem *problem, struct arena *arena, struct error *err)
{
    const size_t count = fit_problem_rows(problem);
    struct timed_row *timed;
    size_t *rows;
    if (!ARENA_NEW(arena, timed, count, err) || !ARENA_NEW(arena, rows, count, err))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const size_t row = problem->rows ? problem->rows[i] : i;
        timed[i] = (struct timed_row){problem->response.times[row], row,
                                      problem->response.values[row] != 0};
        if (!isfinite(timed[i].time)) {
            fail(err, ERR_INVALID, "", "a time is missing or not finite");
            return NULL;
        }
    }
    qsort(timed, count, sizeof *timed, compare_rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = timed[i].row;
    return rows;
}

static bool find_ties(const struct response *response, const size_t *rows, size_t count,
                      struct arena *arena, struct cox *cox, struct error *err)
{
    size_t events = 0;
    for (size_t i = 0; i < count; i++)
        events += response->values[rows[i]] != 0;
    if (!ARENA_NEW(arena, cox->ties, events, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (response->values[rows[i]] == 0)
            continue;
        cox->ties[cox->tie_count].events++;
        if (i + 1 == count || response->times[rows[i + 1]] != response->times[rows[i]])
            cox->ties[cox->tie_count++].end = i + 1;
    }
    return true;
}

bool cox_prepare(struct fit_work *work, struct error *err)
{
    const struct tiles *tiles = &work->tiles;
    struct arena *arena = &work->arena;
    struct cox *cox = work->own = arena_alloc(arena, 1, sizeof *cox, err);
    return cox && find_ties(&work->problem->response, work->rows, tiles->rows, arena, cox, err) &&
           ARENA_NEW(arena, cox->risks, tiles->count * tiles->height, err) &&
           ARENA_NEW(arena, cox->expected, tiles->count * tiles->height, err) &&
           ARENA_NEW(arena, cox->sums, tiles->width, err) &&
           ARENA_NEW(arena, cox->failing_sums, tiles->width, err) &&
           tiles_open(&cox->means, tiles->height, tiles->width, arena, err);
}

/* Fills in each tie from the risks, and returns the sum of the logs of Efron's denominators. */
static double sum_risk_sets(struct cox *cox)
{
    double at_risk = 0, logs = 0;
    size_t row = 0;
    for (struct tie *tie = cox->ties; tie < cox->ties + cox->tie_count; tie++) {
        tie->failing = tie->hazard = tie->own_hazard = 0;
        for (; row < tie->end - tie->events; row++)
            at_risk += cox->risks[row];
        for (; row < tie->end; row++)
            tie->failing += cox->risks[row];
        at_risk += tie->failing;
        tie->at_risk = at_risk;
        for (size_t k = 0; k < tie->events; k++) {
            const double gone = (double)k / (double)tie->events;
            const double denominator = at_risk - gone * tie->failing;
            logs += log(denominator);
            tie->hazard += 1 / denominator;
            tie->own_hazard += (1 - gone) / denominator;
        }
    }
    return logs;
}

static void expect_events(struct cox *cox)
{
    double hazard = 0;
    for (size_t t = cox->tie_count; t-- > 0;) {
        const struct tie *tie = &cox->ties[t];
        size_t row = tie->end;
        for (; row > tie->end - tie->events; row--)
            cox->expected[row - 1] = cox->risks[row - 1] * (hazard + tie->own_hazard);
        hazard += tie->hazard;
        for (; row > (t ? tie[-1].end : 0); row--)
            cox->expected[row - 1] = cox->risks[row - 1] * hazard;
    }
}

static void subtract_tile(const struct tiles *means, size_t filled, double *information)
{
    double weights[TILE_MAX_HEIGHT];
    for (size_t i = 0; i < means->height; i++)
        weights[i] = i < filled ? -1 : 0;
    tile_add_products(means, 0, weights, information, means->width);
}

static void subtract_means(const struct tiles *tiles, struct cox *cox, double *information)
{
    const size_t width = tiles->width, height = tiles->height;
    size_t row = 0, tile = 0, filled = 0;
    for (size_t j = 0; j < width; j++)
        cox->sums[j] = cox->failing_sums[j] = 0;
    for (const struct tie *tie = cox->ties; tie < cox->ties + cox->tie_count; tie++) {
        for (; row < tie->end; row++) {
            tile += row == (tile + 1) * height;
            const double *x = tile_column(tiles, tile, 0) + (row - tile * height);
            double *sums = row < tie->end - tie->events ? cox->sums : cox->failing_sums;
            for (size_t j = 0; j < width; j++)
                sums[j] += cox->risks[row] * x[j * height];
        }
        for (size_t k = 0; k < tie->events; k++) {
            const double gone = (double)k / (double)tie->events;
            const double share = 1 / (tie->at_risk - gone * tie->failing);
            for (size_t j = 0; j < width; j++)
                cox->means.values[j * height + filled] =
                    (cox->sums[j] + (1 - gone) * cox->failing_sums[j]) * share;
            if (++filled == height) {
                subtract_tile(&cox->means, filled, information);
                filled = 0;
            }
        }
        for (size_t j = 0; j < width; j++) {
            cox->sums[j] += cox->failing_sums[j];
            cox->failing_sums[j] = 0;
        }
    }
    subtract_tile(&cox->means, filled, information);
}

double cox_likelihood(struct fit_work *work, double *information)
{
    const struct tiles *tiles = &work->tiles;
    struct cox *cox = work->own;
    double largest = -INFINITY, sum = 0;
    for (size_t tile = 0; tile < tiles->count; tile++)
        fit_tile_linear(work, tile, 0, cox->risks + tile * tiles->height);
    for (size_t i = 0; i < tiles->rows; i++)
        largest = cox->risks[i] > largest ? cox->risks[i] : largest;
    for (size_t i = 0; i < tiles->rows; i++) {
        sum += work->outcomes[i] * (cox->risks[i] - largest);
        cox->risks[i] = exp(cox->risks[i] - largest);
    }
    sum -= sum_risk_sets(cox);
    if (!isfinite(sum) || !isfinite(cox->ties[0].hazard))
        return NAN;
    expect_events(cox);
    for (size_t tile = 0; tile < tiles->count; tile++) {
        const size_t first = tile * tiles->height;
        double residuals[TILE_MAX_HEIGHT];
        for (size_t i = 0; i < tiles->height; i++)
            residuals[i] = work->outcomes[first + i] - cox->expected[first + i];
        tile_add_sums(tiles, tile, residuals, work->gradient);
        if (information)
            tile_add_products(tiles, tile, cox->expected + first, information, work->size);
    }
    if (information)
        subtract_means(tiles, cox, information);
    return sum;
}

/* The risk sets of a finished fit, with risks taken beside the mean linear predictor. */
struct risk_sets {
    struct arena arena;
    const size_t *rows;
    struct cox cox;
    double centre;
};

static bool find_risk_sets(const struct fit_problem *problem, const struct fit *fit,
                           struct risk_sets *sets, struct error *err)
{
    const size_t count = fit_problem_rows(problem);
    struct cox *cox = &sets->cox;
    sets->rows = cox_order(problem, &sets->arena, err);
    if (!sets->rows || !find_ties(&problem->response, sets->rows, count, &sets->arena, cox, err) ||
        !ARENA_NEW(&sets->arena, cox->risks, count, err) ||
        !ARENA_NEW(&sets->arena, cox->expected, count, err))
        return false;
    fit_predict(fit, 0, &problem->design, sets->rows, count, cox->risks);
    for (size_t i = 0; i < count; i++) {
        cox->risks[i] += problem->offset ? problem->offset[sets->rows[i]] : 0;
        sets->centre += cox->risks[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        cox->risks[i] = exp(cox->risks[i] - sets->centre);
    return isfinite(sum_risk_sets(cox)) ||
           fail(err, ERR_INVALID, "", "the hazards differ too much between rows for a baseline");
}

bool fit_baseline(const struct fit_problem *problem, const struct fit *fit, struct arena *arena,
                  struct baseline *baseline, struct error *err)
{
    struct risk_sets sets = {.arena.budget = arena->budget};
    const bool ok = find_risk_sets(problem, fit, &sets, err) &&
                    ARENA_NEW(arena, baseline->times, sets.cox.tie_count, err) &&
                    ARENA_NEW(arena, baseline->hazards, sets.cox.tie_count, err);
    baseline->centre = sets.centre;
    baseline->count = sets.cox.tie_count;
    for (size_t i = 0; ok && i < baseline->count; i++) {
        const struct tie *tie = &sets.cox.ties[baseline->count - 1 - i];
        baseline->times[i] = problem->response.times[sets.rows[tie->end - 1]];
        baseline->hazards[i] = (i ? baseline->hazards[i - 1] : 0) + tie->hazard;
    }
    arena_close(&sets.arena);
    return ok;
}

/* The hazard's derivative in a coefficient is the same sum over rows as their expected events, with
 * Efron's denominators squared. */
static void sum_to_horizon(const struct fit_problem *problem, struct risk_sets *sets, double time,
                           struct horizon *horizon)
{
    struct cox *cox = &sets->cox;
    for (struct tie *tie = cox->ties; tie < cox->ties + cox->tie_count; tie++) {
        const bool passed = problem->response.times[sets->rows[tie->end - 1]] <= time;
        horizon->hazard += passed ? tie->hazard : 0;
        tie->hazard = tie->own_hazard = 0;
        for (size_t k = 0; passed && k < tie->events; k++) {
            const double gone = (double)k / (double)tie->events;
            const double square = pow(tie->at_risk - gone * tie->failing, -2);
            tie->hazard += square;
            tie->own_hazard += (1 - gone) * square;
        }
        horizon->variance += tie->hazard;
    }
    if (horizon->hazard == 0)
        return;
    horizon->variance /= horizon->hazard * horizon->hazard;
    expect_events(cox);
    for (size_t j = 0; j < problem->design.columns; j++) {
        for (size_t i = 0; i < fit_problem_rows(problem); i++)
            horizon->means[j] += cox->expected[i] * problem->design.values[j][sets->rows[i]];
        horizon->means[j] /= horizon->hazard;
    }
}

bool fit_horizon(const struct fit_problem *problem, const struct fit *fit, double time,
                 struct arena *arena, struct horizon *horizon, struct error *err)
{
    struct risk_sets sets = {.arena.budget = arena->budget};
    *horizon = (struct horizon){0};
    const bool ok = find_risk_sets(problem, fit, &sets, err) &&
                    ARENA_NEW(arena, horizon->means, fit->columns, err);
    horizon->centre = sets.centre;
    if (ok)
        sum_to_horizon(problem, &sets, time, horizon);
    arena_close(&sets.arena);
    return ok;
}

double baseline_hazard(const struct baseline *baseline, double time)
{
    size_t passed = 0;
    while (passed < baseline->count && baseline->times[passed] <= time)
        passed++;
    return passed ? baseline->hazards[passed - 1] : 0;
}
