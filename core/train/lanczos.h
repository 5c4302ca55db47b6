/* A few leading eigenvectors of a large symmetric matrix, by Lanczos's method with full
 * reorthogonalisation, which spares reducing the whole of it. */
#pragma once

#include "core/train/algebra.h"

/* As algebra_top_eigenvectors, to which it leaves a matrix that is small, of low rank, or slow to
 * converge. */
MUST_USE bool lanczos_top_eigenvectors(const struct algebra *algebra,
                                       const struct matrix *symmetric, double *values,
                                       const struct matrix *vectors, struct error *err);
