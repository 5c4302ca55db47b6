/* The one door to OpenBLAS and LAPACKE.
 *
 * They are loaded when a trainer asks, since linking them would cost every other command their
 * start-up time and idle threads. Each call runs on its caller's thread alone, so a result does
 * not depend on the number of threads, and any number of threads may share one handle.
 *
 * A matrix is stored a column after another. */
#pragma once

#include "core/base/error.h"

struct algebra;

struct matrix {
    double *values;
    size_t rows, columns;
};

static inline double *matrix_column(const struct matrix *matrix, size_t column)
{
    return matrix->values + column * matrix->rows;
}

/* `count` columns from `first`, which share the matrix's values. */
static inline struct matrix matrix_slice(const struct matrix *matrix, size_t first, size_t count)
{
    return (struct matrix){matrix_column(matrix, first), matrix->rows, count};
}

/* Gives a matrix of zeros. */
#define MATRIX_NEW(arena, matrix, row_count, column_count, err)                                    \
    ((matrix).rows = (row_count), (matrix).columns = (column_count),                               \
     ARENA_NEW(arena, (matrix).values, (matrix).rows * (matrix).columns, err))

enum orientation { AS_STORED, TRANSPOSED };

MUST_USE struct algebra *algebra_open(struct error *err);
void algebra_close(struct algebra *algebra);

/* product = left × right, with left transposed if asked. */
void algebra_multiply(const struct algebra *algebra, enum orientation orientation,
                      const struct matrix *left, const struct matrix *right,
                      const struct matrix *product);
void algebra_multiply_vector(const struct algebra *algebra, enum orientation orientation,
                             const struct matrix *left, const double *right, double *product);

/* Reads the upper triangle. */
void algebra_multiply_symmetric(const struct algebra *algebra, const struct matrix *symmetric,
                                const double *right, double *product);

/* The upper triangle of x × x' or, if TRANSPOSED, of x' × x. */
void algebra_gram(const struct algebra *algebra, enum orientation orientation,
                  const struct matrix *x, const struct matrix *gram);

/* The largest eigenvalues, falling, and their vectors: as many as `vectors` has columns. Reads the
 * upper triangle of `symmetric` and destroys it. `values` needs room for one value a row. */
MUST_USE bool algebra_top_eigenvectors(const struct algebra *algebra,
                                       const struct matrix *symmetric, double *values,
                                       const struct matrix *vectors, struct error *err);
