/* A variant as an artefact or a cohort describes it: where it is, and which allele is counted. */
#pragma once

#include "core/base/arena.h"

#include <stdint.h>
#include <string.h>

/* Text where it lies, with no NUL after it. */
struct slice {
    const char *text;
    size_t length;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text ? text : "", text ? strlen(text) : 0};
}

static inline bool slices_equal(struct slice a, struct slice b)
{
    return a.length == b.length && (!a.length || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return slices_equal(slice, slice_of(text));
}

/* Takes what comes before the next separator off the front of `rest`. After the last piece,
 * rest->text is NULL. */
static inline struct slice slice_cut(struct slice *rest, char separator)
{
    struct slice piece = {rest->text ? rest->text : "", 0};
    while (piece.length < rest->length && piece.text[piece.length] != separator)
        piece.length++;
    *rest = piece.length < rest->length
                ? (struct slice){piece.text + piece.length + 1, rest->length - piece.length - 1}
                : (struct slice){0};
    return piece;
}

/* Digits alone, up to UINT32_MAX. */
MUST_USE static inline bool slice_whole(struct slice slice, uint32_t *value)
{
    uint64_t whole = 0;
    if (slice.length == 0 || slice.length > 10)
        return false;
    for (size_t i = 0; i < slice.length; i++) {
        const unsigned digit = (unsigned)(slice.text[i] - '0');
        if (digit > 9)
            return false;
        whole = 10 * whole + digit;
    }
    *value = (uint32_t)whole;
    return whole <= UINT32_MAX;
}

/* The same, or with the .0 that a table of floats is saved with. */
MUST_USE static inline bool slice_saved_whole(struct slice slice, uint32_t *value)
{
    if (slice.length > 2 && memcmp(slice.text + slice.length - 2, ".0", 2) == 0)
        slice.length -= 2;
    return slice_whole(slice, value);
}

/* Stored in the audit log, so the numbers never change. */
enum build { BUILD_GRCH37 = 0, BUILD_GRCH38 = 1, BUILD_UNKNOWN = 2, BUILD_OTHER = 3 };
enum { BUILD_COUNT = 2 };
extern const char *const build_names[]; /* of the first BUILD_COUNT, then NULL */

/* Knows hg19, b37 and the like. BUILD_OTHER for an earlier or later assembly. */
enum build build_parse(struct slice name);

/* 1 to 22 are themselves, and 0 is any other contig. */
enum { CHROMOSOME_X = 23, CHROMOSOME_Y = 24, CHROMOSOME_MT = 26 };

/* With or without `chr`; PLINK's numbers and RefSeq's too. The pseudo-autosomal XY is X. */
uint8_t chromosome_parse(struct slice name);
const char *chromosome_name(uint8_t chromosome); /* NULL for 0 */

enum reference { REFERENCE_UNKNOWN, REFERENCE_EFFECT, REFERENCE_OTHER };

struct variant {
    const char *id; /* or NULL */
    uint8_t chromosome;
    uint32_t positions[BUILD_COUNT]; /* from 1; 0 where not known */
    const char *effect, *other;      /* on the forward strand; other may be NULL */
    enum reference reference;        /* which of the two the reference genome has */
    double frequency;                /* of the effect allele, or NaN */
};

/* Whether an artefact may hold these. */
bool allele_is_valid(struct slice allele);
bool id_is_valid(struct slice id);

/* In capitals. */
MUST_USE char *allele_copy(struct slice allele, struct arena *arena, struct error *err);

/* The number of an id such as rs123, or 0. */
uint32_t rs_number(struct slice id);

/* What replies call a variant: its id or, failing that, GRCh38:6:32609603. */
enum { VARIANT_ID_BYTES = 128 };
void variant_label(const struct variant *variant, char label[VARIANT_ID_BYTES]);

/* One base for another, as far as its alleles are known. */
bool variant_is_snp(const struct variant *variant);

/* Whether it is on the part of X of which a man has one copy. */
bool variant_is_x_linked(const struct variant *variant);
