/* Memory that lives as long as one request, one model or one job.
 *
 * Nothing is freed singly, so an early return cannot leak. The budget turns an oversized job
 * into an error for that caller alone.
 *
 * One thread at a time. Start from (struct arena){.budget = bytes}. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

#define KIB(count) ((size_t)(count) << 10)
#define MIB(count) ((size_t)(count) << 20)
#define ARENA_UNLIMITED SIZE_MAX

struct arena {
    struct arena_block *blocks;
    size_t budget; /* bytes still allowed */
};

/* Zeroed, aligned room for count items. NULL on failure, with ERR_TOO_LARGE (budget spent) or
 * ERR_NO_MEMORY; the arena is then unchanged. */
MUST_USE void *arena_alloc(struct arena *arena, size_t count, size_t size, struct error *err);

/* Points `pointer` at room for `count` of what it points to, and is false on failure. */
#define ARENA_NEW(arena, pointer, count, err)                                                      \
    (((pointer) = arena_alloc((arena), (count), sizeof *(pointer), (err))) != NULL)

/* A copy of the bytes with a NUL after them. */
MUST_USE char *arena_copy(struct arena *arena, const void *bytes, size_t size, struct error *err);
MUST_USE char *arena_print(struct arena *arena, struct error *err, const char *format, ...)
    PRINTF_LIKE(3);

/* Forgets every allocation but keeps one block, so that a loop over rows need not call malloc. */
void arena_reset(struct arena *arena);
void arena_close(struct arena *arena);
