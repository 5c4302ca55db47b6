/* The leading principal components of standardised columns.
 *
 * They are the eigenvectors of the Gram matrix on the data's shorter side, and only those that are
 * wanted are computed. Deviations divide by n, as FactoMineR's do. */
#pragma once

#include "core/base/arena.h"
#include "core/train/algebra.h"

struct pca {
    double *means, *deviations; /* of each column */
    /* A row for each column of the data, and a column of unit length for each component, with its
     * largest entry positive. There are fewer than were wanted if the data's rank is lower. */
    struct matrix loadings;
    double *variances; /* of each component, falling */
};

/* Leaves `data` standardised. A constant column is an error. */
MUST_USE bool pca_fit(const struct algebra *algebra, const struct matrix *data, size_t wanted,
                      struct arena *arena, struct pca *pca, struct error *err);

/* Standardises other rows, in place, as the fitted ones were. Their product with the loadings is
 * their components. */
void pca_standardise(const struct pca *pca, const struct matrix *data);
