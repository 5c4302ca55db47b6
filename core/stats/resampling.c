#include "core/stats/resampling.h"

#include "core/base/parallel.h"
#include "core/stats/ranking.h"

#include <math.h>

enum { STRATA = UINT8_MAX + 1 };

struct workspace {
    size_t *train, *test;
    bool *in_train;
    struct arena scratch;
};

struct engine {
    const struct resampling *plan;
    resampling_task *task;
    void *context;
    size_t *rows; /* stratum by stratum */
    size_t start[STRATA + 1];
    struct workspace *workspaces;
};

static size_t folds_of(const struct resampling *plan)
{
    return plan->scheme == RESAMPLE_FOLDS ? plan->folds : 1;
}

size_t resampling_samples(const struct resampling *plan)
{
    return plan->repeats * folds_of(plan);
}

static void group_rows(struct engine *engine)
{
    const struct resampling *plan = engine->plan;
    size_t next[STRATA];
    for (size_t row = 0; row < plan->rows; row++)
        engine->start[(plan->strata ? plan->strata[row] : 0) + 1]++;
    for (size_t stratum = 0; stratum < STRATA; stratum++) {
        next[stratum] = engine->start[stratum];
        engine->start[stratum + 1] += engine->start[stratum];
    }
    for (size_t row = 0; row < plan->rows; row++)
        engine->rows[next[plan->strata ? plan->strata[row] : 0]++] = row;
}

static void draw_bootstrap(const struct engine *engine, struct random random,
                           const struct workspace *space)
{
    memset(space->in_train, 0, engine->plan->rows);
    for (size_t stratum = 0; stratum < STRATA; stratum++) {
        const size_t from = engine->start[stratum], to = engine->start[stratum + 1];
        for (size_t i = from; i < to; i++) {
            const size_t row = engine->rows[from + random_below(&random, to - from)];
            space->train[i] = row;
            space->in_train[row] = true;
        }
    }
}

/* Dealing goes on from one stratum to the next, so that folds differ by one row at most. */
static void draw_partition(const struct engine *engine, struct random random, size_t fold,
                           const struct workspace *space)
{
    const struct resampling *plan = engine->plan;
    size_t *shuffled = space->train;
    memcpy(shuffled, engine->rows, plan->rows * sizeof *shuffled);
    for (size_t stratum = 0; stratum < STRATA; stratum++) {
        const size_t from = engine->start[stratum], to = engine->start[stratum + 1];
        const size_t kept = (size_t)round(plan->fraction * (double)(to - from));
        random_shuffle(&random, shuffled + from, to - from);
        for (size_t i = from; i < to; i++)
            space->in_train[shuffled[i]] =
                plan->scheme == RESAMPLE_FOLDS ? i % plan->folds != fold : i - from < kept;
    }
}

static size_t list_rows(const bool *marks, size_t count, bool wanted, size_t *rows)
{
    size_t listed = 0;
    for (size_t row = 0; row < count; row++) {
        rows[listed] = row;
        listed += marks[row] == wanted;
    }
    return listed;
}

static bool run_sample(void *context, size_t index, size_t worker, struct error *err)
{
    const struct engine *engine = context;
    const struct resampling *plan = engine->plan;
    struct workspace *space = &engine->workspaces[worker];
    struct resample sample = {.index = index,
                              .repeat = index / folds_of(plan),
                              .fold = index % folds_of(plan),
                              .worker = worker,
                              .train = space->train,
                              .test = space->test,
                              .train_count = plan->rows,
                              .random = random_stream(plan->seed, 2 * index + 1),
                              .scratch = &space->scratch};
    const struct random draws = random_stream(plan->seed, 2 * sample.repeat);
    if (plan->scheme == RESAMPLE_BOOTSTRAP) {
        draw_bootstrap(engine, draws, space);
    } else {
        draw_partition(engine, draws, sample.fold, space);
        sample.train_count = list_rows(space->in_train, plan->rows, true, space->train);
    }
    sample.test_count = list_rows(space->in_train, plan->rows, false, space->test);
    const bool ok = engine->task(engine->context, &sample, err);
    arena_reset(&space->scratch);
    return ok;
}

static bool check_plan(const struct resampling *plan, struct error *err)
{
    if (plan->scheme == RESAMPLE_FOLDS && (plan->folds < 2 || plan->folds > plan->rows))
        return fail(err, ERR_INVALID, "", "cannot divide %zu rows into %zu folds", plan->rows,
                    plan->folds);
    if (plan->scheme == RESAMPLE_SPLIT && !(plan->fraction > 0 && plan->fraction <= 1))
        return fail(err, ERR_INVALID, "", "the fraction to draw must be above 0 and at most 1");
    return true;
}

bool resampling_run(const struct resampling *plan, resampling_task *task, void *context,
                    struct error *err)
{
    const size_t samples = resampling_samples(plan);
    const size_t wanted = plan->threads < samples ? plan->threads : samples;
    const size_t threads = wanted ? wanted : 1;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct engine engine = {.plan = plan, .task = task, .context = context};
    bool ok = check_plan(plan, err) && ARENA_NEW(&arena, engine.rows, plan->rows, err) &&
              ARENA_NEW(&arena, engine.workspaces, threads, err);
    for (size_t i = 0; ok && i < threads; i++) {
        struct workspace *space = &engine.workspaces[i];
        space->scratch.budget = ARENA_UNLIMITED;
        ok = ARENA_NEW(&arena, space->train, plan->rows, err) &&
             ARENA_NEW(&arena, space->test, plan->rows, err) &&
             ARENA_NEW(&arena, space->in_train, plan->rows, err);
    }
    if (ok) {
        group_rows(&engine);
        ok = parallel_for(samples, threads, run_sample, &engine, err);
        for (size_t i = 0; i < threads; i++)
            arena_close(&engine.workspaces[i].scratch);
    }
    arena_close(&arena);
    return ok;
}

bool bootstrap_estimate(double value, const double *replicates, size_t count,
                        struct estimate *estimate, struct arena *arena, struct error *err)
{
    double *kept;
    if (!ARENA_NEW(arena, kept, count, err))
        return false;
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(replicates[i]))
            kept[known++] = replicates[i];
    struct ranking ranking;
    if (!ranking_make(kept, known, &ranking, arena, err))
        return false;
    const bool never_differs = ranking.levels == 1 && ranking.value[0] == 0;
    *estimate = estimate_difference(value, never_differs ? 0 : NAN);
    if (ranking.levels > 1) {
        *estimate = estimate_normal(value, sqrt(moments_of(kept, known).variance), 0);
        estimate->low = ranking_quantile(&ranking, 0.025);
        estimate->high = ranking_quantile(&ranking, 0.975);
    }
    return true;
}
