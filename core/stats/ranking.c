#include "core/stats/ranking.h"

#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 11, BUCKETS = 1 << DIGIT_BITS, FEW = 32 };

#define SIGN_BIT (UINT64_C(1) << 63)

/* Keys, which order as their doubles do, and the rows that they came from. */
struct run {
    uint64_t *key;
    uint32_t *row;
};

static uint64_t key_of(double value)
{
    uint64_t bits;
    value += 0.0; /* -0 ties with 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double value_of(uint64_t key)
{
    const uint64_t bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void sort_by_insertion(struct run run, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = run.key[i];
        const uint32_t row = run.row[i];
        size_t at = i;
        for (; at > 0 && run.key[at - 1] > key; at--) {
            run.key[at] = run.key[at - 1];
            run.row[at] = run.row[at - 1];
        }
        run.key[at] = key;
        run.row[at] = row;
    }
}

/* Deals the keys into buckets that divide their range evenly, then sorts each bucket likewise.
 * Every round takes at least 6 bits off the range, which bounds the depth on any input. */
static void sort_run(struct run run, struct run spare, size_t count)
{
    if (count <= FEW) {
        sort_by_insertion(run, count);
        return;
    }
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = run.key[i] < least ? run.key[i] : least;
        most = run.key[i] > most ? run.key[i] : most;
    }
    if (least == most)
        return;
    const int bits = count < BUCKETS ? 64 - __builtin_clzll(count) : DIGIT_BITS;
    const int range_bits = 64 - __builtin_clzll(most - least);
    const int shift = range_bits > bits ? range_bits - bits : 0;
    const size_t buckets = ((most - least) >> shift) + 1;
    uint32_t next[BUCKETS + 1];
    memset(next, 0, (buckets + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[((run.key[i] - least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        next[bucket] += next[bucket - 1];
    for (size_t i = 0; i < count; i++) {
        const uint32_t at = next[(run.key[i] - least) >> shift]++;
        spare.key[at] = run.key[i];
        spare.row[at] = run.row[i];
    }
    memcpy(run.key, spare.key, count * sizeof *run.key);
    memcpy(run.row, spare.row, count * sizeof *run.row);
    for (size_t bucket = 0, from = 0; bucket < buckets; from = next[bucket++])
        if (next[bucket] - from > 1)
            sort_run((struct run){run.key + from, run.row + from}, spare, next[bucket] - from);
}

static void find_levels(const uint64_t *keys, struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->count; i++) {
        if (i == 0 || keys[i] != keys[i - 1]) {
            ranking->start[ranking->levels] = (uint32_t)i;
            ranking->value[ranking->levels++] = value_of(keys[i]);
        }
        ranking->level[ranking->order[i]] = (uint32_t)(ranking->levels - 1);
    }
    ranking->start[ranking->levels] = (uint32_t)ranking->count;
}

bool ranking_make(const double *values, size_t count, struct ranking *ranking, struct arena *arena,
                  struct error *err)
{
    *ranking = (struct ranking){.count = count};
    if (count >= UINT32_MAX)
        return fail(err, ERR_TOO_LARGE, "", "there are too many values to rank");
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return fail(err, ERR_INVALID, "", "a value to be ranked is not a number");
    struct arena scratch = {.budget = arena->budget};
    uint64_t *keys;
    const bool ok = ARENA_NEW(arena, ranking->order, count, err) &&
                    ARENA_NEW(arena, ranking->level, count, err) &&
                    ARENA_NEW(arena, ranking->value, count, err) &&
                    ARENA_NEW(arena, ranking->start, count + 1, err) &&
                    ARENA_NEW(&scratch, keys, count, err);
    if (ok) {
        for (size_t i = 0; i < count; i++) {
            keys[i] = key_of(values[i]);
            ranking->order[i] = (uint32_t)i;
        }
        /* Two of the results are not written until the sort is over, so it borrows their room. */
        const struct run spare = {(void *)ranking->value, ranking->level};
        sort_run((struct run){keys, ranking->order}, spare, count);
        find_levels(keys, ranking);
    }
    arena_close(&scratch);
    return ok;
}

double ranking_midrank(const struct ranking *ranking, size_t row)
{
    const uint32_t level = ranking->level[row];
    return ((double)ranking->start[level] + ranking->start[level + 1] + 1) / 2;
}

static double sorted_value(const struct ranking *ranking, size_t position)
{
    return ranking->value[ranking->level[ranking->order[position]]];
}

double ranking_quantile(const struct ranking *ranking, double fraction)
{
    if (!ranking->count)
        return NAN;
    const double position = fraction * (double)(ranking->count - 1);
    const double below = sorted_value(ranking, (size_t)floor(position));
    const double above = sorted_value(ranking, (size_t)ceil(position));
    return below == above ? below : below + (position - floor(position)) * (above - below);
}

size_t ranking_cuts(const struct ranking *ranking, size_t groups, double *cuts)
{
    size_t count = 0;
    uint32_t last_level = 0;
    for (size_t group = 1; group < groups && ranking->count; group++) {
        /* The last row at or below the quantile, found in whole numbers to be free of rounding. */
        const size_t position = group * (ranking->count - 1) / groups;
        uint32_t level = ranking->level[ranking->order[position]] + 1;
        if (level == ranking->levels)
            level--; /* a tie at the top is a group of its own */
        if (level > last_level)
            cuts[count++] = ranking->value[last_level = level];
    }
    return count;
}

uint32_t group_of(double value, const double *cuts, size_t cut_count)
{
    size_t below = 0;
    for (; cut_count > 1; cut_count -= cut_count / 2)
        below += cuts[below + cut_count / 2 - 1] <= value ? cut_count / 2 : 0;
    return (uint32_t)(below + (cut_count && cuts[below] <= value));
}

uint32_t *ranking_groups(const struct ranking *ranking, const double *cuts, size_t cut_count,
                         struct arena *arena, struct error *err)
{
    uint32_t *groups;
    if (!ARENA_NEW(arena, groups, ranking->count, err))
        return NULL;
    uint32_t group = 0;
    for (size_t level = 0, i = 0; level < ranking->levels; level++) {
        while (group < cut_count && cuts[group] <= ranking->value[level])
            group++;
        for (; i < ranking->start[level + 1]; i++)
            groups[ranking->order[i]] = group;
    }
    return groups;
}
