/* The samples' columns of one VCF record: GT, DS and FT. */
#pragma once

#include "core/genotype_files/reader.h"

enum { VCF_MAX_ALLELES = 16384 };

struct vcf_calls {
    struct reader *reader;
    size_t allele_count;  /* that the record lists; set before each read */
    uint16_t (*pairs)[2]; /* each wanted sample's alleles */
    uint8_t *codes;       /* or else their copies of the one ALT, as ROW_CODES */
    bool has_codes, has_dosages;
    struct vcf_dosage *dosages; /* each wanted sample's, if the record has any */
    uint16_t *scratch;
};

MUST_USE bool vcf_calls_open(struct vcf_calls *calls, struct reader *reader, struct error *err);

/* Checks the columns from `samples` to the end of the line, and lets the site count them. */
MUST_USE bool vcf_calls_read(struct vcf_calls *calls, struct slice format, const char *samples,
                             struct site *site, struct error *err);

static inline bool vcf_filter_passes(struct slice filter)
{
    return slice_is(filter, "PASS") || slice_is(filter, ".") || !filter.length;
}
