/* The inner loop of scoring a cohort: adds up a whole number for each two-bit call. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { KERNEL_ROWS = 16 };

struct kernel_block {
    const uint8_t *codes[KERNEL_ROWS]; /* four samples a byte, from the low bits up */
    int64_t values[KERNEL_ROWS][4];    /* what each code adds */
    size_t count;
};

/* Adds to totals[sample_count], with the best instructions that the processor has. */
void kernel_add(const struct kernel_block *block, size_t sample_count, int64_t *totals);
