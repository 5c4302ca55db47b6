/* The one allele matcher: which of a record's alleles is a variant's effect allele. */
#pragma once

#include "core/genetics/variant.h"

enum match {
    MATCH_NONE,
    MATCH_DIRECT,    /* in either order */
    MATCH_FLIPPED,   /* on the other strand */
    MATCH_AMBIGUOUS, /* A/T or C/G, whose strand cannot be seen: taken as written, never flipped */
};

struct alleles {
    const struct slice *items;
    size_t count;
    /* True for a record that lists the site's alleles, as VCF and .bim do. False for those seen in
     * one person, each of which must then be the variant's. */
    bool listed;
    bool first_is_reference;
};

/* Its index in any letter case, or alleles->count. */
size_t alleles_find(const struct alleles *alleles, struct slice wanted);

/* Sets *effect to the effect allele's index, or to alleles->count if it is not among them. Letter
 * case does not matter. An indel may be padded with shared bases, or written with - or as I and D.
 */
enum match alleles_match(const struct variant *variant, const struct alleles *alleles,
                         size_t *effect);

/* Aligns a study's alleles with a variant's. *sign is 1 if the study's effect allele is the
 * variant's, and -1 if it is the other. `other` may be NULL. */
enum match alleles_align(const struct variant *variant, const char *effect, const char *other,
                         double *sign);

/* False also if the variant names only its effect allele. */
bool alleles_are_indel(const struct variant *variant);
