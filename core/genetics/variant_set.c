#include "core/genetics/variant_set.h"

#include "core/base/parallel.h"

#include <math.h>
#include <stdio.h>

/* The texts start with every pair of bases, so that a SNP adds none. */
static const char bases[] = "ACGT";
enum { PAIR_BYTES = 4, PREFETCH_AHEAD = 16 };

static uint32_t keep_text(struct buffer *texts, struct slice text)
{
    const size_t at = texts->size;
    buffer_append(texts, text.text, text.length);
    buffer_byte(texts, '\0');
    texts->failed |= texts->size > UINT32_MAX;
    return (uint32_t)at;
}

static int base_index(struct slice allele)
{
    static const uint8_t ordinals[256] = {['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4};
    return allele.length == 1 ? ordinals[(unsigned char)*allele.text] - 1 : -1;
}

static uint32_t keep_alleles(struct buffer *texts, struct slice effect, struct slice other)
{
    for (size_t pair = 0, count = texts->size ? 0 : 16; pair < count; pair++)
        buffer_append(texts, (char[PAIR_BYTES]){bases[pair / 4], 0, bases[pair % 4], 0},
                      PAIR_BYTES);
    const int first = base_index(effect), second = base_index(other);
    if (first >= 0 && second >= 0)
        return (uint32_t)(4 * first + second) * PAIR_BYTES;
    const uint32_t at = keep_text(texts, effect);
    keep_text(texts, other);
    return at;
}

void variant_set_add(struct variant_set *set, const struct variant_text *variant)
{
    struct packed_variant *packed = &set->items[set->count++];
    *packed = (struct packed_variant){
        rs_number(variant->id),
        keep_alleles(&set->texts, variant->effect, variant->other),
        {variant->positions[BUILD_GRCH37], variant->positions[BUILD_GRCH38]},
        variant->chromosome,
        (uint8_t)variant->reference,
    };
    packed->id_is_text = !packed->id && variant->id.length;
    if (packed->id_is_text)
        packed->id = keep_text(&set->texts, variant->id);
}

struct variant variant_set_get(const struct variant_set *set, size_t index)
{
    const struct packed_variant *packed = &set->items[index];
    const char *effect = set->texts.data + packed->alleles;
    const char *other = effect + (effect[1] ? strlen(effect) : 1) + 1;
    return (struct variant){
        .chromosome = packed->chromosome,
        .positions = {packed->positions[BUILD_GRCH37], packed->positions[BUILD_GRCH38]},
        .effect = effect,
        .other = *other ? other : NULL,
        .reference = packed->reference,
        .frequency = set->frequencies ? set->frequencies[index] : NAN,
    };
}

void variant_set_label(const struct variant_set *set, size_t index, char label[VARIANT_ID_BYTES])
{
    const struct packed_variant *packed = &set->items[index];
    struct variant variant = variant_set_get(set, index);
    variant.id = packed->id_is_text ? set->texts.data + packed->id : NULL;
    if (packed->id && !packed->id_is_text)
        snprintf(label, VARIANT_ID_BYTES, "rs%u", packed->id);
    else
        variant_label(&variant, label);
}

struct variant_key key_of_id(struct slice id)
{
    struct variant_key key = {INDEX_BY_ID, rs_number(id)};
    if (key.number)
        return key;
    key.text = id;
    for (size_t i = 0; i < id.length; i++)
        key.number = (key.number ^ (unsigned char)id.text[i]) * 0x100000001b3U;
    return key;
}

struct variant_key key_of_position(enum build build, uint8_t chromosome, uint32_t position)
{
    return (struct variant_key){build, (uint64_t)chromosome << 32 | position};
}

bool variant_has_key(const struct variant_set *set, size_t variant, const struct variant_key *key)
{
    const struct packed_variant *packed = &set->items[variant];
    if (key->index != INDEX_BY_ID)
        return key->number == ((uint64_t)packed->chromosome << 32 | packed->positions[key->index]);
    if (key->text.text)
        return packed->id_is_text && slice_is(key->text, set->texts.data + packed->id);
    return !packed->id_is_text && packed->id == key->number;
}

/* A slot's top bits are of its key's hash, so that most other keys are told apart without a wait
 * for the variant itself. */
enum { VARIANT_BITS = 25, VARIANT_MASK = (1 << VARIANT_BITS) - 1 };
_Static_assert((int)VARIANT_SET_MAX < (int)VARIANT_MASK, "an index plus one fits");

static uint64_t hash_of(const struct variant_key *key)
{
    const uint64_t hash = key->number * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
}

static size_t first_slot(const struct variant_index *index, uint64_t hash)
{
    return (hash >> 32) * index->size >> 32;
}

static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)hash & ~(uint32_t)VARIANT_MASK;
}

/* The cursor is one more than the next slot to look at, so it ends as one more than an empty one.
 */
bool variant_set_next(const struct variant_set *set, const struct variant_key *key, size_t *cursor,
                      size_t *variant)
{
    const struct variant_index *index = &set->indexes[key->index];
    if (!index->slots)
        return false;
    const uint64_t hash = hash_of(key);
    for (size_t slot = *cursor ? *cursor - 1 : first_slot(index, hash);;) {
        const uint32_t entry = index->slots[slot];
        if (entry)
            slot = slot + 1 == index->size ? 0 : slot + 1;
        *cursor = slot + 1;
        if (!entry)
            return false;
        *variant = (entry & VARIANT_MASK) - 1;
        if (tag_of(entry) == tag_of(hash) && variant_has_key(set, *variant, key))
            return true;
    }
}

static inline bool own_key(const struct variant_set *set, size_t variant, size_t index,
                           struct variant_key *key)
{
    const struct packed_variant *packed = &set->items[variant];
    if (index != INDEX_BY_ID) {
        *key = key_of_position((enum build)index, packed->chromosome, packed->positions[index]);
        return packed->positions[index];
    }
    *key = packed->id_is_text ? key_of_id(slice_of(set->texts.data + packed->id))
                              : (struct variant_key){INDEX_BY_ID, packed->id};
    return packed->id;
}

static bool insert(struct variant_set *set, size_t variant, const struct variant_key *key,
                   struct error *err)
{
    enum { MOST_SHARING = 64 };
    size_t cursor = 0, earlier, sharing = 1;
    for (; variant_set_next(set, key, &cursor, &earlier); sharing++) {
        __atomic_store_n(&set->items[earlier].shared, true, __ATOMIC_RELAXED);
        __atomic_store_n(&set->items[variant].shared, true, __ATOMIC_RELAXED);
    }
    set->indexes[key->index].slots[cursor - 1] = tag_of(hash_of(key)) | ((uint32_t)variant + 1);
    return sharing <= MOST_SHARING ||
           fail(err, ERR_INVALID, "/variants", "more than %d have the id or position of row %zu",
                MOST_SHARING, variant);
}

static bool fill_index(void *context, size_t kind, size_t worker, struct error *err)
{
    (void)worker;
    struct variant_set *set = context;
    const struct variant_index *index = &set->indexes[kind];
    for (size_t i = 0; index->slots && i < set->count; i++) {
        struct variant_key key;
        if (i + PREFETCH_AHEAD < set->count && own_key(set, i + PREFETCH_AHEAD, kind, &key))
            __builtin_prefetch(&index->slots[first_slot(index, hash_of(&key))], 1);
        if (own_key(set, i, kind, &key) && !insert(set, i, &key, err))
            return false;
    }
    return true;
}

bool variant_set_index(struct variant_set *set, struct arena *arena, struct error *err)
{
    if (!buffer_check(&set->texts, err))
        return false;
    for (size_t kind = 0; kind < INDEX_COUNT; kind++) {
        struct variant_index *index = &set->indexes[kind];
        struct variant_key key;
        size_t first = 0;
        while (first < set->count && !own_key(set, first, kind, &key))
            first++;
        index->size = 2 * set->count + 1;
        if (first < set->count && !ARENA_NEW(arena, index->slots, index->size, err))
            return false;
    }
    return parallel_for(INDEX_COUNT, variant_set_threads(set), fill_index, set, err);
}

size_t variant_set_threads(const struct variant_set *set)
{
    enum { FEWEST_FOR_THREADS = 50000 };
    return set->count < FEWEST_FOR_THREADS ? 1 : parallel_processors();
}

void variant_set_close(struct variant_set *set)
{
    buffer_close(&set->texts);
}
