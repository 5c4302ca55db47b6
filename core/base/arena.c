#include "core/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under ASan each allocation is a block of its own, so that every overrun is seen. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0, ALIGNMENT = 1 };
#else
enum { BLOCK_BYTES = 6000, ALIGNMENT = alignof(max_align_t) };
#endif

struct arena_block {
    struct arena_block *next;
    size_t size, used;
    max_align_t data[];
};

static struct arena_block *add_block(struct arena *arena, size_t bytes, struct error *err)
{
    const size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    if (size > arena->budget) {
        fail(err, ERR_TOO_LARGE, "", "this needs more memory than one job may use");
        return NULL;
    }
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        fail_memory(err);
        return NULL;
    }
    /* A block made to measure is full at once, so it goes behind the one being filled. */
    struct arena_block **link =
        bytes > BLOCK_BYTES && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    block->size = size;
    *link = block;
    arena->budget -= size;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size, struct error *err)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        fail(err, ERR_TOO_LARGE, "", "this needs more memory than exists");
        return NULL;
    }
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->blocks;
    if (!block || bytes > block->size - block->used)
        block = add_block(arena, bytes, err);
    if (!block)
        return NULL;
    void *room = (char *)block->data + block->used;
    block->used += bytes;
    return room;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size, struct error *err)
{
    char *copy = arena_alloc(arena, size + 1, 1, err);
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}

char *arena_print(struct arena *arena, struct error *err, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        fail_memory(err);
        return NULL;
    }
    char *copy = arena_copy(arena, text, (size_t)length, err);
    free(text);
    return copy;
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->blocks;
    if (!kept || kept->size != BLOCK_BYTES) {
        arena_close(arena);
        return;
    }
    arena->blocks = kept->next;
    arena_close(arena);
    memset(kept->data, 0, kept->used);
    kept->used = 0;
    kept->next = NULL;
    arena->blocks = kept;
}

void arena_close(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        arena->budget += block->size;
        free(block);
    }
}
