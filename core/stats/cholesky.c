#include "core/stats/cholesky.h"

#include "core/stats/lanes.h"

#include <math.h>
#include <string.h>

/* The share of a variable's diagonal that must be its own. Rounding alone leaves about 1e-14. */
static const double LEAST_PIVOT = 1e-11;

WIDE size_t cholesky_factor(double *matrix, size_t size)
{
    size_t rank = 0;
    for (size_t j = 0; j < size; j++) {
        double *own = matrix + j * size;
        const double pivot = own[j] - lanes_dot(own, own, j);
        own[j] = pivot > LEAST_PIVOT * own[j] && pivot > 0 ? sqrt(pivot) : 0;
        rank += own[j] > 0;
        const double reciprocal = own[j] > 0 ? 1 / own[j] : 0;
        for (size_t i = j + 1; i < size; i++) {
            double *row = matrix + i * size;
            row[j] = (row[j] - lanes_dot(row, own, j)) * reciprocal;
        }
    }
    return rank;
}

/* Solves for the variables from `first` on, where the right-hand side is zero before it. */
WIDE static void solve_from(const double *factor, size_t size, size_t first, double *vector)
{
    for (size_t i = first; i < size; i++) {
        const double *row = factor + i * size;
        const double rest = vector[i] - lanes_dot(row + first, vector + first, i - first);
        vector[i] = row[i] > 0 ? rest / row[i] : 0;
    }
    for (size_t i = size; i-- > first;) {
        const double *row = factor + i * size;
        vector[i] = row[i] > 0 ? vector[i] / row[i] : 0;
        lanes_add_scaled(vector + first, -vector[i], row + first, i - first);
    }
}

void cholesky_solve(const double *factor, size_t size, double *vector)
{
    solve_from(factor, size, 0, vector);
}

void cholesky_invert(const double *factor, size_t size, double *inverse)
{
    for (size_t i = 0; i < size; i++) {
        double *row = inverse + i * size;
        memset(row + i, 0, (size - i) * sizeof *row);
        row[i] = 1;
        solve_from(factor, size, i, row);
        for (size_t j = 0; j < i; j++)
            row[j] = inverse[j * size + i];
    }
}
