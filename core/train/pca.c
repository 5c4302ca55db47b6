#include "core/train/pca.h"

#include "core/train/lanczos.h"

#include <math.h>

/* Below this share of the first component's variance, a component is rounding error. */
static const double negligible_variance = 1e-10;

static bool measure_columns(const struct matrix *data, struct pca *pca, struct error *err)
{
    for (size_t j = 0; j < data->columns; j++) {
        const double *column = matrix_column(data, j);
        /* Shifted by a value of its own, so that a large mean costs no digits. */
        double sum = 0, squares = 0;
        for (size_t i = 0; i < data->rows; i++) {
            const double shifted = column[i] - column[0];
            sum += shifted;
            squares += shifted * shifted;
        }
        const double shift = sum / (double)data->rows;
        pca->means[j] = column[0] + shift;
        pca->deviations[j] = sqrt(squares / (double)data->rows - shift * shift);
        if (!(pca->deviations[j] > 0))
            return fail(err, ERR_INVALID, "", "column %zu is constant", j + 1);
    }
    return true;
}

void pca_standardise(const struct pca *pca, const struct matrix *data)
{
    for (size_t j = 0; j < data->columns; j++) {
        double *column = matrix_column(data, j);
        const double mean = pca->means[j], scale = 1 / pca->deviations[j];
        for (size_t i = 0; i < data->rows; i++)
            column[i] = (column[i] - mean) * scale;
    }
}

static void normalise(double *vector, size_t count)
{
    double squares = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        squares += vector[i] * vector[i];
        /* The margin keeps rounding from choosing between entries of one size. */
        largest = fabs(vector[i]) > fabs(largest) * (1 + 1e-9) ? vector[i] : largest;
    }
    const double scale = copysign(1 / sqrt(squares), largest);
    for (size_t i = 0; i < count; i++)
        vector[i] *= scale;
}

static bool decompose(const struct algebra *algebra, const struct matrix *data,
                      struct arena *scratch, struct pca *pca, struct error *err)
{
    const bool wide = data->columns > data->rows;
    const size_t side = wide ? data->rows : data->columns, wanted = pca->loadings.columns;
    struct matrix gram, vectors = pca->loadings;
    double *values;
    if (!MATRIX_NEW(scratch, gram, side, side, err) || !ARENA_NEW(scratch, values, side, err) ||
        (wide && !MATRIX_NEW(scratch, vectors, side, wanted, err)))
        return false;
    algebra_gram(algebra, wide ? AS_STORED : TRANSPOSED, data, &gram);
    if (!lanczos_top_eigenvectors(algebra, &gram, values, &vectors, err))
        return false;
    if (wide)
        algebra_multiply(algebra, TRANSPOSED, data, &vectors, &pca->loadings);
    size_t kept = 0;
    for (; kept < wanted && values[kept] > negligible_variance * values[0]; kept++) {
        normalise(matrix_column(&pca->loadings, kept), data->columns);
        pca->variances[kept] = values[kept] / (double)data->rows;
    }
    pca->loadings.columns = kept;
    return true;
}

bool pca_fit(const struct algebra *algebra, const struct matrix *data, size_t wanted,
             struct arena *arena, struct pca *pca, struct error *err)
{
    const size_t side = data->rows < data->columns ? data->rows : data->columns;
    const size_t count = wanted < side ? wanted : side;
    if (!ARENA_NEW(arena, pca->means, data->columns, err) ||
        !ARENA_NEW(arena, pca->deviations, data->columns, err) ||
        !ARENA_NEW(arena, pca->variances, count, err) ||
        !MATRIX_NEW(arena, pca->loadings, data->columns, count, err) ||
        !measure_columns(data, pca, err))
        return false;
    pca_standardise(pca, data);
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    const bool fitted = count == 0 || decompose(algebra, data, &scratch, pca, err);
    arena_close(&scratch);
    return fitted;
}
