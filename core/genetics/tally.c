#include "core/genetics/tally.h"

#include "core/base/parallel.h"
#include "core/genetics/kernel.h"

#include <endian.h>

const char *const count_names[] = {
    "matched", "absent", "unusable", "flipped", "ambiguous", "assumed_reference", "imputed",
};

enum { VARIANTS_PER_TASK = 4096, FEWEST_FOR_KERNEL = 8 };

/* One thread's part. An end is a sum's lowest or, where that can differ, its highest. */
struct share {
    int64_t *totals; /* for each end of each sum: each sample's, then one that all of them share */
    struct account common;
    /* For each used state, and whether it imputes: each sample's calls that proved to be missing.
     */
    uint32_t *lost[CALL_REFERENCE][2];
};

struct tallying {
    const struct panel *panel;
    size_t ends;
    struct share *shares;
};

static void count_state(struct account *account, unsigned state, bool imputes, uint32_t times)
{
    uint32_t *counts = account->counts;
    if (!call_is_used(state)) {
        counts[state == CALL_ABSENT ? COUNT_ABSENT : COUNT_UNUSABLE] += times;
        counts[COUNT_IMPUTED] += imputes ? times : 0;
        return;
    }
    counts[COUNT_MATCHED] += times;
    if (state != CALL_MATCHED)
        counts[COUNT_FLIPPED + state - CALL_FLIPPED] += times;
}

static void count_lost(const struct link *link, size_t sample_count, uint32_t *lost)
{
    enum { WORD_SAMPLES = 32 };
    const struct call_row row = {link->data, link->form};
    size_t sample = 0;
    for (; row.form != ROW_DOSAGES && sample + WORD_SAMPLES <= sample_count;
         sample += WORD_SAMPLES) {
        uint64_t word;
        memcpy(&word, (const uint8_t *)row.data + sample / CODES_PER_BYTE, sizeof word);
        word = le64toh(word);
        for (word &= ~word >> 1 & 0x5555555555555555U; word; word &= word - 1)
            lost[sample + (size_t)__builtin_ctzll(word) / 2]++;
    }
    for (; sample < sample_count; sample++)
        lost[sample] += row_dosage(row, sample) > DOSAGE_TWO;
}

static int64_t units_of(const struct genetics *genetics, const struct weights *weights,
                        size_t variant, uint16_t dosage, int direction)
{
    if (dosage <= DOSAGE_TWO)
        return weight_units(weights, weight_at(weights, variant, dosage));
    const double frequency = genetics_imputed(genetics, variant);
    return weight_units(weights, isnan(frequency) ? weight_extreme(weights, variant, direction)
                                                  : weight_expected(weights, variant, frequency));
}

/* Adds up to KERNEL_ROWS variants to one end of one sum. */
static void add_block(const struct panel *panel, const struct weights *weights, int direction,
                      size_t first, size_t end, int64_t *totals)
{
    const struct genetics *genetics = panel->genetics;
    const size_t sample_count = panel->sample_count;
    struct kernel_block block;
    block.count = 0;
    for (size_t v = first; v < end; v++) {
        const struct link *link = &panel->links[v];
        const struct call_row row = {link->data, link->form};
        if (weights->per_copy[v] == 0)
            continue;
        if (!call_is_used(link->state)) {
            totals[sample_count] += units_of(genetics, weights, v, DOSAGE_MISSING, direction);
        } else if (row.form == ROW_DOSAGES || sample_count < FEWEST_FOR_KERNEL) {
            for (size_t sample = 0; sample < sample_count; sample++)
                totals[sample] +=
                    units_of(genetics, weights, v, row_dosage(row, sample), direction);
        } else {
            for (unsigned code = 0; code < 4; code++)
                block.values[block.count][code] =
                    units_of(genetics, weights, v, code_dosage(row.form, code), direction);
            block.codes[block.count++] = row.data;
        }
    }
    if (block.count)
        kernel_add(&block, sample_count, totals);
}

static bool tally_variants(void *context, size_t task, size_t worker, struct error *err)
{
    (void)err;
    const struct tallying *tallying = context;
    const struct panel *panel = tallying->panel;
    const struct genetics *genetics = panel->genetics;
    struct share *share = &tallying->shares[worker];
    const size_t count = genetics->variants.count;
    for (size_t first = task * VARIANTS_PER_TASK;
         first < (task + 1) * VARIANTS_PER_TASK && first < count; first += KERNEL_ROWS) {
        const size_t end = first + KERNEL_ROWS < count ? first + KERNEL_ROWS : count;
        for (size_t v = first; v < end; v++) {
            const struct link *link = &panel->links[v];
            const bool imputes = !isnan(genetics_imputed(genetics, v));
            count_state(&share->common, link->state, imputes, 1);
            if (call_is_used(link->state))
                count_lost(link, panel->sample_count, share->lost[link->state - 1][imputes]);
        }
        for (size_t i = 0; i < genetics->sum_count * tallying->ends; i++)
            add_block(panel, &genetics->sums[i / tallying->ends], i % tallying->ends ? 1 : -1,
                      first, end, &share->totals[i * (panel->sample_count + 1)]);
    }
    return true;
}

static bool open_shares(struct tallying *tallying, size_t threads, struct arena *arena,
                        struct error *err)
{
    const size_t sample_count = tallying->panel->sample_count;
    const size_t columns = tallying->panel->genetics->sum_count * tallying->ends;
    if (!ARENA_NEW(arena, tallying->shares, threads, err))
        return false;
    for (struct share *share = tallying->shares; share < tallying->shares + threads; share++) {
        if (!ARENA_NEW(arena, share->totals, columns * (sample_count + 1), err))
            return false;
        for (size_t i = 0; i < (size_t)CALL_REFERENCE * 2; i++)
            if (!ARENA_NEW(arena, share->lost[i / 2][i % 2], sample_count, err))
                return false;
    }
    return true;
}

static void gather_account(const struct share *share, size_t sample, struct account *account)
{
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        account->counts[kind] += share->common.counts[kind];
    for (unsigned i = 0; i < CALL_REFERENCE * 2; i++) {
        const uint32_t lost = share->lost[i / 2][i % 2][sample];
        count_state(account, i / 2 + 1, false, -lost);
        count_state(account, CALL_NO_CALL, i % 2, lost);
    }
}

static void gather(const struct tallying *tallying, size_t threads, size_t sample,
                   struct sample_tally *tally)
{
    const struct genetics *genetics = tallying->panel->genetics;
    const size_t sample_count = tallying->panel->sample_count;
    for (size_t t = 0; t < threads; t++)
        gather_account(&tallying->shares[t], sample, &tally->account);
    for (size_t i = 0; i < 2 * genetics->sum_count; i++) {
        const size_t column = i / 2 * tallying->ends + i % 2 % tallying->ends;
        int64_t total = 0;
        for (size_t t = 0; t < threads; t++) {
            const int64_t *totals = &tallying->shares[t].totals[column * (sample_count + 1)];
            total += totals[sample] + totals[sample_count];
        }
        tally->sums[i / 2][i % 2] = (double)total / genetics->sums[i / 2].units;
    }
}

struct sample_tally *panel_tally(const struct panel *panel, size_t threads, struct arena *arena,
                                 struct error *err)
{
    const struct genetics *genetics = panel->genetics;
    const size_t tasks = (genetics->variants.count + VARIANTS_PER_TASK - 1) / VARIANTS_PER_TASK;
    struct tallying tallying = {panel, 1};
    for (size_t v = 0; v < genetics->variants.count && tallying.ends == 1; v++)
        tallying.ends += isnan(genetics_imputed(genetics, v)) != 0;
    threads = threads < tasks ? threads : tasks;
    struct sample_tally *tallies;
    if (!ARENA_NEW(arena, tallies, panel->sample_count, err) ||
        !open_shares(&tallying, threads, arena, err) ||
        !parallel_for(tasks, threads, tally_variants, &tallying, err))
        return NULL;
    for (size_t sample = 0; sample < panel->sample_count; sample++) {
        if (!ARENA_NEW(arena, tallies[sample].sums, genetics->sum_count, err))
            return NULL;
        gather(&tallying, threads, sample, &tallies[sample]);
    }
    return tallies;
}
