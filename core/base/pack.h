/* The compact binary form of stored values. docs/audit-log.md gives the bytes; they never change.
 *
 * Unpacking past the end sets `failed` and yields zeros, so a reader checks once, at the end. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"

enum { PACKED_WHOLE_BYTES = 10 };

/* Returns the bytes used. */
size_t pack_whole_into(unsigned char bytes[PACKED_WHOLE_BYTES], uint64_t value);
void pack_whole(struct buffer *out, uint64_t value);
void pack_number(struct buffer *out, double value);
/* NULL and the empty text stay distinct. */
void pack_text(struct buffer *out, const char *text);
void pack_bytes(struct buffer *out, const void *bytes, size_t size);

struct unpacker {
    const unsigned char *at, *end;
    struct arena *arena; /* for copies of texts and bytes */
    bool failed;
};

/* The next `size` bytes where they lie, or NULL. */
const unsigned char *unpack_raw(struct unpacker *in, uint64_t size);
uint64_t unpack_whole(struct unpacker *in);
double unpack_number(struct unpacker *in);
/* A copy with a NUL after it, or NULL if NULL was packed. size may be NULL. */
const char *unpack_bytes(struct unpacker *in, size_t *size);
/* A whole number, which fails unless it is below the limit. */
size_t unpack_below(struct unpacker *in, size_t limit);
/* Zeroed room in the arena for what is to be unpacked, or NULL after any failure. */
void *unpack_room(struct unpacker *in, size_t count, size_t size);
