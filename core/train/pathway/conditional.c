/* A Cholesky factor of the selected SNPs' correlations grows by a column with each choice, and is
 * carried over every other SNP, so that all conditional statistics are always at hand. */
#include "core/train/pathway/conditional.h"

#include "core/base/parallel.h"
#include "core/stats/cholesky.h"
#include "core/stats/distributions.h"
#include "core/stats/lanes.h"
#include "core/train/variant_quality.h"

#include <math.h>

/* As in GCTA: SNPs further apart are independent, and one that the selected explain 90% of is not
 * tested. */
enum { WINDOW_BASES = 10000000 };
static const double least_unexplained = 0.1;

struct choice {
    size_t signal;
    double *correlations, *factor; /* by signal */
};

struct chromosome {
    const struct cohort *reference;
    struct signal *signals;
    size_t count;
    double least_z;
    struct arena arena;
    struct choice *choices;
    size_t chosen;
    double *residual_z, *unexplained; /* by signal, given the choices */
    bool *tried;
    double *copies[2];
};

/* Takes choice k out of every signal's z and variance. */
static void condition_on(const struct chromosome *chromosome, size_t k)
{
    const struct choice *choice = &chromosome->choices[k];
    const double deviation = sqrt(chromosome->unexplained[choice->signal]);
    const double z = chromosome->residual_z[choice->signal] / deviation;
    memcpy(choice->factor, choice->correlations, chromosome->count * sizeof *choice->factor);
    for (const struct choice *earlier = chromosome->choices; earlier < choice; earlier++)
        if (earlier->factor[choice->signal] != 0)
            lanes_add_scaled(choice->factor, -earlier->factor[choice->signal], earlier->factor,
                             chromosome->count);
    for (size_t i = 0; i < chromosome->count; i++) {
        choice->factor[i] /= deviation;
        chromosome->residual_z[i] -= choice->factor[i] * z;
        chromosome->unexplained[i] -= choice->factor[i] * choice->factor[i];
    }
}

static void condition_afresh(const struct chromosome *chromosome)
{
    for (size_t i = 0; i < chromosome->count; i++) {
        chromosome->residual_z[i] = chromosome->signals[i].z;
        chromosome->unexplained[i] = 1;
    }
    for (size_t k = 0; k < chromosome->chosen; k++)
        condition_on(chromosome, k);
}

static size_t strongest(const struct chromosome *chromosome)
{
    size_t best = SIZE_MAX;
    double highest = chromosome->least_z;
    for (size_t i = 0; i < chromosome->count; i++) {
        if (chromosome->tried[i] || chromosome->unexplained[i] < least_unexplained)
            continue;
        const double z = fabs(chromosome->residual_z[i]) / sqrt(chromosome->unexplained[i]);
        if (z > highest) {
            highest = z;
            best = i;
        }
    }
    return best;
}

static bool choose(struct chromosome *chromosome, size_t index, struct error *err)
{
    const struct cohort *reference = chromosome->reference;
    const struct signal *signals = chromosome->signals;
    struct choice *choice = &chromosome->choices[chromosome->chosen];
    choice->signal = index;
    chromosome->tried[index] = true;
    if (!ARENA_NEW(&chromosome->arena, choice->correlations, chromosome->count, err) ||
        !ARENA_NEW(&chromosome->arena, choice->factor, chromosome->count, err))
        return false;
    cohort_copies(reference, signals[index].in_reference, chromosome->copies[0]);
    for (size_t i = 0; i < chromosome->count; i++) {
        if (signals[i].locus + WINDOW_BASES < signals[index].locus ||
            signals[index].locus + WINDOW_BASES < signals[i].locus)
            continue;
        cohort_copies(reference, signals[i].in_reference, chromosome->copies[1]);
        choice->correlations[i] =
            linkage_r(chromosome->copies[0], chromosome->copies[1], reference->sample_count);
    }
    choice->correlations[index] = 1;
    condition_on(chromosome, chromosome->chosen++);
    return true;
}

/* The choice with the lowest joint z, if that is too low; otherwise SIZE_MAX. */
static bool find_weakest(const struct chromosome *chromosome, size_t *weakest, struct error *err)
{
    const size_t size = chromosome->chosen;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    double *matrix, *inverse, *effects, lowest = chromosome->least_z;
    const bool found = ARENA_NEW(&arena, matrix, size * size, err) &&
                       ARENA_NEW(&arena, inverse, size * size, err) &&
                       ARENA_NEW(&arena, effects, size, err);
    *weakest = SIZE_MAX;
    if (found) {
        for (size_t row = 0; row < size; row++) {
            const size_t signal = chromosome->choices[row].signal;
            effects[row] = chromosome->signals[signal].z;
            for (size_t column = 0; column <= row; column++)
                matrix[row * size + column] = chromosome->choices[column].factor[signal];
        }
        cholesky_solve(matrix, size, effects);
        cholesky_invert(matrix, size, inverse);
    }
    for (size_t k = 0; found && k < size; k++) {
        const double z = fabs(effects[k]) / sqrt(inverse[k * size + k]);
        if (z < lowest) {
            lowest = z;
            *weakest = k;
        }
    }
    arena_close(&arena);
    return found;
}

static bool step_through(struct chromosome *chromosome, struct error *err)
{
    for (size_t weakest = 0; weakest != SIZE_MAX;) {
        condition_afresh(chromosome);
        for (size_t next; (next = strongest(chromosome)) != SIZE_MAX;)
            if (!choose(chromosome, next, err))
                return false;
        if (!find_weakest(chromosome, &weakest, err))
            return false;
        if (weakest != SIZE_MAX)
            memmove(&chromosome->choices[weakest], &chromosome->choices[weakest + 1],
                    (--chromosome->chosen - weakest) * sizeof *chromosome->choices);
    }
    for (size_t k = 0; k < chromosome->chosen; k++)
        chromosome->signals[chromosome->choices[k].signal].selected = true;
    return true;
}

static bool select_on_chromosome(void *context, size_t index, size_t worker, struct error *err)
{
    struct chromosome *chromosome = (struct chromosome *)context + index;
    struct arena *arena = &chromosome->arena;
    const size_t count = chromosome->count, people = chromosome->reference->sample_count;
    (void)worker;
    const bool done = ARENA_NEW(arena, chromosome->choices, count, err) &&
                      ARENA_NEW(arena, chromosome->residual_z, count, err) &&
                      ARENA_NEW(arena, chromosome->unexplained, count, err) &&
                      ARENA_NEW(arena, chromosome->tried, count, err) &&
                      ARENA_NEW(arena, chromosome->copies[0], people, err) &&
                      ARENA_NEW(arena, chromosome->copies[1], people, err) &&
                      step_through(chromosome, err);
    arena_close(arena);
    return done;
}

bool conditional_select(const struct cohort *reference, struct signal *signals, size_t count,
                        double p, size_t threads, struct error *err)
{
    struct chromosome chromosomes[CHROMOSOME_MT + 1];
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || signals[i].locus >> 32 != signals[i - 1].locus >> 32)
            chromosomes[used++] = (struct chromosome){
                reference, &signals[i], 0, -normal_quantile(p / 2), {.budget = ARENA_UNLIMITED}};
        chromosomes[used - 1].count++;
    }
    return parallel_for(used, threads, select_on_chromosome, chromosomes, err);
}
