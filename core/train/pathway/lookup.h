/* Finds another file's variant among a cohort's: by its id or, failing that, by its position. */
#pragma once

#include "core/genetics/alleles.h"
#include "core/genotype_files/cohort.h"
#include "core/train/name_index.h"

/* A chromosome and a position as one number, which orders them. */
static inline uint64_t locus_of(uint8_t chromosome, uint32_t position)
{
    return (uint64_t)chromosome << 32 | position;
}

struct placed_variant {
    uint64_t locus;
    size_t variant;
};

struct lookup {
    const struct cohort *cohort;
    struct name_index by_id;
    struct placed_variant *by_locus; /* all of them, in order */
};

MUST_USE bool lookup_open(const struct cohort *cohort, struct arena *arena, struct lookup *lookup,
                          struct error *err);

/* The first place in by_locus that is not before the locus. */
size_t lookup_from(const struct lookup *lookup, uint64_t locus);

struct sought {
    const char *id; /* or NULL */
    uint64_t locus; /* or 0 */
    const char *effect, *other;
};

static inline struct sought sought_of(const struct cohort_variant *own)
{
    return (struct sought){own->variant.id, locus_of(own->variant.chromosome, own->position),
                           own->variant.effect, own->variant.other};
}

struct found {
    size_t variant;   /* NAME_ABSENT if the cohort has no such site */
    enum match match; /* MATCH_NONE if it has, with other alleles */
    double sign;      /* -1 if the cohort counts the other allele */
};

struct found lookup_find(const struct lookup *lookup, struct sought sought);

/* Whether another record has its alleles, and its id or its position. */
bool lookup_is_repeated(const struct lookup *lookup, size_t variant);
