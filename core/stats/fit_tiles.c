#include "core/stats/fit_tiles.h"

#include "core/stats/lanes.h"

#include <math.h>

/* A spread this small beside the mean is rounding error. */
static const double LEAST_SPREAD = 1e-13;

static size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

bool tiles_open(struct tiles *tiles, size_t rows, size_t width, struct arena *arena,
                struct error *err)
{
    const size_t even_share = divide_up(rows, divide_up(rows, TILE_MAX_HEIGHT));
    const size_t height = divide_up(even_share, LANES) * LANES;
    *tiles = (struct tiles){rows, width, height, divide_up(rows, height)};
    if (!ARENA_NEW(arena, tiles->values, tiles->count * height * width + LANES, err) ||
        !ARENA_NEW(arena, tiles->centres, width, err) ||
        !ARENA_NEW(arena, tiles->scales, width, err))
        return false;
    tiles->values += -(uintptr_t)tiles->values % sizeof(lanes) / sizeof(double);
    return true;
}

/* values = (values - centre) * scale */
static inline void shift(double *values, size_t count, double centre, double scale)
{
    size_t i = 0;
    for (; count - i >= LANES; i += LANES)
        *(lanes *)(values + i) = (LANES_AT(values + i) - centre) * scale;
    for (; i < count; i++)
        values[i] = (values[i] - centre) * scale;
}

WIDE bool tiles_set_column(struct tiles *tiles, size_t column, const double *values,
                           const size_t *rows)
{
    /* Moments about one of the values lose little to cancellation, and need only one pass. */
    const double origin = values[rows ? rows[0] : 0];
    lanes sums = {0};
    double squares = 0;
    for (size_t tile = 0; tile < tiles->count; tile++) {
        double *stored = tile_column(tiles, tile, column);
        const size_t first = tile * tiles->height, count = tile_rows(tiles, tile);
        for (size_t i = 0; i < count; i++)
            stored[i] = values[rows ? rows[first + i] : first + i] - origin;
        for (size_t i = 0; i < tiles->height; i += LANES)
            sums += LANES_AT(stored + i);
        squares += lanes_dot(stored, stored, tiles->height);
    }
    if (!isfinite(squares))
        return false;
    const double mean = LANES_SUM(sums) / (double)tiles->rows;
    const double spread = sqrt(fmax(squares / (double)tiles->rows - mean * mean, 0));
    tiles->centres[column] = origin + mean;
    tiles->scales[column] = spread > LEAST_SPREAD * fabs(origin) ? 1 / spread : 0;
    for (size_t tile = 0; tile < tiles->count; tile++)
        shift(tile_column(tiles, tile, column), tile_rows(tiles, tile), mean,
              tiles->scales[column]);
    return true;
}

void tiles_set_ones(struct tiles *tiles, size_t column)
{
    tiles->scales[column] = 1;
    for (size_t tile = 0; tile < tiles->count; tile++) {
        double *stored = tile_column(tiles, tile, column);
        for (size_t i = tile_rows(tiles, tile); i-- > 0;)
            stored[i] = 1;
    }
}

WIDE void tile_add_linear(const struct tiles *tiles, size_t tile, const double *coefficients,
                          double *linear)
{
    const size_t height = tiles->height;
    size_t j = 0;
    for (; j + 4 <= tiles->width; j += 4) {
        const double *x = tile_column(tiles, tile, j);
        const double a = coefficients[j], b = coefficients[j + 1];
        const double c = coefficients[j + 2], d = coefficients[j + 3];
        for (size_t i = 0; i < height; i += LANES)
            *(lanes *)(linear + i) +=
                (a * LANES_AT(x + i) + b * LANES_AT(x + height + i)) +
                (c * LANES_AT(x + 2 * height + i) + d * LANES_AT(x + 3 * height + i));
    }
    for (; j < tiles->width; j++)
        lanes_add_scaled(linear, coefficients[j], tile_column(tiles, tile, j), height);
}

WIDE void tile_add_sums(const struct tiles *tiles, size_t tile, const double *residuals,
                        double *sums)
{
    for (size_t j = 0; j < tiles->width; j++)
        sums[j] += lanes_dot(tile_column(tiles, tile, j), residuals, tiles->height);
}

/* Four weighted columns against two plain ones: eight sums that stay in registers. */
static inline void multiply_block(const lanes *weighted, const double *a, const double *b,
                                  size_t height, double products[4][2])
{
    lanes a0 = {0}, a1 = {0}, a2 = {0}, a3 = {0}, b0 = {0}, b1 = {0}, b2 = {0}, b3 = {0};
    for (size_t i = 0; i < height; i += LANES, weighted += 4) {
        const lanes x = LANES_AT(a + i), y = LANES_AT(b + i);
        a0 += weighted[0] * x, b0 += weighted[0] * y;
        a1 += weighted[1] * x, b1 += weighted[1] * y;
        a2 += weighted[2] * x, b2 += weighted[2] * y;
        a3 += weighted[3] * x, b3 += weighted[3] * y;
    }
    products[0][0] = LANES_SUM(a0), products[0][1] = LANES_SUM(b0);
    products[1][0] = LANES_SUM(a1), products[1][1] = LANES_SUM(b1);
    products[2][0] = LANES_SUM(a2), products[2][1] = LANES_SUM(b2);
    products[3][0] = LANES_SUM(a3), products[3][1] = LANES_SUM(b3);
}

WIDE void tile_add_products(const struct tiles *tiles, size_t tile, const double *weights,
                            double *matrix, size_t stride)
{
    _Alignas(sizeof(lanes)) lanes weighted[TILE_MAX_HEIGHT / LANES * 4];
    /* Blocks are counted from the last row, so that the one left incomplete is the shortest. */
    for (size_t end = tiles->width, top; end > 0; end = top) {
        top = end > 4 ? end - 4 : 0;
        for (size_t k = 0; k < 4; k++) {
            const double *x = tile_column(tiles, tile, top + k < end ? top + k : top);
            for (size_t i = 0; i < tiles->height; i += LANES)
                weighted[i / LANES * 4 + k] = LANES_AT(x + i) * LANES_AT(weights + i);
        }
        for (size_t j = 0; j < end; j += 2) {
            double products[4][2];
            multiply_block(weighted, tile_column(tiles, tile, j),
                           tile_column(tiles, tile, j + 1 < end ? j + 1 : j), tiles->height,
                           products);
            for (size_t row = top; row < end; row++)
                for (size_t column = j; column < j + 2 && column <= row; column++)
                    matrix[row * stride + column] += products[row - top][column - j];
        }
    }
}
