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

enum { MAX_STEPS = 100, MAX_HALVINGS = 40 };

static const double FINE_DECREMENT = 1e-14, ROUGH_DECREMENT = 1e-9, FLAT_DECREMENT = 1e-8;
static const double SHORT_STEP = 1e-4, SLOW_FALL = 0.05, ROUNDING = 1e-11;

static double evaluate(struct fit_work *work, fit_likelihood *likelihood)
{
    memset(work->gradient, 0, work->size * sizeof(double));
    memset(work->information, 0, work->size * work->size * sizeof(double));
    return likelihood(work, work->information);
}

/* Moves along the step, or as much of it as does not lower the log-likelihood. */
static bool climb(struct fit_work *work, fit_likelihood *likelihood, const double *step,
                  double *origin, double *height)
{
    memcpy(origin, work->parameters, work->size * sizeof *origin);
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
        const double share = ldexp(1, -halvings);
        for (size_t i = 0; i < work->size; i++)
            work->parameters[i] = origin[i] + share * step[i];
        const double reached = evaluate(work, likelihood);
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

static enum fit_ending iterate(struct fit_work *work, fit_likelihood *likelihood, double *step,
                               double *origin, struct fit_summit *summit)
{
    const double enough = work->problem->skip_covariance ? ROUGH_DECREMENT : FINE_DECREMENT;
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
        if (!climb(work, likelihood, step, origin, &summit->log_likelihood))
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
    *summit = (struct fit_summit){FIT_STUCK, .log_likelihood = evaluate(work, likelihood)};
    if (!isfinite(summit->log_likelihood))
        return true;
    summit->rank = cholesky_factor(work->information, work->size);
    if (summit->rank < work->size && !work->problem->lenient) {
        summit->ending = FIT_COLLINEAR;
        summit->culprit = fit_first_dependent(work);
    } else {
        summit->ending = iterate(work, likelihood, step, origin, summit);
    }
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
