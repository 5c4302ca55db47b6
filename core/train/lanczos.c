#include "core/train/lanczos.h"

#include "core/base/arena.h"
#include "core/stats/lanes.h"
#include "core/stats/random.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_SIZE = 400, STEPS_PER_VECTOR = 3, STEPS_BETWEEN_TESTS = 20 };

/* As shares of the largest eigenvalue: the residual of a vector that has converged, and a step so
 * short that the basis spans all that it can reach. */
static const double converged_residual = 1e-11, exhausted_step = 1e-7;

struct krylov {
    const struct algebra *algebra;
    const struct matrix *symmetric;
    struct matrix basis;
    size_t steps;
    double *diagonal, *beside; /* of the tridiagonal matrix that the basis reduces it to */
    double *overlaps, *correction, *reduced, *reduced_vectors;
    double scale; /* the largest of the diagonal */
};

static double normalise(double *vector, size_t size)
{
    const double length = sqrt(lanes_dot(vector, vector, size));
    for (size_t i = 0; length > 0 && i < size; i++)
        vector[i] /= length;
    return length;
}

static bool krylov_open(struct krylov *krylov, size_t most, size_t wanted, struct arena *arena,
                        struct error *err)
{
    const size_t size = krylov->symmetric->rows;
    struct random random = random_stream(0, 0);
    if (!MATRIX_NEW(arena, krylov->basis, size, most + 1, err) ||
        !ARENA_NEW(arena, krylov->diagonal, most, err) ||
        !ARENA_NEW(arena, krylov->beside, most, err) ||
        !ARENA_NEW(arena, krylov->overlaps, most, err) ||
        !ARENA_NEW(arena, krylov->correction, size, err) ||
        !ARENA_NEW(arena, krylov->reduced, most * most, err) ||
        !ARENA_NEW(arena, krylov->reduced_vectors, most * wanted, err))
        return false;
    for (size_t i = 0; i < size; i++)
        krylov->basis.values[i] = random_normal(&random);
    normalise(krylov->basis.values, size);
    return true;
}

/* False if the basis can grow no further. */
static bool extend(struct krylov *krylov)
{
    const size_t size = krylov->basis.rows, step = krylov->steps++;
    const struct matrix known = matrix_slice(&krylov->basis, 0, krylov->steps);
    const double *last = matrix_column(&known, step);
    double *next = matrix_column(&krylov->basis, step + 1);
    algebra_multiply_symmetric(krylov->algebra, krylov->symmetric, last, next);
    krylov->diagonal[step] = lanes_dot(last, next, size);
    krylov->scale = fmax(krylov->scale, krylov->diagonal[step]);
    lanes_add_scaled(next, -krylov->diagonal[step], last, size);
    if (step)
        lanes_add_scaled(next, -krylov->beside[step - 1], last - size, size);
    algebra_multiply_vector(krylov->algebra, TRANSPOSED, &known, next, krylov->overlaps);
    algebra_multiply_vector(krylov->algebra, AS_STORED, &known, krylov->overlaps,
                            krylov->correction);
    lanes_add_scaled(next, -1, krylov->correction, size);
    krylov->beside[step] = normalise(next, size);
    return krylov->beside[step] > exhausted_step * krylov->scale;
}

/* Fills the vectors only if every one has converged. */
static bool try_to_finish(const struct krylov *krylov, double *values, const struct matrix *vectors,
                          bool *converged, struct error *err)
{
    const size_t steps = krylov->steps;
    const struct matrix reduced = {krylov->reduced, steps, steps};
    const struct matrix small = {krylov->reduced_vectors, steps, vectors->columns};
    const struct matrix known = matrix_slice(&krylov->basis, 0, steps);
    memset(reduced.values, 0, steps * steps * sizeof *reduced.values);
    for (size_t i = 0; i < steps; i++) {
        matrix_column(&reduced, i)[i] = krylov->diagonal[i];
        if (i)
            matrix_column(&reduced, i)[i - 1] = krylov->beside[i - 1];
    }
    if (!algebra_top_eigenvectors(krylov->algebra, &reduced, values, &small, err))
        return false;
    *converged = true;
    for (size_t j = 0; j < small.columns; j++)
        *converged &= fabs(krylov->beside[steps - 1] * matrix_column(&small, j)[steps - 1]) <
                      converged_residual * values[0];
    if (*converged)
        algebra_multiply(krylov->algebra, AS_STORED, &known, &small, vectors);
    return true;
}

bool lanczos_top_eigenvectors(const struct algebra *algebra, const struct matrix *symmetric,
                              double *values, const struct matrix *vectors, struct error *err)
{
    const size_t most = symmetric->rows / 2, least = STEPS_PER_VECTOR * vectors->columns;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct krylov krylov = {algebra, symmetric};
    bool converged = false, ok = true;
    if (symmetric->rows >= SMALLEST_SIZE && 2 * least < most) {
        ok = krylov_open(&krylov, most, vectors->columns, &arena, err);
        while (ok && !converged && krylov.steps < most && extend(&krylov))
            if (krylov.steps >= least && krylov.steps % STEPS_BETWEEN_TESTS == 0)
                ok = try_to_finish(&krylov, values, vectors, &converged, err);
    }
    arena_close(&arena);
    return ok && (converged || algebra_top_eigenvectors(algebra, symmetric, values, vectors, err));
}
