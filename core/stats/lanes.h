/* Arithmetic on four doubles at once. The order of every sum is written out, so results have the
 * same bits whichever instructions carry it out. */
#pragma once

#include <stddef.h>

/* Compiles a function for AVX2 too, chosen at start-up, which is before TSan is ready. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

enum { LANES = 4 };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

#define LANES_AT(pointer) (*(const lanes *)(pointer))
#define LANES_SUM(value) (((value)[0] + (value)[2]) + ((value)[1] + (value)[3]))

static inline double lanes_dot(const double *a, const double *b, size_t count)
{
    lanes even = {0}, odd = {0};
    size_t i = 0;
    for (; count - i >= (size_t)2 * LANES; i += (size_t)2 * LANES) {
        even += LANES_AT(a + i) * LANES_AT(b + i);
        odd += LANES_AT(a + i + LANES) * LANES_AT(b + i + LANES);
    }
    even += odd;
    double sum = LANES_SUM(even);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* sum += factor * values */
static inline void lanes_add_scaled(double *sum, double factor, const double *values, size_t count)
{
    size_t i = 0;
    for (; count - i >= LANES; i += LANES)
        *(lanes *)(sum + i) += factor * LANES_AT(values + i);
    for (; i < count; i++)
        sum[i] += factor * values[i];
}
