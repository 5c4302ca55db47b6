#include "core/genetics/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { STEP_BYTES = 8, STEP_SAMPLES = 4 * STEP_BYTES };

/* For each byte of codes, the 32-bit lanes that hold its four samples' values. The alignment is
 * spelled out, since that of __m256i is only 16 where AVX is not enabled. */
#define LANES(code) 2 * ((code)&3), 2 * ((code)&3) + 1
#define BYTE(b)                                                                                    \
    {                                                                                              \
        LANES(b), LANES((b) >> 2), LANES((b) >> 4), LANES((b) >> 6)                                \
    }
#define BYTES_4(b) BYTE(b), BYTE((b) + 1), BYTE((b) + 2), BYTE((b) + 3)
#define BYTES_16(b) BYTES_4(b), BYTES_4((b) + 4), BYTES_4((b) + 8), BYTES_4((b) + 12)
#define BYTES_64(b) BYTES_16(b), BYTES_16((b) + 16), BYTES_16((b) + 32), BYTES_16((b) + 48)
static const _Alignas(32) int32_t lanes[256][8] = {
    BYTES_64(0),
    BYTES_64(64),
    BYTES_64(128),
    BYTES_64(192),
};

/* A row's four values fill one register, so one permutation looks up four samples. Returns the
 * number of samples done. */
__attribute__((target("avx2"))) static size_t add_avx2(const struct kernel_block *block,
                                                       size_t sample_count, int64_t *totals)
{
    size_t done = 0;
    for (; done + STEP_SAMPLES <= sample_count; done += STEP_SAMPLES) {
        __m256i sums[STEP_BYTES], *stored = (__m256i *)&totals[done];
#pragma GCC unroll 8
        for (size_t i = 0; i < STEP_BYTES; i++)
            sums[i] = _mm256_loadu_si256(&stored[i]);
        for (size_t row = 0; row < block->count; row++) {
            const __m256i values = _mm256_loadu_si256((const __m256i *)block->values[row]);
            const uint8_t *codes = block->codes[row] + done / 4;
#pragma GCC unroll 8
            for (size_t i = 0; i < STEP_BYTES; i++)
                sums[i] = _mm256_add_epi64(
                    sums[i], _mm256_permutevar8x32_epi32(
                                 values, _mm256_load_si256((const __m256i *)lanes[codes[i]])));
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < STEP_BYTES; i++)
            _mm256_storeu_si256(&stored[i], sums[i]);
    }
    return done;
}
#endif

void kernel_add(const struct kernel_block *block, size_t sample_count, int64_t *totals)
{
    size_t sample = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        sample = add_avx2(block, sample_count, totals);
#endif
    for (; sample < sample_count; sample++) {
        int64_t total = totals[sample];
        for (size_t row = 0; row < block->count; row++)
            total += block->values[row][block->codes[row][sample / 4] >> 2 * (sample % 4) & 3];
        totals[sample] = total;
    }
}
