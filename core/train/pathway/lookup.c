#include "core/train/pathway/lookup.h"

#include <stdlib.h>

static int compare_loci(const void *left, const void *right)
{
    const struct placed_variant *a = left, *b = right;
    if (a->locus != b->locus)
        return a->locus < b->locus ? -1 : 1;
    return (a->variant > b->variant) - (a->variant < b->variant);
}

bool lookup_open(const struct cohort *cohort, struct arena *arena, struct lookup *lookup,
                 struct error *err)
{
    const char **ids;
    lookup->cohort = cohort;
    if (!ARENA_NEW(arena, ids, cohort->variant_count, err) ||
        !ARENA_NEW(arena, lookup->by_locus, cohort->variant_count, err))
        return false;
    for (size_t v = 0; v < cohort->variant_count; v++) {
        const struct cohort_variant *entry = &cohort->variants[v];
        ids[v] = entry->variant.id;
        lookup->by_locus[v] =
            (struct placed_variant){locus_of(entry->variant.chromosome, entry->position), v};
    }
    qsort(lookup->by_locus, cohort->variant_count, sizeof *lookup->by_locus, compare_loci);
    return name_index_make(ids, cohort->variant_count, arena, &lookup->by_id, err);
}

size_t lookup_from(const struct lookup *lookup, uint64_t locus)
{
    size_t low = 0, high = lookup->cohort->variant_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (lookup->by_locus[middle].locus < locus)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct found align(const struct lookup *lookup, size_t variant, struct sought sought)
{
    struct found found = {variant};
    found.match = alleles_align(&lookup->cohort->variants[variant].variant, sought.effect,
                                sought.other, &found.sign);
    return found;
}

static bool has_rs_id(const char *id)
{
    return id && rs_number(slice_of(id));
}

struct found lookup_find(const struct lookup *lookup, struct sought sought)
{
    const struct cohort *cohort = lookup->cohort;
    struct found found = {NAME_ABSENT};
    for (size_t v = sought.id ? name_index_find(&lookup->by_id, sought.id) : NAME_ABSENT;
         v != NAME_ABSENT && !found.match; v = name_index_next(&lookup->by_id, v))
        found = align(lookup, v, sought);
    if (found.variant != NAME_ABSENT || !sought.locus)
        return found;
    for (size_t at = lookup_from(lookup, sought.locus);
         at < cohort->variant_count && lookup->by_locus[at].locus == sought.locus && !found.match;
         at++) {
        /* Two rsIDs at one position are two variants, or two builds. */
        const size_t v = lookup->by_locus[at].variant;
        if (!has_rs_id(sought.id) || !has_rs_id(cohort->variants[v].variant.id))
            found = align(lookup, v, sought);
    }
    return found;
}

bool lookup_is_repeated(const struct lookup *lookup, size_t variant)
{
    const struct cohort_variant *own = &lookup->cohort->variants[variant];
    const struct sought sought = sought_of(own);
    for (size_t v = sought.id ? name_index_find(&lookup->by_id, sought.id) : NAME_ABSENT;
         v != NAME_ABSENT; v = name_index_next(&lookup->by_id, v))
        if (v != variant && align(lookup, v, sought).match)
            return true;
    for (size_t at = lookup_from(lookup, sought.locus);
         own->position && at < lookup->cohort->variant_count &&
         lookup->by_locus[at].locus == sought.locus;
         at++) {
        const size_t v = lookup->by_locus[at].variant;
        if (v != variant && align(lookup, v, sought).match)
            return true;
    }
    return false;
}
