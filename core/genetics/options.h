/* What the caller says of their genotypes. */
#pragma once

#include "core/genetics/variant.h"

struct genotype_options {
    enum build build;
    bool plus_strand;
    bool absent_is_reference;
    bool hard_calls;    /* GT, even where there is DS */
    const char *sample; /* the one to take from a VCF of several, or NULL */
    bool list;          /* every variant, in the reply */
};
#define GENOTYPE_DEFAULTS ((struct genotype_options){BUILD_UNKNOWN})

/* Those that are a choice, as the caller wrote them; NULL for the default. */
struct genotype_words {
    const char *build, *strand, *absent;
};

MUST_USE bool genotype_options_choose(struct genotype_options *options,
                                      const struct genotype_words *words, struct error *err);
