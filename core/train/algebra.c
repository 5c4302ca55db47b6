#include "core/train/algebra.h"

#include <cblas.h>
#include <dlfcn.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

struct algebra {
    void *blas, *lapacke;
    __typeof__(openblas_set_num_threads) *set_threads;
    __typeof__(cblas_dgemm) *dgemm;
    __typeof__(cblas_dgemv) *dgemv;
    __typeof__(cblas_dsymv) *dsymv;
    __typeof__(cblas_dsyrk) *dsyrk;
    __typeof__(cblas_dswap) *dswap;
    __typeof__(LAPACKE_dsyevr) *dsyevr;
};

static bool load_library(void **library, const char *name)
{
    /* OpenBLAS keeps threads and buffers, so it must stay mapped. */
    *library = dlopen(name, RTLD_LAZY | RTLD_NODELETE);
    return *library;
}

static bool load_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address;
}

struct algebra *algebra_open(struct error *err)
{
    struct algebra *algebra = calloc(1, sizeof *algebra);
    if (!algebra) {
        fail_memory(err);
        return NULL;
    }
    if (!load_library(&algebra->blas, "libopenblas.so.0") ||
        !load_library(&algebra->lapacke, "liblapacke.so.3") ||
        !load_function(algebra->blas, "openblas_set_num_threads", &algebra->set_threads) ||
        !load_function(algebra->blas, "cblas_dgemm", &algebra->dgemm) ||
        !load_function(algebra->blas, "cblas_dgemv", &algebra->dgemv) ||
        !load_function(algebra->blas, "cblas_dsymv", &algebra->dsymv) ||
        !load_function(algebra->blas, "cblas_dsyrk", &algebra->dsyrk) ||
        !load_function(algebra->blas, "cblas_dswap", &algebra->dswap) ||
        !load_function(algebra->lapacke, "LAPACKE_dsyevr", &algebra->dsyevr)) {
        error_set(err, ERR_UNSUPPORTED, "", "this trainer needs OpenBLAS and LAPACKE: %s",
                  dlerror());
        algebra_close(algebra);
        return NULL;
    }
    algebra->set_threads(1);
    return algebra;
}

void algebra_close(struct algebra *algebra)
{
    if (!algebra)
        return;
    if (algebra->lapacke)
        dlclose(algebra->lapacke);
    if (algebra->blas)
        dlclose(algebra->blas);
    free(algebra);
}

static enum CBLAS_TRANSPOSE flag(enum orientation orientation)
{
    return orientation == TRANSPOSED ? CblasTrans : CblasNoTrans;
}

/* BLAS refuses a stride of 0, even for an empty matrix. */
static int stride(const struct matrix *matrix)
{
    return matrix->rows ? (int)matrix->rows : 1;
}

void algebra_multiply(const struct algebra *algebra, enum orientation orientation,
                      const struct matrix *left, const struct matrix *right,
                      const struct matrix *product)
{
    algebra->dgemm(CblasColMajor, flag(orientation), CblasNoTrans, (int)product->rows,
                   (int)product->columns, (int)right->rows, 1, left->values, stride(left),
                   right->values, stride(right), 0, product->values, stride(product));
}

void algebra_multiply_vector(const struct algebra *algebra, enum orientation orientation,
                             const struct matrix *left, const double *right, double *product)
{
    algebra->dgemv(CblasColMajor, flag(orientation), (int)left->rows, (int)left->columns, 1,
                   left->values, stride(left), right, 1, 0, product, 1);
}

void algebra_multiply_symmetric(const struct algebra *algebra, const struct matrix *symmetric,
                                const double *right, double *product)
{
    algebra->dsymv(CblasColMajor, CblasUpper, (int)symmetric->rows, 1, symmetric->values,
                   stride(symmetric), right, 1, 0, product, 1);
}

void algebra_gram(const struct algebra *algebra, enum orientation orientation,
                  const struct matrix *x, const struct matrix *gram)
{
    const size_t summed = orientation == TRANSPOSED ? x->rows : x->columns;
    algebra->dsyrk(CblasColMajor, CblasUpper, flag(orientation), (int)gram->rows, (int)summed, 1,
                   x->values, stride(x), 0, gram->values, stride(gram));
}

bool algebra_top_eigenvectors(const struct algebra *algebra, const struct matrix *symmetric,
                              double *values, const struct matrix *vectors, struct error *err)
{
    const int size = (int)symmetric->rows, count = (int)vectors->columns;
    lapack_int found, *support = malloc(2 * vectors->columns * sizeof *support);
    if (!support)
        return fail_memory(err);
    const lapack_int status =
        algebra->dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'U', size, symmetric->values, size, 0, 0,
                        size - count + 1, size, 0, &found, values, vectors->values, size, support);
    free(support);
    if (status == LAPACK_WORK_MEMORY_ERROR)
        return fail_memory(err);
    if (status != 0 || found != count)
        return fail(err, ERR_INVALID, "", "the principal components do not converge");
    for (size_t low = 0, high = vectors->columns - 1; low < high; low++, high--) {
        algebra->dswap(1, &values[low], 1, &values[high], 1);
        algebra->dswap(size, matrix_column(vectors, low), 1, matrix_column(vectors, high), 1);
    }
    return true;
}
