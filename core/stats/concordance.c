/* Two sweeps through time count each row's pairs: backwards, those in which it failed first, and
 * forwards, those in which it outlived the other. */
#include "core/stats/concordance.h"

#include <math.h>

/* A growing set of scores, by level, as a Fenwick tree. */
struct score_set {
    uint32_t *tree, *equal;
    size_t levels, size;
};

static void set_add(struct score_set *set, size_t level)
{
    set->size++;
    set->equal[level]++;
    for (size_t node = level + 1; node <= set->levels; node += node & -node)
        set->tree[node]++;
}

/* Equals count half. */
static double set_below(const struct score_set *set, size_t level)
{
    uint32_t below = 0;
    for (size_t node = level; node; node &= node - 1)
        below += set->tree[node];
    return below + set->equal[level] / 2.0;
}

/* The arrays are in order of time. */
struct sweep {
    const struct ranking *time;
    uint32_t *level, *pairs;
    uint8_t *event;
    double *concordant;
    struct score_set set;
};

static void add_rows(struct sweep *sweep, size_t moment, bool events)
{
    for (size_t i = sweep->time->start[moment]; i < sweep->time->start[moment + 1]; i++)
        if (sweep->event[i] == events)
            set_add(&sweep->set, sweep->level[i]);
}

static void pair_rows(struct sweep *sweep, size_t moment, bool events, bool failed_first)
{
    for (size_t i = sweep->time->start[moment]; i < sweep->time->start[moment + 1]; i++) {
        if (sweep->event[i] != events)
            continue;
        const double below = set_below(&sweep->set, sweep->level[i]);
        sweep->concordant[i] += failed_first ? below : (double)sweep->set.size - below;
        sweep->pairs[i] += (uint32_t)sweep->set.size;
    }
}

static void count_pairs(struct sweep *sweep)
{
    for (size_t moment = sweep->time->levels; moment-- > 0;) {
        add_rows(sweep, moment, false);
        pair_rows(sweep, moment, true, true);
        add_rows(sweep, moment, true);
    }
    struct score_set *set = &sweep->set;
    memset(set->tree, 0, (set->levels + 1) * sizeof *set->tree);
    memset(set->equal, 0, set->levels * sizeof *set->equal);
    set->size = 0;
    for (size_t moment = 0; moment < sweep->time->levels; moment++) {
        pair_rows(sweep, moment, true, false);
        add_rows(sweep, moment, true);
        pair_rows(sweep, moment, false, false);
    }
}

static void summarise(const struct sweep *sweep, struct concordance *concordance)
{
    double concordant = 0, pairs = 0, variance = 0; /* each pair is counted from both ends */
    for (size_t i = 0; i < concordance->count; i++) {
        concordant += sweep->concordant[i];
        pairs += sweep->pairs[i];
    }
    const double c = pairs > 0 ? concordant / pairs : NAN;
    for (size_t i = 0; i < concordance->count; i++) {
        concordance->influence[i] = (sweep->concordant[i] - c * sweep->pairs[i]) / (pairs / 2);
        variance += concordance->influence[i] * concordance->influence[i];
    }
    concordance->c = estimate_clamp(estimate_normal(c, sqrt(variance), 0.5), 0, 1);
}

bool concordance_make(const struct follow_up *follow_up, const struct ranking *score,
                      struct concordance *concordance, struct arena *arena, struct error *err)
{
    const size_t count = score->count;
    struct arena scratch = {.budget = arena->budget};
    struct sweep sweep = {.time = &follow_up->time, .set.levels = score->levels};
    const bool ok = ARENA_NEW(arena, sweep.concordant, count, err) &&
                    ARENA_NEW(&scratch, sweep.level, count, err) &&
                    ARENA_NEW(&scratch, sweep.pairs, count, err) &&
                    ARENA_NEW(&scratch, sweep.event, count, err) &&
                    ARENA_NEW(&scratch, sweep.set.tree, score->levels + 1, err) &&
                    ARENA_NEW(&scratch, sweep.set.equal, score->levels, err);
    if (ok) {
        for (size_t i = 0; i < count; i++) {
            sweep.level[i] = score->level[follow_up->time.order[i]];
            sweep.event[i] = follow_up->event[follow_up->time.order[i]];
        }
        count_pairs(&sweep);
        *concordance = (struct concordance){.count = count, .influence = sweep.concordant};
        summarise(&sweep, concordance);
    }
    arena_close(&scratch);
    return ok;
}

struct estimate concordance_difference(const struct concordance *first,
                                       const struct concordance *second)
{
    double variance = 0;
    for (size_t i = 0; i < first->count; i++) {
        const double influence = first->influence[i] - second->influence[i];
        variance += influence * influence;
    }
    return estimate_difference(first->c.value - second->c.value, sqrt(variance));
}

bool harrell_c(const double *score, const double *time, const uint8_t *event, size_t count,
               struct estimate *c, struct arena *arena, struct error *err)
{
    struct follow_up follow_up;
    struct ranking ranking;
    struct concordance concordance;
    if (!follow_up_make(time, event, count, &follow_up, arena, err) ||
        !ranking_make(score, count, &ranking, arena, err) ||
        !concordance_make(&follow_up, &ranking, &concordance, arena, err))
        return false;
    *c = concordance.c;
    return true;
}
