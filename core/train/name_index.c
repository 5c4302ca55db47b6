#include "core/train/name_index.h"

#include <strings.h>

/* The slot that holds the name, or the empty one where it would go. The hash is FNV-1a. */
static size_t *slot_of(const struct name_index *index, const char *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = name; *at; at++)
        hash = (hash ^ ((unsigned char)*at | 0x20U)) * 0x100000001b3;
    size_t slot = (hash ^ hash >> 32) & index->mask;
    while (index->slots[slot] && strcasecmp(index->names[index->slots[slot] - 1], name) != 0)
        slot = (slot + 1) & index->mask;
    return &index->slots[slot];
}

bool name_index_make(const char *const *names, size_t count, struct arena *arena,
                     struct name_index *index, struct error *err)
{
    size_t slots = 2;
    while (slots < 2 * count)
        slots *= 2;
    *index = (struct name_index){names, .mask = slots - 1};
    if (!ARENA_NEW(arena, index->slots, slots, err) || !ARENA_NEW(arena, index->next, count, err))
        return false;
    for (size_t item = count; item-- > 0;) {
        if (!names[item])
            continue;
        size_t *slot = slot_of(index, names[item]);
        index->next[item] = *slot;
        *slot = item + 1;
    }
    return true;
}

size_t name_index_find(const struct name_index *index, const char *name)
{
    return *slot_of(index, name) - 1;
}
