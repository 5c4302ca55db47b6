/* Finds items by name, without regard to ASCII letter case. Several may share a name. */
#pragma once

#include "core/base/arena.h"

#define NAME_ABSENT SIZE_MAX

struct name_index {
    const char *const *names;
    size_t *slots, *next; /* each holds an item plus one, or 0 */
    size_t mask;
};

/* Borrows the names. One that is NULL is never found. */
MUST_USE bool name_index_make(const char *const *names, size_t count, struct arena *arena,
                              struct name_index *index, struct error *err);

/* The first item of that name, and the one after an item; NAME_ABSENT if there is none. */
size_t name_index_find(const struct name_index *index, const char *name);

static inline size_t name_index_next(const struct name_index *index, size_t item)
{
    return index->next[item] - 1;
}
