/* Small symmetric positive systems. Matrices are size x size, by rows; only the lower triangle is
 * read. Plain C, so that the daemon need not link BLAS. */
#pragma once

#include <stddef.h>

/* Replaces the lower triangle by L, where the matrix is LL', and returns the rank. A variable that
 * the earlier ones explain to within rounding gets a zero on the diagonal, and is zero in every
 * solution and inverse. */
size_t cholesky_factor(double *matrix, size_t size);

/* Replaces `vector` by the solution. */
void cholesky_solve(const double *factor, size_t size, double *vector);

/* Fills both triangles of `inverse`. */
void cholesky_invert(const double *factor, size_t size, double *inverse);
