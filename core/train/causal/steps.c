#include "core/train/causal/steps.h"

#include "core/base/parallel.h"
#include "core/stats/resampling.h"

#include <math.h>

enum { PENALTY_STEPS = 10, SEARCH_DEPTH = 3, SEARCH_POOL = 8 };

static const double MOST_INSTABILITY = 0.05, ABOUT_AS_STABLE = 1.2, TOLERANCE = 2e-3;
/* The penalties tried, as the correlation that earns an edge, in standard errors.
 * Chance seldom passes the first. What instability there is above it comes from real edges near
 * the threshold, and in a table of few columns it would stop the path before the first edge. */
static const double FIRST_ERRORS = 2.5, LAST_ERRORS = 1;
static const double ALPHAS[] = {0.001, 0.005, 0.01, 0.05};

struct subsample {
    struct arena arena;
    struct sample sample;
    struct mgm mgm;
    bool *joined;
    struct pag thinned[COUNT_OF(ALPHAS)];
};

struct steps {
    const struct steps_problem *problem;
    struct graph_settings *settings;
    const double *alphas;
    size_t alpha_count;
    struct subsample subsamples[STEPS_SUBSAMPLES];
};

struct fci_plan steps_search_plan(struct independence *tests, double alpha)
{
    return (struct fci_plan){independence_p, tests, alpha, SEARCH_DEPTH, SEARCH_POOL};
}

static bool open_subsample(void *context, struct resample *drawn, struct error *err)
{
    struct steps *steps = context;
    const struct steps_problem *problem = steps->problem;
    struct subsample *own = &steps->subsamples[drawn->index];
    const size_t count = problem->measures.count;
    size_t *rows;
    own->arena.budget = ARENA_UNLIMITED;
    if (!ARENA_NEW(drawn->scratch, rows, drawn->train_count, err))
        return false;
    for (size_t i = 0; i < drawn->train_count; i++)
        rows[i] = problem->rows ? problem->rows[drawn->train[i]] : drawn->train[i];
    return sample_make(problem->measures, rows, drawn->train_count, &own->arena, &own->sample,
                       err) &&
           mgm_open(&own->mgm, &own->sample, &own->arena, err) &&
           ARENA_NEW(&own->arena, own->joined, count * count, err);
}

/* Of 10 sqrt(n) rows, as in Liu's StARS, but at most three quarters of them. */
static bool draw_subsamples(struct steps *steps, struct arena *arena, struct error *err)
{
    const struct steps_problem *problem = steps->problem;
    uint8_t *strata;
    if (!ARENA_NEW(arena, strata, problem->row_count, err))
        return false;
    for (size_t i = 0; i < problem->row_count; i++)
        strata[i] = problem->strata[problem->rows ? problem->rows[i] : i];
    const struct resampling plan = {RESAMPLE_SPLIT,
                                    problem->row_count,
                                    strata,
                                    STEPS_SUBSAMPLES,
                                    .fraction = fmin(10 / sqrt((double)problem->row_count), 0.75),
                                    problem->seed,
                                    problem->threads};
    return resampling_run(&plan, open_subsample, steps, err);
}

/* Penalties are for all the rows, and grow with a subsample's noise. Otherwise a table of 1,000
 * rows could show no edge that 316 cannot. */
static bool fit_subsample(void *context, size_t index, size_t worker, struct error *err)
{
    (void)worker;
    struct steps *steps = context;
    struct subsample *own = &steps->subsamples[index];
    const double noisier = sqrt((double)steps->problem->row_count / (double)own->sample.rows);
    double penalties[EDGE_TYPES];
    for (size_t type = 0; type < EDGE_TYPES; type++)
        penalties[type] = noisier * steps->settings->penalties[type];
    if (!mgm_fit(&own->mgm, penalties, TOLERANCE, err))
        return false;
    mgm_edges(&own->mgm, own->joined);
    return true;
}

/* The mean over the pairs of one type; NaN if there are none. */
static double instability_of(const struct steps *steps, size_t type)
{
    const struct measures measures = steps->problem->measures;
    double sum = 0, pairs = 0;
    for (size_t a = 0; a < measures.count; a++) {
        for (size_t b = 0; b < a; b++) {
            if ((size_t)measures.items[a].categorical + measures.items[b].categorical != type)
                continue;
            double found = 0;
            for (size_t i = 0; i < STEPS_SUBSAMPLES; i++)
                found += steps->subsamples[i].joined[a * measures.count + b];
            sum += 2 * found * (STEPS_SUBSAMPLES - found) / (STEPS_SUBSAMPLES * STEPS_SUBSAMPLES);
            pairs++;
        }
    }
    return pairs > 0 ? sum / pairs : NAN;
}

static double penalty_at(const struct steps *steps, size_t step)
{
    const double errors =
        FIRST_ERRORS * pow(LAST_ERRORS / FIRST_ERRORS, (double)step / (PENALTY_STEPS - 1));
    return 2 * errors / sqrt((double)steps->problem->row_count);
}

/* Each type's penalty falls until its edges become unstable, and then stays a step above. */
static bool choose_penalties(struct steps *steps, struct error *err)
{
    double *penalties = steps->settings->penalties;
    bool settled[EDGE_TYPES] = {0};
    for (size_t step = 0, open = EDGE_TYPES; open && step < PENALTY_STEPS; step++) {
        for (size_t type = 0; type < EDGE_TYPES; type++)
            if (!settled[type])
                penalties[type] = penalty_at(steps, step);
        if (!parallel_for(STEPS_SUBSAMPLES, steps->problem->threads, fit_subsample, steps, err))
            return false;
        for (size_t type = 0; type < EDGE_TYPES; type++) {
            if (settled[type] || instability_of(steps, type) <= MOST_INSTABILITY)
                continue;
            penalties[type] = penalty_at(steps, step ? step - 1 : 0);
            settled[type] = true;
            open--;
        }
    }
    return true;
}

static bool thin_subsample(void *context, size_t index, size_t worker, struct error *err)
{
    struct steps *steps = context;
    struct subsample *own = &steps->subsamples[index];
    struct independence tests;
    if (!fit_subsample(context, index, worker, err) ||
        !independence_open(&tests, &own->sample, &own->arena, err))
        return false;
    bool ok = true;
    tests.rough = true;
    for (size_t k = 0; ok && k < steps->alpha_count; k++) {
        const struct fci_plan plan = steps_search_plan(&tests, steps->alphas[k]);
        ok = pag_open(&own->thinned[k], own->sample.count, own->joined, &own->arena, err) &&
             fci_thin(&plan, &own->thinned[k], err);
    }
    return independence_close(&tests, err) && ok;
}

/* Fills the shares at one alpha, and returns the instability for each edge found. */
static double tally(const struct steps *steps, size_t k, double *stability)
{
    const size_t count = steps->problem->measures.count;
    size_t disagreements = 0, edges = 0;
    for (size_t pair = 0; pair < count * count; pair++) {
        size_t found = 0;
        for (size_t i = 0; i < STEPS_SUBSAMPLES; i++)
            found += steps->subsamples[i].thinned[k].marks[pair] != MARK_NONE;
        stability[pair] = (double)found / STEPS_SUBSAMPLES;
        disagreements += 2 * found * (STEPS_SUBSAMPLES - found);
        edges += found;
    }
    return edges ? (double)disagreements / (double)(edges * STEPS_SUBSAMPLES) : INFINITY;
}

/* The tests only remove edges from a graph that is already within the limit, so the limit cannot
 * choose among thresholds. The largest is taken that is about as stable, edge for edge, as any. */
static void choose_alpha(const struct steps *steps, double *stability)
{
    size_t k = steps->alpha_count - 1;
    double least = INFINITY;
    for (size_t i = 0; i < steps->alpha_count; i++)
        least = fmin(least, tally(steps, i, stability));
    while (tally(steps, k, stability) > ABOUT_AS_STABLE * least)
        k--;
    steps->settings->alpha = steps->alphas[k];
}

bool steps_choose(const struct steps_problem *problem, struct graph_settings *settings,
                  double *stability, struct error *err)
{
    const double given = settings->alpha;
    struct steps steps = {problem, settings, given > 0 ? &given : ALPHAS,
                          given > 0 ? 1 : COUNT_OF(ALPHAS)};
    struct arena arena = {.budget = ARENA_UNLIMITED};
    const bool ok = draw_subsamples(&steps, &arena, err) &&
                    (settings->penalties[0] > 0 || choose_penalties(&steps, err)) &&
                    parallel_for(STEPS_SUBSAMPLES, problem->threads, thin_subsample, &steps, err);
    if (ok)
        choose_alpha(&steps, stability);
    for (size_t i = 0; i < STEPS_SUBSAMPLES; i++)
        arena_close(&steps.subsamples[i].arena);
    arena_close(&arena);
    return ok;
}
