/* Times PCA or ComBat on a matrix that is already in memory, as their peers are timed.
 *
 *     time-omics pca|combat FILE ROWS COLUMNS
 *
 * FILE holds doubles, a column after another. Prints the fastest run's seconds, then one number of
 * the result: the last component's variance, or the last adjusted value. */
#include "core/train/pca.h"
#include "core/train/prognostic/combat.h"
#include "server/program/clock.h"
#include "server/program/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 3, COMPONENTS = 30, BATCHES = 8 };

static bool run_pca(const struct algebra *algebra, const struct matrix *data, struct arena *arena,
                    double *result, struct error *err)
{
    struct pca pca;
    struct matrix scores;
    if (!pca_fit(algebra, data, COMPONENTS, arena, &pca, err) ||
        !MATRIX_NEW(arena, scores, data->rows, pca.loadings.columns, err))
        return false;
    algebra_multiply(algebra, AS_STORED, data, &pca.loadings, &scores);
    *result = pca.variances[scores.columns - 1];
    return true;
}

static bool run_combat(const struct matrix *data, struct arena *arena, double *result,
                       struct error *err)
{
    static const char *const names[BATCHES] = {"1", "2", "3", "4", "5", "6", "7", "8"};
    size_t *samples, *of_sample;
    struct combat combat;
    if (!ARENA_NEW(arena, samples, data->rows, err) ||
        !ARENA_NEW(arena, of_sample, data->rows, err))
        return false;
    for (size_t i = 0; i < data->rows; i++) {
        samples[i] = i;
        of_sample[i] = i % BATCHES;
    }
    const struct batches batches = {of_sample, names, BATCHES};
    if (!combat_fit(data, &batches, samples, data->rows, arena, &combat, err))
        return false;
    combat_apply(&combat, &batches, data);
    *result = data->values[data->rows * data->columns - 1];
    return true;
}

int main(int argc, char **argv)
{
    struct error err = {.detail = "usage: time-omics pca|combat FILE ROWS COLUMNS"};
    struct algebra *algebra = argc == 5 ? algebra_open(&err) : NULL;
    double fastest = INFINITY, result = NAN;
    bool done = algebra;
    for (int run = 0; done && run < RUNS; run++) {
        struct arena arena = {.budget = ARENA_UNLIMITED};
        struct buffer bytes = {0};
        done = file_read(argv[2], &bytes, &err);
        const struct matrix data = {(double *)bytes.data, strtoul(argv[3], NULL, 10),
                                    strtoul(argv[4], NULL, 10)};
        const int64_t start = clock_elapsed_us();
        done = done && (strcmp(argv[1], "pca") == 0 ? run_pca(algebra, &data, &arena, &result, &err)
                                                    : run_combat(&data, &arena, &result, &err));
        fastest = fmin(fastest, (double)(clock_elapsed_us() - start) / 1e6);
        buffer_close(&bytes);
        arena_close(&arena);
    }
    algebra_close(algebra);
    if (done)
        printf("%.17g %.17g\n", fastest, result);
    else
        fprintf(stderr, "%s\n", err.detail);
    return !done;
}
