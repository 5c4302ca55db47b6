/* The Weibull likelihood, in the form in which it is concave.
 *
 * With log(time) as the last column, the log of the cumulative hazard is a linear predictor z, and
 * a row adds event * (z + log(shape) - log(time)) - exp(z). The shape is that column's coefficient.
 */
#include "core/stats/fit_work.h"

#include <math.h>

bool weibull_prepare(struct fit_work *work, struct error *err)
{
    const struct fit_problem *problem = work->problem;
    double *log_times, *event_log_times;
    if (!ARENA_NEW(&work->arena, log_times, work->tiles.rows, err) ||
        !ARENA_NEW(&work->arena, event_log_times, 1, err))
        return false;
    for (size_t i = 0; i < work->tiles.rows; i++) {
        const double log_time = log(problem->response.times[work->rows ? work->rows[i] : i]);
        *event_log_times += work->outcomes[i] * log_time;
        log_times[i] = log_time - (work->offsets ? work->offsets[i] : 0);
    }
    work->own = event_log_times;
    work->offsets = NULL;
    const size_t last = work->size - 1;
    if (!tiles_set_column(&work->tiles, last, log_times, NULL))
        return fail(err, ERR_INVALID, "", "a Weibull model needs every time to be above zero");
    if (work->tiles.scales[last] == 0)
        return fail(err, ERR_INVALID, "", "every row has the same time");
    work->cold_start[0] = log(work->events / (double)work->tiles.rows) - 0.5;
    work->cold_start[last] = 1;
    return true;
}

double weibull_likelihood(struct fit_work *work, double *information)
{
    const struct tiles *tiles = &work->tiles;
    const size_t last = work->size - 1;
    const double shape = work->parameters[last], *event_log_times = work->own;
    double sum = work->events * log(shape * tiles->scales[last]) - *event_log_times;
    double linear[TILE_MAX_HEIGHT], residuals[TILE_MAX_HEIGHT] = {0};
    double hazards[TILE_MAX_HEIGHT] = {0};
    for (size_t tile = 0; tile < tiles->count; tile++) {
        const double *events = work->outcomes + tile * tiles->height;
        fit_tile_linear(work, tile, 0, linear);
        for (size_t i = 0; i < tile_rows(tiles, tile); i++) {
            hazards[i] = exp(linear[i]);
            residuals[i] = events[i] - hazards[i];
            sum += events[i] * linear[i] - hazards[i];
        }
        tile_add_sums(tiles, tile, residuals, work->gradient);
        if (information)
            tile_add_products(tiles, tile, hazards, information, work->size);
    }
    work->gradient[last] += work->events / shape;
    if (information)
        information[last * work->size + last] += work->events / (shape * shape);
    return sum;
}
