#include "core/stats/roc.h"

#include <math.h>

bool roc_make(const double *score, const uint8_t *outcome, size_t count, struct roc *roc,
              struct arena *arena, struct error *err)
{
    *roc = (struct roc){.outcome = outcome};
    for (size_t row = 0; row < count; row++)
        roc->cases += outcome[row];
    roc->controls = count - roc->cases;
    if (!roc->cases || !roc->controls)
        return fail(err, ERR_INVALID, "", "the outcome has only one class: %s row is a case",
                    roc->cases ? "every" : "no");
    const struct ranking *ranking = &roc->ranking;
    if (!ranking_make(score, count, &roc->ranking, arena, err) ||
        !ARENA_NEW(arena, roc->cases_below, ranking->levels + 1, err))
        return false;
    uint32_t cases = 0;
    for (size_t level = 0, i = 0; level < ranking->levels; level++) {
        for (; i < ranking->start[level + 1]; i++)
            cases += outcome[ranking->order[i]];
        roc->cases_below[level + 1] = cases;
    }
    return true;
}

static double controls_below(const struct roc *roc, size_t level)
{
    return roc->ranking.start[level] - roc->cases_below[level];
}

/* DeLong's component: the share of the other class that a row of this level is rightly ordered
 * against, a tie counting half. */
static double placement(const struct roc *roc, size_t level, bool is_case)
{
    if (is_case)
        return (controls_below(roc, level) + controls_below(roc, level + 1)) / 2 /
               (double)roc->controls;
    return 1 -
           ((double)roc->cases_below[level] + roc->cases_below[level + 1]) / 2 / (double)roc->cases;
}

static double area(const struct roc *roc)
{
    double twice_pairs = 0;
    for (size_t level = 0; level < roc->ranking.levels; level++)
        twice_pairs += (roc->cases_below[level + 1] - roc->cases_below[level]) *
                       (controls_below(roc, level) + controls_below(roc, level + 1));
    return twice_pairs / 2 / (double)roc->cases / (double)roc->controls;
}

/* From the squared deviations of the controls' placements and of the cases'. */
static double delong_error(const struct roc *roc, const double squares[2])
{
    const double cases = (double)roc->cases, controls = (double)roc->controls;
    return sqrt(squares[0] / (controls - 1) / controls + squares[1] / (cases - 1) / cases);
}

struct estimate roc_auc(const struct roc *roc)
{
    const double auc = area(roc);
    double squares[2] = {0};
    for (size_t level = 0; level < roc->ranking.levels; level++) {
        const double of_control = placement(roc, level, false) - auc;
        const double of_case = placement(roc, level, true) - auc;
        squares[0] +=
            (controls_below(roc, level + 1) - controls_below(roc, level)) * of_control * of_control;
        squares[1] += (roc->cases_below[level + 1] - roc->cases_below[level]) * of_case * of_case;
    }
    return estimate_clamp(estimate_normal(auc, delong_error(roc, squares), 0.5), 0, 1);
}

struct estimate roc_auc_difference(const struct roc *first, const struct roc *second)
{
    const double difference = area(first) - area(second);
    double squares[2] = {0};
    for (size_t row = 0; row < first->ranking.count; row++) {
        const bool is_case = first->outcome[row];
        const double deviation = placement(first, first->ranking.level[row], is_case) -
                                 placement(second, second->ranking.level[row], is_case) -
                                 difference;
        squares[is_case] += deviation * deviation;
    }
    return estimate_difference(difference, delong_error(first, squares));
}

bool roc_auc_among(const struct roc *roc, const size_t *rows, size_t count, double *auc,
                   struct arena *scratch, struct error *err)
{
    uint32_t(*tally)[2];
    if (!ARENA_NEW(scratch, tally, roc->ranking.levels, err))
        return false;
    for (size_t i = 0; i < count; i++)
        tally[roc->ranking.level[rows[i]]][roc->outcome[rows[i]]]++;
    uint64_t twice_pairs = 0, controls = 0;
    for (size_t level = 0; level < roc->ranking.levels; level++) {
        twice_pairs += tally[level][1] * (2 * controls + tally[level][0]);
        controls += tally[level][0];
    }
    const double pairs = (double)controls * (double)(count - controls);
    *auc = pairs > 0 ? (double)twice_pairs / 2 / pairs : NAN;
    return true;
}

struct confusion roc_at_level(const struct roc *roc, size_t level)
{
    return (struct confusion){
        .cut = level < roc->ranking.levels ? roc->ranking.value[level] : INFINITY,
        .true_positives = (double)roc->cases - roc->cases_below[level],
        .false_positives = (double)roc->controls - controls_below(roc, level),
        .false_negatives = roc->cases_below[level],
        .true_negatives = controls_below(roc, level),
    };
}

struct confusion roc_at_cut(const struct roc *roc, double cut)
{
    const double just_below = nextafter(cut, -INFINITY);
    struct confusion confusion =
        roc_at_level(roc, group_of(just_below, roc->ranking.value, roc->ranking.levels));
    confusion.cut = cut;
    return confusion;
}

struct confusion roc_nearest_corner(const struct roc *roc)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t level = 0; level < roc->ranking.levels; level++) {
        /* Both rates times cases and controls: whole numbers, so that equals compare equal. */
        const double missed = roc->cases_below[level] * (double)roc->controls;
        const double alarms =
            ((double)roc->controls - controls_below(roc, level)) * (double)roc->cases;
        if (missed * missed + alarms * alarms < least) {
            least = missed * missed + alarms * alarms;
            best = level;
        }
    }
    return roc_at_level(roc, best);
}

struct confusion roc_missing_no_case(const struct roc *roc)
{
    size_t level = 0;
    while (roc->cases_below[level + 1] == 0)
        level++;
    return roc_at_level(roc, level);
}

struct confusion roc_top(const struct roc *roc, size_t count)
{
    const struct ranking *ranking = &roc->ranking;
    const size_t position = count < ranking->count ? ranking->count - count : 0;
    return roc_at_level(roc, ranking->level[ranking->order[position]]);
}
