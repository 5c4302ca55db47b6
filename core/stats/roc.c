#include "core/stats/roc.h"

#include <math.h>

static double weight_of(const struct roc *roc, size_t row)
{
    return roc->weight ? roc->weight[row] : 1;
}

static struct tally total_of(const struct roc *roc)
{
    return roc->below[roc->ranking.levels];
}

bool roc_from_ranking(const struct ranking *ranking, const uint8_t *outcome, const double *weight,
                      struct roc *roc, struct arena *arena, struct error *err)
{
    *roc = (struct roc){.ranking = *ranking, .outcome = outcome, .weight = weight};
    for (size_t row = 0; row < ranking->count; row++) {
        roc->cases += outcome[row] && weight_of(roc, row) > 0;
        roc->controls += !outcome[row] && weight_of(roc, row) > 0;
    }
    if (!roc->cases || !roc->controls)
        return fail(err, ERR_INVALID, "", "the outcome has only one class: %s row is a case",
                    roc->cases ? "every" : "no");
    if (!ARENA_NEW(arena, roc->below, ranking->levels + 1, err))
        return false;
    struct tally sum = {0};
    for (size_t level = 0, i = 0; level < ranking->levels; level++) {
        for (; i < ranking->start[level + 1]; i++) {
            const uint32_t row = ranking->order[i];
            sum.cases += weight_of(roc, row) * outcome[row];
            sum.controls += weight_of(roc, row) * (1 - outcome[row]);
        }
        roc->below[level + 1] = sum;
    }
    return true;
}

bool roc_make(const double *score, const uint8_t *outcome, size_t count, struct roc *roc,
              struct arena *arena, struct error *err)
{
    struct ranking ranking;
    return ranking_make(score, count, &ranking, arena, err) &&
           roc_from_ranking(&ranking, outcome, NULL, roc, arena, err);
}

/* DeLong's component: the share of the other class that the row is rightly ordered against, a tie
 * counting half. */
static double placement(const struct roc *roc, size_t level, bool is_case)
{
    const struct tally *below = roc->below + level, total = total_of(roc);
    const double shares[2] = {1 - (below[0].cases + below[1].cases) / (2 * total.cases),
                              (below[0].controls + below[1].controls) / (2 * total.controls)};
    return shares[is_case];
}

static double area(const struct roc *roc)
{
    double twice_pairs = 0;
    for (const struct tally *below = roc->below; below < roc->below + roc->ranking.levels; below++)
        twice_pairs += (below[1].cases - below[0].cases) * (below[0].controls + below[1].controls);
    return twice_pairs / 2 / total_of(roc).cases / total_of(roc).controls;
}

/* From the squared deviations of the controls' placements and of the cases'. */
static double delong_error(const struct roc *roc, const double squares[2])
{
    const struct tally total = total_of(roc);
    const double cases = (double)roc->cases, controls = (double)roc->controls;
    return sqrt(squares[0] / (total.controls * total.controls) * controls / (controls - 1) +
                squares[1] / (total.cases * total.cases) * cases / (cases - 1));
}

struct estimate roc_auc(const struct roc *roc)
{
    const double auc = area(roc);
    double squares[2] = {0};
    for (size_t level = 0, i = 0; level < roc->ranking.levels; level++) {
        for (; i < roc->ranking.start[level + 1]; i++) {
            const uint32_t row = roc->ranking.order[i];
            const double deviation =
                weight_of(roc, row) * (placement(roc, level, roc->outcome[row]) - auc);
            squares[roc->outcome[row]] += deviation * deviation;
        }
    }
    return estimate_clamp(estimate_normal(auc, delong_error(roc, squares), 0.5), 0, 1);
}

struct estimate roc_auc_difference(const struct roc *first, const struct roc *second)
{
    const double difference = area(first) - area(second);
    double squares[2] = {0};
    for (size_t row = 0; row < first->ranking.count; row++) {
        const bool is_case = first->outcome[row];
        const double deviation =
            weight_of(first, row) *
            (placement(first, first->ranking.level[row], is_case) -
             placement(second, second->ranking.level[row], is_case) - difference);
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
    const struct tally below = roc->below[level], total = total_of(roc);
    return (struct confusion){
        .cut = level < roc->ranking.levels ? roc->ranking.value[level] : INFINITY,
        .true_positives = total.cases - below.cases,
        .false_positives = total.controls - below.controls,
        .false_negatives = below.cases,
        .true_negatives = below.controls,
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
    const struct tally total = total_of(roc);
    size_t best = 0;
    double least = INFINITY;
    for (size_t level = 0; level < roc->ranking.levels; level++) {
        /* Both rates times cases and controls: whole numbers, so that equals compare equal. */
        const double missed = roc->below[level].cases * total.controls;
        const double alarms = (total.controls - roc->below[level].controls) * total.cases;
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
    while (roc->below[level + 1].cases == 0)
        level++;
    return roc_at_level(roc, level);
}

struct confusion roc_top(const struct roc *roc, size_t count)
{
    const struct ranking *ranking = &roc->ranking;
    const size_t position = count < ranking->count ? ranking->count - count : 0;
    return roc_at_level(roc, ranking->level[ranking->order[position]]);
}
