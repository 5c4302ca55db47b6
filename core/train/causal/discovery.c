#include "core/train/causal/discovery.h"

#include <math.h>

enum { FEW_CLASSES = 3 };

static const double TOLERANCE = 1e-5, OUTCOME_ALPHA = 0.05;

/* Among thirty columns of noise, one passes a test at 0.05 more often than not. So the outcome has
 * edges only if some association with it survives Bonferroni's correction. A category that does
 * starts with an edge, since the penalty is too hard on one of many classes. */
static double test_outcome(struct independence *tests, size_t outcome, bool *joined)
{
    const size_t count = tests->sample->count;
    double least = 1;
    for (size_t v = 0; v < count; v++) {
        if (v == outcome)
            continue;
        const double p = independence_p(tests, outcome, v, NULL, 0) * (double)(count - 1);
        if (p <= OUTCOME_ALPHA && tests->sample->variables[v].classes > FEW_CLASSES)
            joined[outcome * count + v] = joined[v * count + outcome] = true;
        least = fmin(least, p);
    }
    for (size_t v = 0; least > OUTCOME_ALPHA && v < count; v++)
        joined[outcome * count + v] = joined[v * count + outcome] = false;
    return least;
}

/* A member that is no neighbour rests on arrowheads, which small samples get wrong. It stays only
 * if it does what a member must: tell something of the outcome that the others do not. */
static void confirm_blanket(struct independence *tests, size_t outcome,
                            const struct discovery *discovery)
{
    size_t members[SAMPLE_MAX_VARIABLES], others[SAMPLE_MAX_VARIABLES], count = 0;
    for (size_t v = 0; v < discovery->pag.count; v++)
        if (discovery->blanket[v])
            members[count++] = v;
    while (count) {
        size_t weakest = 0;
        double largest = 0;
        for (size_t i = 0; i < count; i++) {
            if (PAG_MARK(&discovery->pag, outcome, members[i]))
                continue;
            for (size_t j = 0; j + 1 < count; j++)
                others[j] = members[j + (j >= i)];
            const double p = independence_p(tests, outcome, members[i], others, count - 1);
            weakest = p > largest ? i : weakest;
            largest = fmax(largest, p);
        }
        if (largest <= discovery->settings.alpha)
            return;
        discovery->blanket[members[weakest]] = false;
        members[weakest] = members[--count];
    }
}

static bool search(const struct sample *sample, size_t outcome, struct arena *scratch,
                   struct arena *arena, struct discovery *discovery, struct error *err)
{
    struct mgm mgm;
    struct independence tests;
    bool *joined;
    if (!mgm_open(&mgm, sample, scratch, err) ||
        !mgm_fit(&mgm, discovery->settings.penalties, TOLERANCE, err) ||
        !ARENA_NEW(scratch, joined, sample->count * sample->count, err) ||
        !independence_open(&tests, sample, scratch, err))
        return false;
    mgm_edges(&mgm, joined);
    discovery->outcome_p = test_outcome(&tests, outcome, joined);
    const struct fci_plan plan = steps_search_plan(&tests, discovery->settings.alpha);
    const bool ok = pag_open(&discovery->pag, sample->count, joined, arena, err) &&
                    fci_max(&plan, &discovery->pag, err);
    if (ok) {
        pag_blanket(&discovery->pag, outcome, discovery->blanket);
        confirm_blanket(&tests, outcome, discovery);
    }
    return independence_close(&tests, err) && ok;
}

bool discover(const struct steps_problem *problem, size_t outcome, struct graph_settings settings,
              struct arena *arena, struct discovery *discovery, struct error *err)
{
    const size_t count = problem->measures.count;
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    struct sample sample;
    *discovery = (struct discovery){settings};
    const bool ok =
        ARENA_NEW(arena, discovery->stability, count * count, err) &&
        ARENA_NEW(arena, discovery->blanket, count, err) &&
        steps_choose(problem, &discovery->settings, discovery->stability, err) &&
        sample_make(problem->measures, problem->rows, problem->row_count, &scratch, &sample, err) &&
        search(&sample, outcome, &scratch, arena, discovery, err);
    arena_close(&scratch);
    return ok;
}
