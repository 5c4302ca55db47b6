/* The logistic and multinomial likelihoods.
 *
 * A row's log-likelihood is its own class's predictor, less the largest predictor, less the log of
 * a sum between 1 and the number of classes. Those sums are multiplied, to take few logarithms. */
#include "core/stats/fit_work.h"

#include <math.h>

static const double LARGE_PRODUCT = 1e200;

bool classes_prepare(struct fit_work *work, struct error *err)
{
    const size_t classes = work->equations + 1;
    double *counts;
    work->own =
        arena_alloc(&work->arena, work->equations * work->tiles.height, sizeof(double), err);
    if (!work->own || !ARENA_NEW(&work->arena, counts, classes, err))
        return false;
    double offset = 0;
    for (size_t i = 0; i < work->tiles.rows; i++) {
        const double outcome = work->outcomes[i];
        if (!(outcome >= 0 && outcome < (double)classes && outcome == (int)outcome))
            return fail(err, ERR_INVALID, "", "the outcome must be a class from 0 to %zu",
                        classes - 1);
        counts[(int)outcome]++;
        offset += work->offsets ? work->offsets[i] : 0;
    }
    for (size_t k = 0; k < classes; k++) {
        if (counts[k] == 0 && !work->problem->lenient)
            return fail(err, ERR_INVALID, "", "no row has outcome %zu, so it cannot be modelled",
                        k);
        if (k > 0)
            work->cold_start[(k - 1) * work->tiles.width] =
                log(fmax(counts[k], 0.5) / fmax(counts[0], 0.5)) -
                offset / (double)work->tiles.rows;
    }
    return true;
}

double logistic_likelihood(struct fit_work *work, double *information)
{
    const struct tiles *tiles = &work->tiles;
    double *linear = work->own, sum = 0;
    double residuals[TILE_MAX_HEIGHT] = {0}, weights[TILE_MAX_HEIGHT] = {0};
    for (size_t tile = 0; tile < tiles->count; tile++) {
        const double *outcomes = work->outcomes + tile * tiles->height;
        const size_t rows = tile_rows(tiles, tile);
        fit_tile_linear(work, tile, 0, linear);
        for (size_t i = 0; i < rows; i++)
            weights[i] = exp(-fabs(linear[i]));
        double product = 1, part = 0;
        for (size_t i = 0; i < rows; i++) {
            const double odds = weights[i], likelier = 1 / (1 + odds),
                         sign = copysign(1, linear[i]);
            const double miss = outcomes[i] - (1 + sign) / 2;
            product *= 1 + odds;
            part += miss * linear[i];
            residuals[i] = miss + sign * odds * likelier;
            weights[i] = odds * likelier * likelier;
        }
        sum += part - log(product);
        tile_add_sums(tiles, tile, residuals, work->gradient);
        if (information)
            tile_add_products(tiles, tile, weights, information, work->size);
    }
    return sum;
}

/* Turns a tile's linear predictors into probabilities, and returns its log-likelihood. */
static double to_probabilities(const struct fit_work *work, size_t tile, double *values)
{
    const size_t height = work->tiles.height, end = work->equations * height;
    const double *outcomes = work->outcomes + tile * height;
    double sum = 0, product = 1;
    for (size_t i = 0; i < tile_rows(&work->tiles, tile); i++) {
        double largest = 0;
        for (size_t at = i; at < end; at += height)
            largest = values[at] > largest ? values[at] : largest;
        sum += (outcomes[i] > 0 ? values[((size_t)outcomes[i] - 1) * height + i] : 0) - largest;
        double total = exp(-largest);
        for (size_t at = i; at < end; at += height) {
            values[at] = exp(values[at] - largest);
            total += values[at];
        }
        for (size_t at = i; at < end; at += height)
            values[at] /= total;
        product *= total;
        if (product > LARGE_PRODUCT) {
            sum -= log(product);
            product = 1;
        }
    }
    return sum - log(product);
}

/* Each block below the diagonal is symmetric, and has had only its lower triangle added up. */
static void mirror_blocks(const struct fit_work *work, double *information)
{
    const size_t width = work->tiles.width, size = work->size;
    for (size_t k = 1; k < work->equations; k++) {
        for (size_t l = 0; l < k; l++) {
            double *block = information + (k * size + l) * width;
            for (size_t i = 0; i < width; i++)
                for (size_t j = 0; j < i; j++)
                    block[j * size + i] = block[i * size + j];
        }
    }
}

/* As at the start of a fit. Every row then has the same probabilities. */
static bool has_only_intercepts(const struct fit_work *work)
{
    for (size_t i = 0; i < work->size; i++)
        if (i % work->tiles.width && work->parameters[i] != 0)
            return false;
    return !work->offsets;
}

/* A row's weight in the block of classes k and l. */
static double block_weight(const double *probabilities, size_t height, size_t k, size_t l)
{
    return probabilities[k * height] * ((k == l) - probabilities[l * height]);
}

/* Where all rows weigh the same, each block is a multiple of the unweighted products, which are in
 * the first block and so are scaled last. */
static void spread_products(const struct fit_work *work, const double *probabilities,
                            double *information)
{
    const size_t width = work->tiles.width, size = work->size;
    for (size_t k = work->equations; k--;) {
        for (size_t l = 0; l <= k; l++) {
            const double weight = block_weight(probabilities, work->tiles.height, k, l);
            double *block = information + (k * size + l) * width;
            for (size_t i = 0; i < width; i++)
                for (size_t j = 0; j <= i; j++)
                    block[i * size + j] = weight * information[i * size + j];
        }
    }
}

double multinomial_likelihood(struct fit_work *work, double *information)
{
    const struct tiles *tiles = &work->tiles;
    const bool evenly = information && has_only_intercepts(work);
    double *values = work->own, sum = 0, by_row[TILE_MAX_HEIGHT] = {0};
    for (size_t tile = 0; tile < tiles->count; tile++) {
        const double *outcomes = work->outcomes + tile * tiles->height;
        const size_t rows = tile_rows(tiles, tile);
        for (size_t k = 0; k < work->equations; k++)
            fit_tile_linear(work, tile, k, values + k * tiles->height);
        sum += to_probabilities(work, tile, values);
        for (size_t k = 0; k < work->equations; k++) {
            const double *own = values + k * tiles->height;
            for (size_t i = 0; i < rows; i++)
                by_row[i] = (outcomes[i] == (double)(k + 1)) - own[i];
            tile_add_sums(tiles, tile, by_row, work->gradient + k * tiles->width);
            for (size_t l = 0; information && !evenly && l <= k; l++) {
                for (size_t i = 0; i < rows; i++)
                    by_row[i] = block_weight(values + i, tiles->height, k, l);
                tile_add_products(tiles, tile, by_row,
                                  information + (k * work->size + l) * tiles->width, work->size);
            }
        }
        if (evenly)
            tile_add_products(tiles, tile, tile_column(tiles, tile, 0), information, work->size);
    }
    if (evenly)
        spread_products(work, values, information);
    if (information)
        mirror_blocks(work, information);
    return sum;
}
