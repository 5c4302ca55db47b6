/* One variant's calls in every sample, as copies of one allele. A haploid call counts twice. */
#pragma once

#include "core/base/arena.h"

/* A dosage is a whole number of ten-thousandths of a copy. Above DOSAGE_TWO, there is none. */
enum {
    DOSAGE_ONE = 10000,
    DOSAGE_TWO = 2 * DOSAGE_ONE,
    DOSAGE_CONFLICT,
    DOSAGE_OTHER, /* the sample has an allele that hides the variant */
    DOSAGE_MISSING,
};

/* Imputation programs print three decimals, so the ALTs' dosages can add up to just over 2. */
enum { DOSAGE_ROUNDING = DOSAGE_ONE / 100 };

/* `copies` is from 0 to 2. */
static inline uint16_t dosage_of(double copies)
{
    return (uint16_t)(((unsigned)(copies * DOSAGE_TWO) + 1) / 2);
}

enum row_form {
    ROW_CODES,   /* two bits a sample, as in a PLINK .bed that counts the first allele */
    ROW_SWAPPED, /* likewise, counting the second */
    ROW_DOSAGES, /* a uint16_t a sample */
};

struct call_row {
    const void *data;
    enum row_form form;
};

enum { CODES_PER_BYTE = 4, CODE_MISSING = 1 };

static inline uint16_t code_dosage(enum row_form form, unsigned code)
{
    static const uint16_t dosages[][4] = {{DOSAGE_TWO, DOSAGE_MISSING, DOSAGE_ONE, 0},
                                          {0, DOSAGE_MISSING, DOSAGE_ONE, DOSAGE_TWO}};
    return dosages[form == ROW_SWAPPED][code];
}

static inline uint16_t row_dosage(struct call_row row, size_t sample)
{
    if (row.form == ROW_DOSAGES)
        return ((const uint16_t *)row.data)[sample];
    const unsigned byte = ((const uint8_t *)row.data)[sample / CODES_PER_BYTE];
    return code_dosage(row.form, byte >> 2 * (sample % CODES_PER_BYTE) & 3);
}

/* Stores dosages in the smallest form that holds them. */
MUST_USE bool row_pack(const uint16_t *dosages, size_t count, struct arena *arena,
                       struct call_row *row, struct error *err);

/* Makes it count the other allele. */
MUST_USE bool row_swap(struct call_row *row, size_t count, struct arena *arena, struct error *err);
