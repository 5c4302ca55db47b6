/* Relabelling leaves a probe's total sum of squares alone, so its statistic needs only the group
 * sums, and those of every permutation come from one matrix product. */
#include "core/train/prognostic/sam.h"

#include "core/stats/estimate.h"
#include "core/stats/ranking.h"

#include <math.h>
#include <string.h>

enum { BLOCK_PROBES = 128, FUDGE_BINS = 100, FUDGE_STEPS = 20, FUDGE_MIN_PROBES = 500 };

struct analysis {
    const struct algebra *algebra;
    const struct sam_data *data;
    double sizes[SAM_MAX_GROUPS], gap_factor, error_factor;
    /* A column for each group but the last, of the true labels and then of each permutation. */
    struct matrix indicators;
    struct matrix block, sums;
    double squares[BLOCK_PROBES];
    double *gaps, *errors; /* each probe's numerator and standard error */
    struct arena *arena;
};

static bool draw_labels(struct analysis *analysis, size_t permutations, struct random *random,
                        struct error *err)
{
    const struct sam_data *data = analysis->data;
    const size_t width = data->groups - 1, columns = width * (permutations + 1);
    size_t *labels;
    if (!ARENA_NEW(analysis->arena, labels, data->count, err) ||
        !MATRIX_NEW(analysis->arena, analysis->indicators, data->count, columns, err) ||
        !MATRIX_NEW(analysis->arena, analysis->block, data->count, BLOCK_PROBES, err) ||
        !MATRIX_NEW(analysis->arena, analysis->sums, columns, BLOCK_PROBES, err))
        return false;
    memcpy(labels, data->group, data->count * sizeof *labels);
    for (size_t p = 0; p <= permutations; p++) {
        for (size_t i = 0; i < data->count; i++)
            if (labels[i] < width)
                matrix_column(&analysis->indicators, p * width + labels[i])[i] = 1;
        random_shuffle(random, labels, data->count);
    }
    for (size_t i = 0; i < data->count; i++)
        analysis->sizes[data->group[i]]++;
    analysis->gap_factor = (double)data->count;
    for (size_t k = 0; k < data->groups; k++) {
        analysis->gap_factor /= analysis->sizes[k];
        analysis->error_factor += 1 / analysis->sizes[k] / (double)(data->count - data->groups);
    }
    return true;
}

/* Centres the probes from `first`, and sums them under the first `labellings`. A column of the
 * result is one probe's. */
static struct matrix sum_block(struct analysis *analysis, size_t first, size_t labellings)
{
    const struct sam_data *data = analysis->data;
    const size_t left = analysis->data->probes - first;
    const struct matrix block =
        matrix_slice(&analysis->block, 0, left < BLOCK_PROBES ? left : BLOCK_PROBES);
    for (size_t j = 0; j < block.columns; j++) {
        double *centred = matrix_column(&block, j), sum = 0, squares = 0;
        data->read(data->context, first + j, centred);
        const double shift = centred[0]; /* so that a constant probe becomes exactly 0 */
        for (size_t i = 0; i < data->count; i++)
            sum += centred[i] -= shift;
        const double mean = sum / (double)data->count;
        for (size_t i = 0; i < data->count; i++) {
            centred[i] -= mean;
            squares += centred[i] * centred[i];
        }
        analysis->squares[j] = squares;
    }
    const struct matrix indicators =
        matrix_slice(&analysis->indicators, 0, labellings * (data->groups - 1));
    const struct matrix sums = {analysis->sums.values, indicators.columns, block.columns};
    algebra_multiply(analysis->algebra, TRANSPOSED, &indicators, &block, &sums);
    return sums;
}

struct contrast {
    double gap, error;
};

/* SAM's form for several groups. With two, it is the difference of means and its standard error. */
static struct contrast contrast_of(const struct analysis *analysis, const double *sums,
                                   double squares)
{
    const size_t last = analysis->data->groups - 1;
    double between = 0, rest = 0;
    for (size_t k = 0; k < last; k++) {
        between += sums[k] * sums[k] / analysis->sizes[k];
        rest -= sums[k];
    }
    between += rest * rest / analysis->sizes[last];
    const double gap = sqrt(analysis->gap_factor * between);
    return (struct contrast){last == 1 ? copysign(gap, rest) : gap,
                             sqrt(analysis->error_factor * fmax(squares - between, 0))};
}

static double statistic_of(struct contrast contrast, double fudge)
{
    return contrast.gap == 0 ? 0 : contrast.gap / (contrast.error + fudge);
}

static bool median_of(const double *values, size_t count, double *median, struct arena *scratch,
                      struct error *err)
{
    struct ranking ranking;
    if (!ranking_make(values, count, &ranking, scratch, err))
        return false;
    *median = ranking_quantile(&ranking, 0.5);
    return true;
}

/* How much the statistic's spread varies with the standard error, which it ideally does not. */
static bool measure_unevenness(const struct analysis *analysis, const struct ranking *errors,
                               double fudge, double *unevenness, struct arena *scratch,
                               struct error *err)
{
    double spreads[FUDGE_BINS], *bin;
    if (!ARENA_NEW(scratch, bin, errors->count / FUDGE_BINS + 2, err))
        return false;
    for (size_t b = 0, at = 0; b < FUDGE_BINS; b++) {
        size_t count = 0;
        for (; at <= (errors->count - 1) * (b + 1) / FUDGE_BINS; at++) {
            const size_t probe = errors->order[at];
            bin[count++] = statistic_of(
                (struct contrast){analysis->gaps[probe], analysis->errors[probe]}, fudge);
        }
        double median;
        if (!median_of(bin, count, &median, scratch, err))
            return false;
        for (size_t i = 0; i < count; i++)
            bin[i] = bin[i] == median ? 0 : fabs(bin[i] - median);
        if (!median_of(bin, count, &spreads[b], scratch, err))
            return false;
    }
    const struct moments moments = moments_of(spreads, FUDGE_BINS);
    *unevenness = sqrt(moments.variance) / moments.mean;
    return true;
}

/* The percentile of the standard errors that evens the spread best. With too few probes to tell,
 * it is the fifth, as in samr. */
static bool choose_fudge(const struct analysis *analysis, double *fudge, struct error *err)
{
    struct ranking errors;
    if (!ranking_make(analysis->errors, analysis->data->probes, &errors, analysis->arena, err))
        return false;
    *fudge = ranking_quantile(&errors, 0.05);
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    double least = INFINITY;
    bool measured = true;
    for (int step = 0; measured && errors.count >= FUDGE_MIN_PROBES && step <= FUDGE_STEPS;
         step++) {
        const double quantile = ranking_quantile(&errors, (double)step / FUDGE_STEPS);
        double unevenness;
        measured =
            measure_unevenness(analysis, &errors, step ? quantile : 0, &unevenness, &scratch, err);
        if (measured && unevenness < least) {
            least = unevenness;
            *fudge = quantile;
        }
        arena_reset(&scratch);
    }
    arena_close(&scratch);
    return measured;
}

/* reached[l] becomes the number of permuted statistics at or above the l-th observed level. */
static void count_permuted(struct analysis *analysis, const struct ranking *observed, double fudge,
                           double *reached)
{
    const size_t width = analysis->data->groups - 1;
    for (size_t first = 0; first < analysis->data->probes; first += BLOCK_PROBES) {
        const struct matrix sums = sum_block(analysis, first, analysis->indicators.columns / width);
        for (size_t j = 0; j < sums.columns; j++) {
            for (size_t at = width; at < sums.rows; at += width) {
                const struct contrast contrast =
                    contrast_of(analysis, matrix_column(&sums, j) + at, analysis->squares[j]);
                /* The margin lets a permutation that restores the labels count as a tie. */
                const double size = fabs(statistic_of(contrast, fudge)) * (1 + 1e-12);
                const size_t passed = group_of(size, observed->value, observed->levels);
                if (passed)
                    reached[passed - 1]++;
            }
        }
    }
    for (size_t level = observed->levels - 1; level > 0; level--)
        reached[level - 1] += reached[level];
}

static bool estimate_q_values(struct analysis *analysis, size_t permutations, struct sam *sam,
                              struct error *err)
{
    const size_t probes = analysis->data->probes;
    struct ranking observed;
    double *false_calls;
    for (size_t probe = 0; probe < probes; probe++)
        sam->q_values[probe] = fabs(sam->statistics[probe]);
    if (!ranking_make(sam->q_values, probes, &observed, analysis->arena, err) ||
        !ARENA_NEW(analysis->arena, false_calls, observed.levels, err))
        return false;
    count_permuted(analysis, &observed, sam->fudge, false_calls);
    /* Half of the unchanged probes lie below the permuted statistics' median. */
    size_t middle = 0;
    while (middle < observed.levels && 2 * false_calls[middle] > (double)(probes * permutations))
        middle++;
    const double unchanged = fmin(1, 2 * (observed.start[middle] + 1.0) / (double)probes);
    double lowest = 1;
    for (size_t level = 0; level < observed.levels; level++) {
        const double called = (double)(probes - observed.start[level]);
        lowest = fmin(lowest, unchanged * false_calls[level] / (double)permutations / called);
        for (size_t at = observed.start[level]; at < observed.start[level + 1]; at++)
            sam->q_values[observed.order[at]] = lowest;
    }
    return true;
}

static bool measure_observed(struct analysis *analysis, struct sam *sam, struct error *err)
{
    const size_t probes = analysis->data->probes;
    for (size_t first = 0; first < probes; first += BLOCK_PROBES) {
        const struct matrix sums = sum_block(analysis, first, 1);
        for (size_t j = 0; j < sums.columns; j++) {
            const struct contrast contrast =
                contrast_of(analysis, matrix_column(&sums, j), analysis->squares[j]);
            analysis->gaps[first + j] = contrast.gap;
            analysis->errors[first + j] = contrast.error;
        }
    }
    if (!choose_fudge(analysis, &sam->fudge, err))
        return false;
    for (size_t probe = 0; probe < probes; probe++)
        sam->statistics[probe] = statistic_of(
            (struct contrast){analysis->gaps[probe], analysis->errors[probe]}, sam->fudge);
    return true;
}

bool sam_run(const struct algebra *algebra, const struct sam_data *data, size_t permutations,
             struct random *random, struct arena *arena, struct sam *sam, struct error *err)
{
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    struct analysis analysis = {algebra, data, .arena = &scratch};
    const bool done = ARENA_NEW(arena, sam->statistics, data->probes, err) &&
                      ARENA_NEW(arena, sam->q_values, data->probes, err) &&
                      ARENA_NEW(&scratch, analysis.gaps, data->probes, err) &&
                      ARENA_NEW(&scratch, analysis.errors, data->probes, err) &&
                      draw_labels(&analysis, permutations, random, err) &&
                      measure_observed(&analysis, sam, err) &&
                      estimate_q_values(&analysis, permutations, sam, err);
    arena_close(&scratch);
    return done;
}
