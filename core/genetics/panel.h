/* A model's variants as some samples have them. Sites are offered in any order, and only those that
 * match are kept, so memory does not grow with the file. No sample's calls depend on another's. */
#pragma once

#include "core/genetics/genetics.h"
#include "core/genetics/options.h"
#include "core/genetics/site.h"

/* Stored in the audit log, so the numbers never change. */
enum call_state {
    CALL_ABSENT = 0,
    CALL_MATCHED = 1,
    CALL_FLIPPED = 2,
    CALL_AMBIGUOUS = 3,
    CALL_REFERENCE = 4, /* absent, where the caller says that this means reference */
    CALL_MISMATCH = 5,
    CALL_FILTERED = 6,
    CALL_NO_CALL = 7,
    CALL_CONFLICT = 8,
    CALL_UNKNOWN_REFERENCE = 9, /* the reference allele twice, whichever that is */
    CALL_STATE_COUNT,
};

static inline bool call_is_used(unsigned state)
{
    return state >= CALL_MATCHED && state <= CALL_REFERENCE;
}

struct call {
    uint16_t dosage; /* of the effect allele, if it is used */
    uint8_t state;
};

/* Whether sites were also matched by position. Stored likewise. */
enum placing {
    PLACING_GRCH37 = BUILD_GRCH37,
    PLACING_GRCH38 = BUILD_GRCH38,
    PLACING_UNKNOWN_BUILD = 2,
    PLACING_OTHER_BUILD = 3,  /* one on which the model has no positions */
    PLACING_CONTRADICTED = 4, /* sites with the model's ids are not where the build has them */
    PLACING_COUNT,
};

struct link {
    const void *data; /* of a call_row */
    uint8_t form, state;
    bool by_position, could_be_reference; /* the second, of the effect allele */
    char beside;                          /* the record's other base, if the variant names none */
    bool is_remainder; /* from a record that lists no ALT but a gVCF's catch-all */
};

struct panel {
    const struct genetics *genetics;
    struct genotype_options options;
    size_t sample_count;
    struct link *links; /* one for each variant */
    enum placing placing;
    struct arena arena;

    size_t expected;      /* the variant after the last that matched */
    size_t agree, differ; /* sites with a variant's id, by whether they have its position */
    size_t fits, misfits; /* times that a site had a variant's alleles, and that it had not */
    struct third *thirds;
    struct implied *implied;
    uint16_t *scratch;
    struct arena passing; /* for rows that are not kept */
};

/* `budget` bounds the memory. Close it whatever the result. */
MUST_USE bool panel_open(struct panel *panel, const struct genetics *genetics,
                         const struct genotype_options *options, size_t sample_count, size_t budget,
                         struct error *err);
/* `build` is what the site's position is said to be on. */
MUST_USE bool panel_add(struct panel *panel, const struct site *site, enum build build,
                        struct error *err);
/* After the last site. `build` is what all of them were said to be on; a caller that knows better
 * first sets `placing` to PLACING_CONTRADICTED. */
MUST_USE bool panel_finish(struct panel *panel, enum build build, struct error *err);
void panel_close(struct panel *panel);

/* In place of sites, for checks: gives one sample's variant this many effect alleles. */
MUST_USE bool panel_set(struct panel *panel, size_t variant, uint16_t dosage, struct error *err);

struct call panel_call(const struct panel *panel, size_t variant, size_t sample);
