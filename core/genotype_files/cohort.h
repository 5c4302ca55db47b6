/* Every variant and sample of a PLINK set or a VCF, in memory, for training.
 *
 * Hard calls take two bits each. Once open it never changes, so threads may share it. */
#pragma once

#include "core/genetics/calls.h"
#include "core/genetics/variant.h"

struct cohort_variant {
    /* The effect allele is the one counted: a .bim's first, or a VCF's ALT, with one entry for each
     * ALT. It has no frequency, and has a position only if the cohort's build is known. */
    struct variant variant;
    uint32_t position; /* as the file gives it, whatever the build */
    struct call_row calls;
};

struct cohort {
    const char *const *samples; /* a .fam's IID or, where those repeat, FID_IID */
    size_t sample_count;
    /* In the file's order, less those that fail FILTER or have a symbolic allele such as <DEL>. */
    const struct cohort_variant *variants;
    size_t variant_count;
    enum build build;
};

/* `path` is a .bed, with its .bim and .fam beside it, or a VCF or BCF. `build` is what the user
 * says it is, or BUILD_UNKNOWN to go by the file's header. */
MUST_USE struct cohort *cohort_open(const char *path, enum build build, struct error *err);
void cohort_close(struct cohort *cohort);

/* Fills copies[sample_count] with 0 to 2, or NaN where there is no call. */
void cohort_copies(const struct cohort *cohort, size_t variant, double *copies);
