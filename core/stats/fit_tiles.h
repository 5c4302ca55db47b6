/* A design matrix as the fitters hold it: standardised, so that one tolerance suits any units,
 * and cut into tiles of a few hundred rows, so that each is multiplied out while it is in cache.
 * Inside a tile, column follows column. The last tile is padded with zeros. */
#pragma once

#include "core/base/arena.h"

enum { TILE_MAX_HEIGHT = 256 };

struct tiles {
    size_t rows, width;
    size_t height, count; /* the height is a multiple of LANES */
    double *values;
    double *centres, *scales; /* a stored value is (value - centre) * scale */
};

MUST_USE bool tiles_open(struct tiles *tiles, size_t rows, size_t width, struct arena *arena,
                         struct error *err);

/* Stores values[rows[i]], or values[i] if rows is NULL. A constant column becomes zeros, with a
 * scale of 0. False if a value is not finite, or too large to square. */
MUST_USE bool tiles_set_column(struct tiles *tiles, size_t column, const double *values,
                               const size_t *rows);
void tiles_set_ones(struct tiles *tiles, size_t column);

static inline double *tile_column(const struct tiles *tiles, size_t tile, size_t column)
{
    return tiles->values + (tile * tiles->width + column) * tiles->height;
}

/* The rows of a tile that are not padding. */
static inline size_t tile_rows(const struct tiles *tiles, size_t tile)
{
    return tile + 1 < tiles->count ? tiles->height : tiles->rows - tile * tiles->height;
}

/* With X one tile: linear += X coefficients; sums += X' residuals; and the lower triangle of
 * matrix, whose rows lie `stride` apart, += X' diag(weights) X. Row vectors have the full height.
 */
void tile_add_linear(const struct tiles *tiles, size_t tile, const double *coefficients,
                     double *linear);
void tile_add_sums(const struct tiles *tiles, size_t tile, const double *residuals, double *sums);
void tile_add_products(const struct tiles *tiles, size_t tile, const double *weights,
                       double *matrix, size_t stride);
