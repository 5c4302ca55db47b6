/* One record of a genotype file, or one genotype of a request. Every format is read as these. */
#pragma once

#include "core/genetics/alleles.h"
#include "core/genetics/calls.h"

struct site {
    struct slice ids; /* separated by semicolons */
    uint8_t chromosome;
    uint32_t position;      /* 0 if it has none */
    uint32_t end;           /* the last position of a reference block; or 0 */
    struct alleles alleles; /* none if nothing was called */
    bool filtered;          /* it failed the caller's FILTER */
    bool codes_indels;      /* as I and D, so that AA is always a SNP */
    bool surveyed;          /* as in a gVCF: an allele that it does not list was looked for too */
    bool haploid;           /* of alleles that were seen: only one was written */
    /* Every sample's copies of one allele. The index alleles.count is any that is not among them.
     */
    bool (*count)(const struct site *site, size_t allele, struct arena *arena, struct call_row *row,
                  struct error *err);
    void *context;
};

/* What was seen in one person. It must last as long as its site is in use. */
struct seen {
    struct slice alleles[2];
    uint16_t dosages[2];
};

/* Each sets the site's alleles and how to count them. An allele of -, 0, N or . in a genotype such
 * as AG makes it no call; one written with a bar, such as A/AT or -/T, may have - for a deletion.
 */
void site_see_genotype(struct site *site, struct seen *seen, struct slice genotype);
void site_see_pair(struct site *site, struct seen *seen, struct slice first, struct slice second);
void site_see_dosage(struct site *site, struct seen *seen, struct slice allele, uint16_t dosage);
