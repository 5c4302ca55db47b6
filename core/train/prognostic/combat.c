/* Every step needs only each probe's mean and variance in each batch, so the data is read once. */
#include "core/train/prognostic/combat.h"

#include <math.h>

enum { MAX_ITERATIONS = 1000, MIN_PROBES = 3 };

static const double converged_change = 1e-4;

/* One probe in one batch: first as measured, then on the probe's standard scale. */
struct cell {
    double mean, variance;
};

struct fitting {
    size_t probes, batch_count, total;
    size_t *sizes, *starts, *members; /* the samples, a batch after another */
    struct cell *cells, *pooled, *shrunk;
    struct combat *combat;
};

static bool group_samples(struct fitting *fitting, const struct batches *batches,
                          const size_t *samples, struct error *err)
{
    size_t placed = 0;
    for (size_t b = 0; b < batches->count; b++) {
        fitting->starts[b] = placed;
        for (size_t i = 0; i < fitting->total; i++)
            if (batches->of_sample[samples[i]] == b)
                fitting->members[placed++] = samples[i];
        fitting->sizes[b] = placed - fitting->starts[b];
        if (fitting->sizes[b] == 1 && fitting->total > 1)
            return fail(err, ERR_INVALID, "",
                        "batch %s has only one sample of its kind, too few to measure its effect",
                        batches->names[b]);
    }
    return true;
}

static struct cell measure(const double *values, const size_t *members, size_t count)
{
    /* Shifted by a value of its own, so that a constant probe has a variance of exactly 0. */
    const double first = values[members[0]], n = (double)count;
    double sum = 0, squares = 0;
    for (size_t i = 1; i < count; i++) {
        const double shifted = values[members[i]] - first;
        sum += shifted;
        squares += shifted * shifted;
    }
    return (struct cell){first + sum / n, (squares - sum * sum / n) / (n - 1)};
}

static void standardise_probe(const struct fitting *fitting, const struct batches *batches,
                              size_t probe, const double *values)
{
    struct cell *cells = &fitting->cells[probe * fitting->batch_count];
    struct cell *pooled = &fitting->pooled[probe];
    for (size_t b = 0; b < fitting->batch_count; b++) {
        const double size = (double)fitting->sizes[b];
        fitting->combat->lines[probe * fitting->batch_count + b].scale = 1;
        if (!fitting->sizes[b])
            continue;
        cells[b] = measure(values, fitting->members + fitting->starts[b], fitting->sizes[b]);
        if (!(cells[b].variance > 0))
            fitting->combat->constant_in[probe] = batches->names[b];
        pooled->mean += cells[b].mean * size / (double)fitting->total;
        pooled->variance += cells[b].variance * (size - 1) / (double)fitting->total;
    }
    for (size_t b = 0; b < fitting->batch_count && !fitting->combat->constant_in[probe]; b++)
        cells[b] = (struct cell){(cells[b].mean - pooled->mean) / sqrt(pooled->variance),
                                 cells[b].variance / pooled->variance};
}

/* Across probes: the mean and the variance of one batch's shifts and of its spreads. */
struct prior {
    struct cell shift, spread;
    size_t probes;
};

static void add_to_moments(struct cell *moments, double value, size_t count)
{
    const double gap = value - moments->mean;
    moments->mean += gap / (double)count;
    moments->variance += gap * (value - moments->mean);
}

static struct prior estimate_prior(const struct fitting *fitting, size_t batch)
{
    struct prior prior = {0};
    for (size_t probe = 0; probe < fitting->probes; probe++) {
        if (fitting->combat->constant_in[probe])
            continue;
        const struct cell cell = fitting->cells[probe * fitting->batch_count + batch];
        prior.probes++;
        add_to_moments(&prior.shift, cell.mean, prior.probes);
        add_to_moments(&prior.spread, cell.variance, prior.probes);
        fitting->shrunk[probe] = cell;
    }
    prior.shift.variance /= (double)prior.probes - 1;
    prior.spread.variance /= (double)prior.probes - 1;
    return prior;
}

/* One round of the posterior means. Returns the largest relative change, taken as sva takes it. */
static double shrink(const struct fitting *fitting, size_t batch, const struct prior *prior)
{
    const double n = (double)fitting->sizes[batch], weight = prior->shift.variance * n;
    const double m = prior->spread.mean, s2 = prior->spread.variance;
    double change = 0;
    for (size_t probe = 0; probe < fitting->probes; probe++) {
        if (fitting->combat->constant_in[probe])
            continue;
        const struct cell seen = fitting->cells[probe * fitting->batch_count + batch];
        const struct cell old = fitting->shrunk[probe];
        const double mean =
            (weight * seen.mean + old.variance * prior->shift.mean) / (weight + old.variance);
        const double squares =
            (n - 1) * seen.variance + n * (seen.mean - mean) * (seen.mean - mean);
        /* The inverse gamma's posterior mean, times s2 above and below so that s2 may be 0. */
        const double variance = ((squares / 2 + m) * s2 + m * m * m) / ((n / 2 + 1) * s2 + m * m);
        change = fmax(change, fmax(fabs(mean - old.mean) / old.mean,
                                   fabs(variance - old.variance) / old.variance));
        fitting->shrunk[probe] = (struct cell){mean, variance};
    }
    return change;
}

static bool fit_batch(const struct fitting *fitting, size_t batch, struct error *err)
{
    const struct prior prior = estimate_prior(fitting, batch);
    if (prior.probes < MIN_PROBES)
        return fail(err, ERR_INVALID, "",
                    "removing batch effects needs at least %d probes that vary in every batch",
                    MIN_PROBES);
    for (int round = 0; shrink(fitting, batch, &prior) > converged_change; round++)
        if (round == MAX_ITERATIONS)
            return fail(err, ERR_INVALID, "", "the estimates of batch effects do not converge");
    for (size_t probe = 0; probe < fitting->probes; probe++) {
        if (fitting->combat->constant_in[probe])
            continue;
        const struct cell pooled = fitting->pooled[probe], shrunk = fitting->shrunk[probe];
        const double scale = 1 / sqrt(shrunk.variance);
        const double centre = pooled.mean + shrunk.mean * sqrt(pooled.variance);
        fitting->combat->lines[probe * fitting->batch_count + batch] =
            (struct combat_line){pooled.mean - centre * scale, scale};
    }
    return true;
}

static bool fit_batches(struct fitting *fitting, const struct matrix *expression,
                        const struct batches *batches, struct error *err)
{
    for (size_t probe = 0; probe < fitting->probes; probe++)
        standardise_probe(fitting, batches, probe, matrix_column(expression, probe));
    for (size_t b = 0; b < batches->count; b++)
        if (fitting->sizes[b] && fitting->sizes[b] < fitting->total && !fit_batch(fitting, b, err))
            return false;
    return true;
}

bool combat_fit(const struct matrix *expression, const struct batches *batches,
                const size_t *samples, size_t count, struct arena *arena, struct combat *combat,
                struct error *err)
{
    struct fitting fitting = {expression->columns, batches->count, count, .combat = combat};
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    const size_t cell_count = fitting.probes * batches->count;
    combat->batch_count = batches->count;
    const bool fitted = ARENA_NEW(arena, combat->lines, cell_count, err) &&
                        ARENA_NEW(arena, combat->constant_in, fitting.probes, err) &&
                        ARENA_NEW(&scratch, fitting.sizes, batches->count, err) &&
                        ARENA_NEW(&scratch, fitting.starts, batches->count, err) &&
                        ARENA_NEW(&scratch, fitting.members, count, err) &&
                        ARENA_NEW(&scratch, fitting.cells, cell_count, err) &&
                        ARENA_NEW(&scratch, fitting.pooled, fitting.probes, err) &&
                        ARENA_NEW(&scratch, fitting.shrunk, fitting.probes, err) &&
                        group_samples(&fitting, batches, samples, err) &&
                        fit_batches(&fitting, expression, batches, err);
    arena_close(&scratch);
    return fitted;
}

void combat_apply(const struct combat *combat, const struct batches *batches,
                  const struct matrix *expression)
{
    for (size_t probe = 0; probe < expression->columns; probe++) {
        double *values = matrix_column(expression, probe);
        for (size_t i = 0; i < expression->rows; i++)
            values[i] = combat_adjust(combat_line(combat, probe, batches->of_sample[i]), values[i]);
    }
}
