#include "core/train/pathway/nested.h"

#include "core/stats/cholesky.h"
#include "core/stats/lanes.h"
#include "core/stats/roc.h"

#include <math.h>
#include <string.h>

enum { MAX_ITERATIONS = 40 };

/* The squared distance to the maximum, in standard errors, at which a fit ends. */
static const double converged_distance = 1e-4;
/* No step moves anyone's log odds by more, since the curvature holds only nearby. */
static const double max_log_odds_step = 3;

struct climb {
    const struct algebra *algebra;
    struct matrix train, test, weighted; /* a column of ones, then the design's */
    struct matrix gram;                  /* its factor, by rows */
    double *block;                       /* the factor's leading block for the present model */
    uint8_t *train_outcome, *test_outcome;
    double *linear, *residuals, *weights, *moves, *scores; /* by row */
    double *coefficients, *gradient, *solved, *last_solved, *direction;
};

static bool gather(const struct nested_models *models, const size_t *rows, size_t count,
                   struct arena *arena, struct matrix *matrix, uint8_t **outcome, struct error *err)
{
    if (!MATRIX_NEW(arena, *matrix, count, models->widths[models->count - 1] + 1, err) ||
        !ARENA_NEW(arena, *outcome, count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        matrix->values[i] = 1;
        (*outcome)[i] = models->outcome[rows[i]];
    }
    for (size_t j = 1; j < matrix->columns; j++) {
        const double *values = models->design.values[j - 1];
        double *column = matrix_column(matrix, j);
        for (size_t i = 0; i < count; i++)
            column[i] = values[rows[i]];
    }
    return true;
}

static bool climb_open(struct climb *climb, const struct nested_models *models,
                       const struct split *split, struct arena *arena, struct error *err)
{
    const size_t rows = split->train_count, size = models->widths[models->count - 1] + 1;
    return gather(models, split->train, rows, arena, &climb->train, &climb->train_outcome, err) &&
           gather(models, split->test, split->test_count, arena, &climb->test, &climb->test_outcome,
                  err) &&
           MATRIX_NEW(arena, climb->weighted, rows, size, err) &&
           MATRIX_NEW(arena, climb->gram, size, size, err) &&
           ARENA_NEW(arena, climb->block, size * size, err) &&
           ARENA_NEW(arena, climb->linear, rows, err) &&
           ARENA_NEW(arena, climb->residuals, rows, err) &&
           ARENA_NEW(arena, climb->weights, rows, err) &&
           ARENA_NEW(arena, climb->moves, rows, err) &&
           ARENA_NEW(arena, climb->scores, split->test_count, err) &&
           ARENA_NEW(arena, climb->coefficients, size, err) &&
           ARENA_NEW(arena, climb->gradient, size, err) &&
           ARENA_NEW(arena, climb->solved, size, err) &&
           ARENA_NEW(arena, climb->last_solved, size, err) &&
           ARENA_NEW(arena, climb->direction, size, err);
}

static void move_rows(const struct climb *climb, double step)
{
    for (size_t i = 0; i < climb->train.rows; i++) {
        climb->linear[i] += step * climb->moves[i];
        const double probability = 1 / (1 + exp(-climb->linear[i]));
        climb->residuals[i] = climb->train_outcome[i] - probability;
        climb->weights[i] = probability * (1 - probability);
    }
}

/* Factors the Hessian of the first `size` columns at the present weights. */
static void precondition(struct climb *climb, size_t size)
{
    const struct matrix weighted = matrix_slice(&climb->weighted, 0, size);
    for (size_t i = 0; i < weighted.rows; i++)
        weighted.values[i] = sqrt(climb->weights[i]);
    for (size_t j = 1; j < size; j++) {
        const double *values = matrix_column(&climb->train, j);
        double *column = matrix_column(&weighted, j);
        for (size_t i = 0; i < weighted.rows; i++)
            column[i] = values[i] * weighted.values[i];
    }
    climb->gram.rows = climb->gram.columns = size;
    algebra_gram(climb->algebra, TRANSPOSED, &weighted, &climb->gram);
    cholesky_factor(climb->gram.values, size);
}

/* One Newton step along the direction. False if the likelihood is flat there. */
static bool advance(const struct climb *climb, const struct matrix *columns)
{
    algebra_multiply_vector(climb->algebra, AS_STORED, columns, climb->direction, climb->moves);
    double curvature = 0, largest = 0;
    for (size_t i = 0; i < columns->rows; i++) {
        const double square = climb->moves[i] * climb->moves[i];
        curvature += climb->weights[i] * square;
        largest = square > largest ? square : largest;
    }
    const double newton =
        lanes_dot(climb->gradient, climb->direction, columns->columns) / curvature;
    if (!isfinite(newton))
        return false;
    const double step = copysign(fmin(fabs(newton), max_log_odds_step / sqrt(largest)), newton);
    lanes_add_scaled(climb->coefficients, step, climb->direction, columns->columns);
    move_rows(climb, step);
    return true;
}

/* Polak and Ribière's conjugate gradients. */
static void maximise(const struct climb *climb, size_t size)
{
    const struct matrix columns = matrix_slice(&climb->train, 0, size);
    for (size_t row = 0; row < size; row++)
        memcpy(climb->block + row * size, matrix_column(&climb->gram, row),
               (row + 1) * sizeof *climb->block);
    double last_distance = INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        algebra_multiply_vector(climb->algebra, TRANSPOSED, &columns, climb->residuals,
                                climb->gradient);
        memcpy(climb->solved, climb->gradient, size * sizeof *climb->solved);
        cholesky_solve(climb->block, size, climb->solved);
        const double distance = lanes_dot(climb->gradient, climb->solved, size);
        if (!(distance > converged_distance))
            return;
        const double carried = fmax(
            0, (distance - lanes_dot(climb->gradient, climb->last_solved, size)) / last_distance);
        for (size_t j = 0; j < size; j++) {
            climb->direction[j] = climb->solved[j] + carried * climb->direction[j];
            climb->last_solved[j] = climb->solved[j];
        }
        last_distance = distance;
        if (!advance(climb, &columns))
            return;
    }
}

static bool measure(const struct climb *climb, size_t size, double *auc, struct error *err)
{
    const struct matrix columns = matrix_slice(&climb->test, 0, size);
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    struct roc roc;
    algebra_multiply_vector(climb->algebra, AS_STORED, &columns, climb->coefficients,
                            climb->scores);
    const bool measured =
        roc_make(climb->scores, climb->test_outcome, columns.rows, &roc, &scratch, err);
    if (measured)
        *auc = roc_auc(&roc).value;
    arena_close(&scratch);
    return measured;
}

bool nested_aucs(const struct algebra *algebra, const struct nested_models *models,
                 const struct split *split, double *aucs, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct climb climb = {algebra};
    bool done = climb_open(&climb, models, split, &arena, err);
    if (done) {
        /* The smallest model's weights are close enough to every other's. */
        move_rows(&climb, 0);
        precondition(&climb, models->widths[0] + 1);
        maximise(&climb, models->widths[0] + 1);
        precondition(&climb, climb.train.columns);
    }
    for (size_t m = 0; done && m < models->count; m++) {
        maximise(&climb, models->widths[m] + 1);
        done = measure(&climb, models->widths[m] + 1, &aucs[m], err);
    }
    arena_close(&arena);
    return done;
}
