/* Newton's method with step halving, for log-likelihoods that are concave.
 *
 * Progress is measured by the decrement, gradient' information^-1 gradient: twice the gain that
 * the next step promises. Near a maximum it falls quadratically. Where the maximum lies at
 * infinity it falls only by a factor of e for each step, which is how separation is told. */
#include "core/stats/cholesky.h"
#include "core/stats/fit_work.h"
#include "core/stats/lanes.h"

#include <math.h>
#include <string.h>

enum { MAX_STEPS = 100, MAX_HALVINGS = 40, MAX_CHEAP_STEPS = 40 };
enum { HEAD_START_COLUMNS = 40, HEAD_START_ROWS_EACH = 5 }; /* below either, it does not pay */

static const double FINE_DECREMENT = 1e-14, ROUGH_DECREMENT = 1e-9, FLAT_DECREMENT = 1e-8;
static const double SHORT_STEP = 1e-4, SLOW_FALL = 0.05, ROUNDING = 1e-11;

static double evaluate(struct fit_work *work, fit_likelihood *likelihood, double *information)
{
    memset(work->gradient, 0, work->size * sizeof(double));
    if (information)
        memset(information, 0, work->size * work->size * sizeof(double));
    return likelihood(work, information);
}

/* Moves along the step, or as much of it as does not lower the log-likelihood. */
static bool climb(struct fit_work *work, fit_likelihood *likelihood, const double *step,
                  double *origin, double *information, double *height)
{
    memcpy(origin, work->parameters, work->size * sizeof *origin);
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        const double share = ldexp(1, -halvings);
        for (size_t i = 0; i < work->size; i++)
            work->parameters[i] = origin[i] + share * step[i];
        const double reached = evaluate(work, likelihood, information);
        if (isfinite(reached) && reached >= *height - ROUNDING * (1 + fabs(*height))) {
            *height = reached;
            return true;
        }
    }
    return false;
}

/* Intercepts move with whatever runs away, so they are never the answer if there is another. */
static size_t longest_move(const struct fit_work *work, const double *step)
{
    const size_t width = work->tiles.width;
    const size_t first = width > 1 && work->problem->response.family != FIT_COX;
    size_t longest = first;
    for (size_t start = 0; start < work->size; start += width)
        for (size_t i = start + first; i < start + width; i++)
            if (fabs(step[i]) > fabs(step[longest]))
                longest = i;
    return longest;
}

size_t fit_first_dependent(const struct fit_work *work)
{
    size_t i = 0;
    while (i + 1 < work->size && work->information[i * work->size + i] > 0)
        i++;
    return i;
}

static double enough_for(const struct fit_work *work)
{
    return work->problem->skip_covariance ? ROUGH_DECREMENT : FINE_DECREMENT;
}

/* The step of limited-memory BFGS (Nocedal, Math Comp 1980) from the factored information. `past`
 * has, for each earlier step, the move and then the fall of the gradient. */
static void cheap_step(const struct fit_work *work, const double *past, size_t count, double *step)
{
    const size_t size = work->size;
    double shares[MAX_CHEAP_STEPS], curvatures[MAX_CHEAP_STEPS];
    memcpy(step, work->gradient, size * sizeof *step);
    for (size_t k = count; k--;) {
        const double *move = past + 2 * k * size, *fall = move + size;
        curvatures[k] = lanes_dot(move, fall, size);
        shares[k] = lanes_dot(move, step, size) / curvatures[k];
        lanes_add_scaled(step, -shares[k], fall, size);
    }
    cholesky_solve(work->information, size, step);
    for (size_t k = 0; k < count; k++) {
        const double *move = past + 2 * k * size, *fall = move + size;
        lanes_add_scaled(step, shares[k] - lanes_dot(fall, step, size) / curvatures[k], move, size);
    }
}

/* In a wide model the information costs as much as dozens of gradients, so gradients alone get to
 * the maximum sooner. False if they do not get there, as when there is none. */
static bool approach(struct fit_work *work, fit_likelihood *likelihood, double *step,
                     double *origin, double *past, double height)
{
    const size_t size = work->size;
    for (size_t count = 0; count < MAX_CHEAP_STEPS; count++) {
        double *move = past + 2 * count * size, *fall = move + size;
        cheap_step(work, past, count, step);
        const double decrement = lanes_dot(step, work->gradient, size);
        if (decrement < enough_for(work) / 10 && fabs(step[longest_move(work, step)]) < SHORT_STEP)
            return true;
        memcpy(fall, work->gradient, size * sizeof *fall);
        if (!climb(work, likelihood, step, origin, NULL, &height))
            return false;
        memcpy(move, work->parameters, size * sizeof *move);
        lanes_add_scaled(move, -1, origin, size);
        lanes_add_scaled(fall, -1, work->gradient, size);
        if (!(lanes_dot(move, fall, size) > 0))
            return false;
    }
    return false;
}

/* Leaves the work as fit_maximise's first evaluation does, but near the maximum if it can. So only
 * Newton's steps ever judge that a fit has converged, or that it cannot. */
static bool take_head_start(struct fit_work *work, fit_likelihood *likelihood, double *step,
                            double *origin, struct fit_summit *summit, struct error *err)
{
    const size_t bytes = work->size * sizeof(double);
    double *past, *start;
    if (!ARENA_NEW(&work->arena, past, work->size * 2 * MAX_CHEAP_STEPS, err) ||
        !ARENA_NEW(&work->arena, start, work->size, err))
        return false;
    memcpy(start, work->parameters, bytes);
    bool near = approach(work, likelihood, step, origin, past, summit->log_likelihood);
    if (near) {
        const double height = evaluate(work, likelihood, work->information);
        near = cholesky_factor(work->information, work->size) == summit->rank;
        summit->log_likelihood = near ? height : summit->log_likelihood;
    }
    if (!near) {
        memcpy(work->parameters, start, bytes);
        evaluate(work, likelihood, work->information);
        summit->rank = cholesky_factor(work->information, work->size);
    }
    return true;
}

static enum fit_ending iterate(struct fit_work *work, fit_likelihood *likelihood, double *step,
                               double *origin, struct fit_summit *summit)
{
    const double enough = enough_for(work);
    double previous = INFINITY;
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        memcpy(step, work->gradient, work->size * sizeof *step);
        cholesky_solve(work->information, work->size, step);
        const double decrement = lanes_dot(step, work->gradient, work->size);
        summit->culprit = longest_move(work, step);
        if (decrement < enough && fabs(step[summit->culprit]) < SHORT_STEP) {
            lanes_add_scaled(work->parameters, 1, step, work->size);
            summit->log_likelihood += decrement / 2;
            return FIT_CONVERGED;
        }
        if (decrement < FLAT_DECREMENT && decrement > SLOW_FALL * previous)
            return FIT_SEPARATED;
        previous = decrement;
        if (!climb(work, likelihood, step, origin, work->information, &summit->log_likelihood))
            return FIT_STUCK;
        if (cholesky_factor(work->information, work->size) < summit->rank)
            return FIT_SEPARATED;
    }
    return FIT_STUCK;
}

bool fit_maximise(struct fit_work *work, fit_likelihood *likelihood, struct fit_summit *summit,
                  struct error *err)
{
    double *step, *origin;
    if (!ARENA_NEW(&work->arena, step, work->size + 1, err) ||
        !ARENA_NEW(&work->arena, origin, work->size, err))
        return false;
    *summit = (struct fit_summit){FIT_STUCK,
                                  .log_likelihood = evaluate(work, likelihood, work->information)};
    if (!isfinite(summit->log_likelihood))
        return true;
    summit->rank = cholesky_factor(work->information, work->size);
    if (summit->rank < work->size && !work->problem->lenient) {
        summit->ending = FIT_COLLINEAR;
        summit->culprit = fit_first_dependent(work);
        return true;
    }
    if (work->tiles.width >= HEAD_START_COLUMNS &&
        work->tiles.rows >= HEAD_START_ROWS_EACH * work->size &&
        !take_head_start(work, likelihood, step, origin, summit, err))
        return false;
    summit->ending = iterate(work, likelihood, step, origin, summit);
    return true;
}

void fit_tile_linear(const struct fit_work *work, size_t tile, size_t equation, double *linear)
{
    const struct tiles *tiles = &work->tiles;
    if (work->offsets)
        memcpy(linear, work->offsets + tile * tiles->height, tiles->height * sizeof *linear);
    else
        memset(linear, 0, tiles->height * sizeof *linear);
    tile_add_linear(tiles, tile, work->parameters + equation * tiles->width, linear);
}
