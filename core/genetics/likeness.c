#include "core/genetics/likeness.h"

#include "core/genetics/pathways.h"

static bool same_text(const char *a, const char *b)
{
    return slices_equal(slice_of(a), slice_of(b));
}

/* By their bits, so that NaN, which stands for none, equals itself. */
static bool same_numbers(const double *a, const double *b, size_t count)
{
    return memcmp((const void *)a, (const void *)b, count * sizeof *a) == 0;
}

static bool same_alleles(const struct variant *a, const struct variant *b)
{
    return same_text(a->effect, b->effect) && same_text(a->other, b->other);
}

static bool same_label(const struct variant_set *a, size_t in_a, const struct variant_set *b,
                       size_t in_b)
{
    char first[VARIANT_ID_BYTES], second[VARIANT_ID_BYTES];
    variant_set_label(a, in_a, first);
    variant_set_label(b, in_b, second);
    return strcmp(first, second) == 0;
}

static size_t find_by_key(const struct variant *variant, struct variant_key key,
                          const struct variant_set *other)
{
    for (size_t cursor = 0, found; variant_set_next(other, &key, &cursor, &found);) {
        const struct variant candidate = variant_set_get(other, found);
        const struct variant swapped = {.effect = candidate.other, .other = candidate.effect};
        if (same_alleles(variant, &candidate) || same_alleles(variant, &swapped))
            return found;
    }
    return NO_COUNTERPART;
}

size_t likeness_counterpart(const struct variant_set *set, size_t index,
                            const struct variant_set *other)
{
    const struct variant variant = variant_set_get(set, index);
    if (set->items[index].id || set->items[index].id_is_text) {
        char id[VARIANT_ID_BYTES];
        variant_set_label(set, index, id);
        return find_by_key(&variant, key_of_id(slice_of(id)), other);
    }
    const enum build build = variant.positions[BUILD_GRCH38] ? BUILD_GRCH38 : BUILD_GRCH37;
    return find_by_key(&variant,
                       key_of_position(build, variant.chromosome, variant.positions[build]), other);
}

static bool same_variant(const struct variant_set *a, size_t in_a, const struct variant_set *b,
                         size_t in_b)
{
    const struct variant first = variant_set_get(a, in_a), second = variant_set_get(b, in_b);
    return same_alleles(&first, &second) && first.chromosome == second.chromosome &&
           memcmp(first.positions, second.positions, sizeof first.positions) == 0 &&
           first.reference == second.reference &&
           same_numbers(&first.frequency, &second.frequency, 1) && same_label(a, in_a, b, in_b);
}

static bool same_weights(const struct weights *a, size_t in_a, const struct weights *b, size_t in_b,
                         size_t count)
{
    for (size_t w = 0; w < count; w++)
        for (unsigned copies = 0; copies <= 2; copies++)
            if (weight_at(&a[w], in_a, dosage_of(copies)) !=
                weight_at(&b[w], in_b, dosage_of(copies)))
                return false;
    return true;
}

bool likeness_same_row(const struct genetics *a, size_t in_a, const struct genetics *b, size_t in_b)
{
    return same_variant(&a->variants, in_a, &b->variants, in_b) &&
           a->weight_count == b->weight_count &&
           same_weights(a->weights, in_a, b->weights, in_b, a->weight_count);
}

bool likeness_same_facts(const struct genetics *a, const struct genetics *b)
{
    if (a->bounded != b->bounded || a->sum_count != b->sum_count ||
        a->variants.count != b->variants.count)
        return false;
    for (size_t i = 0; i < a->variants.count; i++)
        if (!same_variant(&a->variants, i, &b->variants, i) ||
            !same_weights(a->sums, i, b->sums, i, a->sum_count))
            return false;
    return true;
}

static bool same_members(const struct pathways *a, struct members of_a, const struct pathways *b,
                         struct members of_b)
{
    const size_t count = of_a.end - of_a.first;
    return of_a.set == of_b.set && count == of_b.end - of_b.first &&
           (!count || memcmp(a->indexes + of_a.first, b->indexes + of_b.first,
                             count * sizeof *a->indexes) == 0);
}

static bool same_pathway(const struct pathways *a, const struct pathways *b, size_t index)
{
    const struct pathway *first = &a->items[index], *second = &b->items[index];
    return same_text(a->names[first->name], b->names[second->name]) &&
           same_members(a, first->genes, b, second->genes) &&
           same_numbers(first->slopes, second->slopes, 2 * a->class_count) &&
           same_numbers(first->offsets, second->offsets, 2 * a->class_count) &&
           same_numbers(first->constants, second->constants, a->class_count);
}

bool likeness_same_pathways(const struct genetics *a, const struct genetics *b)
{
    const struct pathways *first = a->pathways, *second = b->pathways;
    if (!first || !second)
        return first == second;
    bool same = first->class_count == second->class_count && first->count == second->count &&
                first->gene_count == second->gene_count;
    for (size_t i = 0; same && i < first->gene_count; i++)
        same = same_members(first, first->genes[i], second, second->genes[i]);
    for (size_t i = 0; same && i < first->count; i++)
        same = same_pathway(first, second, i);
    return same;
}
