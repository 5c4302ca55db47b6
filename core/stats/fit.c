/* Sets a problem up in standard units, has it maximised, and turns the answer back. */
#include "core/stats/fit.h"

#include "core/stats/cholesky.h"
#include "core/stats/fit_work.h"

#include <math.h>
#include <string.h>

static const struct family {
    bool (*prepare)(struct fit_work *work, struct error *err);
    fit_likelihood *likelihood;
    size_t leading, trailing; /* columns of the tiles around the design's */
    bool has_events;
} families[] = {
    [FIT_LINEAR] = {NULL, NULL, 1, 0},
    [FIT_LOGISTIC] = {classes_prepare, logistic_likelihood, 1, 0},
    [FIT_MULTINOMIAL] = {classes_prepare, multinomial_likelihood, 1, 0},
    [FIT_COX] = {cox_prepare, cox_likelihood, 0, 0, true},
    [FIT_WEIBULL] = {weibull_prepare, weibull_likelihood, 1, 1, true},
};

static const struct family *family_of(const struct fit_work *work)
{
    return &families[work->problem->response.family];
}

static bool fail_parameter(const struct fit_work *work, size_t parameter, const char *what,
                           struct error *err)
{
    const struct design *design = &work->problem->design;
    const size_t column = parameter % work->tiles.width - family_of(work)->leading;
    if (column >= design->columns)
        return fail(err, ERR_INVALID, "", "the predictors leave nothing of the outcome to chance");
    if (!design->names)
        return fail(err, ERR_INVALID, "", "column %zu %s", column + 1, what);
    return fail(err, ERR_INVALID, "", "'%.100s' %s", design->names[column], what);
}

static double *gather(struct fit_work *work, const double *values, const char *what,
                      struct error *err)
{
    double *gathered;
    if (!ARENA_NEW(&work->arena, gathered, work->tiles.count * work->tiles.height, err))
        return NULL;
    for (size_t i = 0; i < work->tiles.rows; i++) {
        gathered[i] = values[work->rows ? work->rows[i] : i];
        if (!isfinite(gathered[i])) {
            fail(err, ERR_INVALID, "", "%s is missing or not finite", what);
            return NULL;
        }
    }
    return gathered;
}

static bool gather_response(struct fit_work *work, struct error *err)
{
    const struct fit_problem *problem = work->problem;
    work->outcomes = gather(work, problem->response.values, "an outcome", err);
    if (work->outcomes && problem->offset)
        work->offsets = gather(work, problem->offset, "an offset", err);
    if (!work->outcomes || (problem->offset && !work->offsets))
        return false;
    if (!family_of(work)->has_events)
        return true;
    for (size_t i = 0; i < work->tiles.rows; i++) {
        if (work->outcomes[i] != 0 && work->outcomes[i] != 1)
            return fail(err, ERR_INVALID, "", "the outcome must be 1 for an event, or 0");
        work->events += work->outcomes[i];
    }
    return work->events > 0 || fail(err, ERR_INVALID, "", "there are no events to learn from");
}

static bool gather_design(struct fit_work *work, struct error *err)
{
    const struct design *design = &work->problem->design;
    const size_t leading = family_of(work)->leading;
    if (leading)
        tiles_set_ones(&work->tiles, 0);
    for (size_t j = leading; j < leading + design->columns; j++) {
        if (!tiles_set_column(&work->tiles, j, design->values[j - leading], work->rows))
            return fail_parameter(work, j, "has a value that is missing or too large", err);
        if (work->tiles.scales[j] == 0 && !work->problem->lenient)
            return fail_parameter(work, j, "has the same value in every row: leave it out", err);
    }
    return true;
}

static bool set_up(struct fit_work *work, struct error *err)
{
    const struct fit_problem *problem = work->problem;
    const struct family *family = family_of(work);
    const size_t rows = fit_problem_rows(problem);
    const size_t width = family->leading + problem->design.columns + family->trailing;
    if (problem->response.family == FIT_MULTINOMIAL && problem->response.classes < 2)
        return fail(err, ERR_INVALID, "", "the outcome needs two classes or more");
    work->equations =
        problem->response.family == FIT_MULTINOMIAL ? problem->response.classes - 1 : 1;
    work->size = work->equations * width;
    if (work->size > FIT_MAX_COEFFICIENTS)
        return fail(err, ERR_TOO_LARGE, "", "a model may have %d coefficients, not %zu",
                    FIT_MAX_COEFFICIENTS, work->size);
    if (rows == 0 || (rows <= width && !problem->lenient))
        return fail(err, ERR_INVALID, "", "%zu rows are too few for %zu coefficients", rows, width);
    struct arena *arena = &work->arena;
    work->rows = problem->rows;
    if (problem->response.family == FIT_COX) {
        work->rows = cox_order(problem, arena, err);
        if (!work->rows)
            return false;
    }
    return ARENA_NEW(arena, work->cold_start, work->size, err) &&
           ARENA_NEW(arena, work->gradient, work->size, err) &&
           ARENA_NEW(arena, work->information, work->size * work->size, err) &&
           tiles_open(&work->tiles, rows, width, arena, err) && gather_response(work, err) &&
           gather_design(work, err) && (!family->prepare || family->prepare(work, err));
}

static void start_warm(struct fit_work *work)
{
    const struct tiles *tiles = &work->tiles;
    const size_t leading = family_of(work)->leading;
    double *parameters = work->parameters;
    memcpy(parameters, work->problem->start, work->size * sizeof *parameters);
    if (work->problem->response.family == FIT_WEIBULL) {
        const double shape = exp(-parameters[work->size - 1]);
        for (size_t j = 0; j < work->size; j++)
            parameters[j] = j + 1 < work->size ? -parameters[j] * shape : shape;
    }
    for (double *own = parameters; own < parameters + work->size; own += tiles->width) {
        for (size_t j = leading; j < tiles->width; j++) {
            if (leading)
                own[0] += own[j] * tiles->centres[j];
            own[j] = tiles->scales[j] > 0 ? own[j] / tiles->scales[j] : 0;
        }
    }
}

/* Only a cold start can be trusted to tell what is wrong, or to leave a dependent column at 0. */
static bool maximise(struct fit_work *work, struct fit_summit *summit, struct error *err)
{
    fit_likelihood *likelihood = family_of(work)->likelihood;
    if (work->problem->start) {
        start_warm(work);
        if (!fit_maximise(work, likelihood, summit, err))
            return false;
        if (summit->ending == FIT_CONVERGED && summit->rank == work->size)
            return true;
    }
    memcpy(work->parameters, work->cold_start, work->size * sizeof *work->parameters);
    return fit_maximise(work, likelihood, summit, err);
}

/* Least squares needs no iteration. Returns the residual variance. */
static double solve_linear(struct fit_work *work, struct fit_summit *summit)
{
    const struct tiles *tiles = &work->tiles;
    double by_row[TILE_MAX_HEIGHT], squares = 0;
    for (size_t i = 0; work->offsets && i < tiles->rows; i++)
        work->outcomes[i] -= work->offsets[i];
    work->offsets = NULL;
    for (size_t i = 0; i < tiles->height; i++)
        by_row[i] = 1;
    for (size_t tile = 0; tile < tiles->count; tile++) {
        tile_add_sums(tiles, tile, work->outcomes + tile * tiles->height, work->parameters);
        tile_add_products(tiles, tile, by_row, work->information, work->size);
    }
    summit->rank = cholesky_factor(work->information, work->size);
    summit->ending = summit->rank < work->size ? FIT_COLLINEAR : FIT_CONVERGED;
    summit->culprit = fit_first_dependent(work);
    cholesky_solve(work->information, work->size, work->parameters);
    double total = 0;
    for (size_t tile = 0; tile < tiles->count; tile++) {
        const double *outcomes = work->outcomes + tile * tiles->height;
        fit_tile_linear(work, tile, 0, by_row);
        for (size_t i = 0; i < tile_rows(tiles, tile); i++) {
            squares += (outcomes[i] - by_row[i]) * (outcomes[i] - by_row[i]);
            total += outcomes[i] * outcomes[i];
        }
    }
    /* An exact fit leaves only rounding, which must not decide between two such fits. */
    squares = fmax(squares, fmax(total * 1e-26, 1e-300));
    const double rows = (double)tiles->rows;
    summit->log_likelihood = -rows / 2 * (log(2 * M_PI * squares / rows) + 1);
    return squares / fmax(rows - (double)summit->rank, 1);
}

static bool judge(const struct fit_work *work, const struct fit_summit *summit, struct error *err)
{
    const bool lenient = work->problem->lenient;
    if (summit->ending == FIT_COLLINEAR && !lenient)
        return fail_parameter(work, summit->culprit,
                              "is collinear with the predictors before it: leave one of them out",
                              err);
    if (summit->ending == FIT_SEPARATED && !lenient)
        return fail_parameter(
            work, summit->culprit,
            "separates the outcomes perfectly, alone or with other predictors, so "
            "its weight would be infinite: leave it out, or merge rare categories",
            err);
    if (summit->ending == FIT_STUCK && work->size == 0)
        return fail(err, ERR_INVALID, "", "the offsets are too large");
    if (summit->ending == FIT_STUCK)
        return fail_parameter(work, summit->culprit,
                              "keeps the fit from converging: look for extreme values in it", err);
    return true;
}

/* From standard units to the columns' own. The map is linear, so it serves the covariance too. */
static void restore_units(const struct fit_work *work, double *vector, size_t stride)
{
    const struct tiles *tiles = &work->tiles;
    const size_t leading = family_of(work)->leading;
    for (size_t k = 0; k < work->equations; k++) {
        double *own = vector + k * tiles->width * stride;
        for (size_t j = leading; j < tiles->width; j++) {
            own[j * stride] *= tiles->scales[j];
            if (leading)
                own[0] -= own[j * stride] * tiles->centres[j];
        }
    }
}

/* A small change in the parameters, as the change that it makes in the coefficients. */
static void restore_change(const struct fit_work *work, const struct fit *fit, double *change,
                           size_t stride)
{
    restore_units(work, change, stride);
    if (fit->family != FIT_WEIBULL)
        return;
    const size_t last = fit->size - 1;
    for (size_t j = 0; j < last; j++)
        change[j * stride] += fit->coefficients[j] * change[last * stride];
    for (size_t j = 0; j <= last; j++)
        change[j * stride] *= -fit->scale;
}

static void restore_coefficients(const struct fit_work *work, struct fit *fit)
{
    restore_units(work, fit->coefficients, 1);
    if (fit->family != FIT_WEIBULL)
        return;
    fit->scale = 1 / fit->coefficients[fit->size - 1];
    for (size_t j = 0; j < fit->size; j++)
        fit->coefficients[j] =
            j + 1 < fit->size ? -fit->coefficients[j] * fit->scale : log(fit->scale);
}

static void restore_covariance(const struct fit_work *work, struct fit *fit, double dispersion)
{
    const size_t size = fit->size;
    cholesky_invert(work->information, size, fit->covariance);
    for (size_t i = 0; i < size; i++)
        restore_change(work, fit, fit->covariance + i * size, 1);
    for (size_t i = 0; i < size; i++)
        restore_change(work, fit, fit->covariance + i, size);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++)
            fit->covariance[j * size + i] = fit->covariance[i * size + j] *= dispersion;
}

static bool solve(struct fit_work *work, struct arena *arena, struct fit *fit, struct error *err)
{
    const struct fit_problem *problem = work->problem;
    *fit = (struct fit){problem->response.family, problem->design.columns, work->equations,
                        work->size};
    if (!ARENA_NEW(arena, fit->coefficients, fit->size, err) ||
        (!problem->skip_covariance &&
         !ARENA_NEW(arena, fit->covariance, fit->size * fit->size, err)))
        return false;
    work->parameters = fit->coefficients;
    struct fit_summit summit;
    double dispersion = 1;
    if (fit->family == FIT_LINEAR) {
        dispersion = solve_linear(work, &summit);
        fit->scale = sqrt(dispersion);
    } else if (!maximise(work, &summit, err)) {
        return false;
    }
    if (!judge(work, &summit, err))
        return false;
    fit->rank = summit.rank;
    fit->log_likelihood = summit.log_likelihood;
    fit->separated = summit.ending == FIT_SEPARATED;
    restore_coefficients(work, fit);
    if (fit->covariance)
        restore_covariance(work, fit, dispersion);
    for (size_t i = 0; i < fit->size; i++)
        if (!isfinite(fit->coefficients[i] + (fit->covariance ? fit_standard_error(fit, i) : 0)))
            return fail_parameter(work, i, "has values too extreme to fit: change its unit", err);
    return true;
}

bool fit_model(const struct fit_problem *problem, struct arena *arena, struct fit *fit,
               struct error *err)
{
    struct fit_work work = {.problem = problem, .arena = {.budget = arena->budget}};
    const bool ok = set_up(&work, err) && solve(&work, arena, fit, err);
    arena_close(&work.arena);
    return ok;
}

double fit_standard_error(const struct fit *fit, size_t index)
{
    return sqrt(fit->covariance[index * fit->size + index]);
}

void fit_predict(const struct fit *fit, size_t equation, const struct design *design,
                 const size_t *rows, size_t count, double *linear)
{
    const double *weights = fit->coefficients + fit_index(fit, equation, 0);
    for (size_t i = 0; i < count; i++)
        linear[i] = fit->family == FIT_COX ? 0 : weights[-1];
    for (size_t j = 0; j < fit->columns; j++)
        for (size_t i = 0; i < count; i++)
            linear[i] += weights[j] * design->values[j][rows ? rows[i] : i];
}

double fit_expit(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}
