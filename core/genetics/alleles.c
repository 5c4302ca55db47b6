#include "core/genetics/alleles.h"

#include <strings.h>

struct pair {
    struct slice effect, other;
};

static char upper(char letter)
{
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

static const char *const complements[256] = {['A'] = "T", ['C'] = "G", ['G'] = "C", ['T'] = "A"};

/* Empty unless the allele is one base. */
static struct slice complement(struct slice allele)
{
    const char *base = allele.length == 1 ? complements[(unsigned char)upper(*allele.text)] : NULL;
    return (struct slice){base ? base : "", base != NULL};
}

static bool is_base(struct slice allele)
{
    return complement(allele).length;
}

static bool same(struct slice a, struct slice b)
{
    if (a.length == 1 && b.length == 1)
        return upper(a.text[0]) == upper(b.text[0]);
    return a.length == b.length && strncasecmp(a.text, b.text, a.length) == 0;
}

size_t alleles_find(const struct alleles *alleles, struct slice wanted)
{
    size_t index = 0;
    while (index < alleles->count && !same(alleles->items[index], wanted))
        index++;
    return index;
}

/* Drops the bases that only pad the alleles. Leading ones pad an indel alone: before a
 * substitution, they would move it to another position. */
static struct pair trimmed(struct pair pair)
{
    struct slice *a = &pair.effect, *b = &pair.other;
    a->length -= slice_is(*a, "-");
    b->length -= slice_is(*b, "-");
    while (a->length && b->length &&
           upper(a->text[a->length - 1]) == upper(b->text[b->length - 1])) {
        a->length--;
        b->length--;
    }
    while (a->length && b->length && a->length != b->length &&
           upper(a->text[0]) == upper(b->text[0])) {
        *a = (struct slice){a->text + 1, a->length - 1};
        *b = (struct slice){b->text + 1, b->length - 1};
    }
    return pair;
}

/* 1 if the effect allele is the longer, -1 if it is the shorter, 0 if this is no indel. */
static int insertion_sign(struct pair pair)
{
    if (slice_is(pair.effect, "I") || slice_is(pair.effect, "D"))
        return pair.effect.text[0] == 'I' ? 1 : -1;
    pair = trimmed(pair);
    return (pair.effect.length > pair.other.length) - (pair.effect.length < pair.other.length);
}

bool alleles_are_indel(const struct variant *variant)
{
    return variant->other &&
           insertion_sign((struct pair){slice_of(variant->effect), slice_of(variant->other)});
}

static bool is_coded(struct pair pair)
{
    return (slice_is(pair.effect, "I") && slice_is(pair.other, "D")) ||
           (slice_is(pair.effect, "D") && slice_is(pair.other, "I"));
}

static bool equivalent(struct pair a, struct pair b)
{
    if (same(a.effect, b.effect) && same(a.other, b.other))
        return true;
    if (a.effect.length + a.other.length + b.effect.length + b.other.length == 4 &&
        is_base(a.effect) && is_base(a.other))
        return false;
    if (is_coded(a) || is_coded(b))
        return insertion_sign(a) == insertion_sign(b);
    a = trimmed(a);
    b = trimmed(b);
    return same(a.effect, b.effect) && same(a.other, b.other);
}

/* An insertion and a deletion at one place read alike with their alleles swapped. Only the
 * reference allele tells them apart; where both fit, neither is taken. */
static bool find_listed(struct pair wanted, enum reference reference, const struct alleles *alleles,
                        size_t *effect)
{
    const struct slice *items = alleles->items;
    const bool either =
        !alleles->first_is_reference || reference == REFERENCE_UNKNOWN || !insertion_sign(wanted);
    size_t fits = 0;
    for (size_t i = 1; i < alleles->count; i++) {
        if ((either || reference == REFERENCE_OTHER) &&
            equivalent(wanted, (struct pair){items[i], items[0]})) {
            *effect = i;
            fits++;
        }
        if ((either || reference == REFERENCE_EFFECT) &&
            equivalent(wanted, (struct pair){items[0], items[i]})) {
            *effect = 0;
            fits++;
        }
    }
    if (fits)
        return fits == 1;
    *effect = alleles_find(alleles, wanted.effect);
    const size_t other = alleles_find(alleles, wanted.other);
    return *effect && other && *effect < alleles->count && other < alleles->count;
}

static bool find_seen(struct pair wanted, const struct alleles *alleles, size_t *effect)
{
    *effect = alleles_find(alleles, wanted.effect);
    const size_t fits =
        (size_t)(*effect < alleles->count) + (alleles_find(alleles, wanted.other) < alleles->count);
    return fits == alleles->count;
}

static bool find_pair(struct pair wanted, enum reference reference, const struct alleles *alleles,
                      size_t *effect)
{
    if (alleles->listed && alleles->count > 1)
        return find_listed(wanted, reference, alleles, effect);
    const int sign = insertion_sign(wanted);
    if (alleles->listed && sign)
        return false; /* one base of reference says nothing of an indel */
    const struct slice inserted = {"I", 1}, deleted = {"D", 1};
    const struct pair coded = {sign > 0 ? inserted : deleted, sign > 0 ? deleted : inserted};
    return find_seen(wanted, alleles, effect) || (sign && find_seen(coded, alleles, effect));
}

/* Without the other allele there is no telling a flip from an absence, so none is made. */
static enum match match_effect_alone(struct slice wanted, const struct alleles *alleles,
                                     size_t *effect)
{
    size_t bases = 0;
    for (size_t i = 0; i < alleles->count; i++)
        bases += is_base(alleles->items[i]);
    *effect = alleles_find(alleles, wanted);
    const bool found = *effect < alleles->count;
    if (!is_base(wanted))
        return found ? MATCH_DIRECT : MATCH_NONE;
    if (alleles->listed && alleles->count > 1 ? !found || bases < 2 : bases < alleles->count)
        return MATCH_NONE;
    return alleles_find(alleles, complement(wanted)) < alleles->count ? MATCH_AMBIGUOUS
                                                                      : MATCH_DIRECT;
}

/* Nearly every record is a SNP with just the variant's two letters. Which of them comes first is a
 * toss-up, so this has no branch on it. */
static enum match match_same_snp(const struct variant *variant, const struct alleles *alleles,
                                 size_t *effect)
{
    const struct slice *items = alleles->items;
    if (alleles->count != 2 || items[0].length != 1 || items[1].length != 1 || !variant->other ||
        variant->effect[1] || variant->other[1])
        return MATCH_NONE;
    const char own = *variant->effect, other = *variant->other;
    const char first = *items[0].text, second = *items[1].text;
    if (!(((first == own) & (second == other)) | ((first == other) & (second == own))) ||
        !complements[(unsigned char)own] || !complements[(unsigned char)other])
        return MATCH_NONE;
    *effect = second == own;
    return complements[(unsigned char)own][0] == other ? MATCH_AMBIGUOUS : MATCH_DIRECT;
}

enum match alleles_match(const struct variant *variant, const struct alleles *alleles,
                         size_t *effect)
{
    const enum match plain = match_same_snp(variant, alleles, effect);
    if (plain != MATCH_NONE)
        return plain;
    const struct pair wanted = {slice_of(variant->effect), slice_of(variant->other)};
    if (!variant->other)
        return match_effect_alone(wanted.effect, alleles, effect);
    const struct pair flipped = {complement(wanted.effect), complement(wanted.other)};
    const bool is_snp = flipped.effect.length && flipped.other.length;
    const bool palindromic = is_snp && same(flipped.effect, wanted.other);
    if (find_pair(wanted, variant->reference, alleles, effect))
        return palindromic ? MATCH_AMBIGUOUS : MATCH_DIRECT;
    /* A record with one of the variant's own letters is on its strand, whatever else it lists. */
    const bool has_own = alleles_find(alleles, wanted.effect) < alleles->count ||
                         alleles_find(alleles, wanted.other) < alleles->count;
    return is_snp && !has_own && find_pair(flipped, variant->reference, alleles, effect)
               ? MATCH_FLIPPED
               : MATCH_NONE;
}

enum match alleles_align(const struct variant *variant, const char *effect, const char *other,
                         double *sign)
{
    const struct slice items[] = {slice_of(effect), slice_of(other)};
    size_t index;
    const enum match match =
        alleles_match(variant, &(struct alleles){items, other ? 2 : 1, other != NULL}, &index);
    *sign = index == 0 ? 1 : -1;
    return match;
}
