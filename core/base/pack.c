#include "core/base/pack.h"

#include <endian.h>
#include <math.h>

enum { MORE_FOLLOWS = 0x80, TAG_DOUBLE = 0, TAG_NULL = 0 };

size_t pack_whole_into(unsigned char bytes[PACKED_WHOLE_BYTES], uint64_t value)
{
    size_t size = 0;
    for (; value >= MORE_FOLLOWS; value >>= 7)
        bytes[size++] = (unsigned char)(value | MORE_FOLLOWS);
    bytes[size++] = (unsigned char)value;
    return size;
}

void pack_whole(struct buffer *out, uint64_t value)
{
    char *room = buffer_reserve(out, PACKED_WHOLE_BYTES);
    if (room)
        out->size += pack_whole_into((unsigned char *)room, value);
}

void pack_number(struct buffer *out, double value)
{
    /* Most inputs are small whole numbers, which take one byte this way. */
    if (!signbit(value) && value < 0x1p31 && value == (double)(int32_t)value) {
        pack_whole(out, (uint64_t)value + 1);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    pack_whole(out, TAG_DOUBLE);
    buffer_append(out, &bits, sizeof bits);
}

void pack_bytes(struct buffer *out, const void *bytes, size_t size)
{
    pack_whole(out, bytes ? size + 1 : TAG_NULL);
    if (bytes)
        buffer_append(out, bytes, size);
}

void pack_text(struct buffer *out, const char *text)
{
    pack_bytes(out, text, text ? strlen(text) : 0);
}

const unsigned char *unpack_raw(struct unpacker *in, uint64_t size)
{
    if (size > (uint64_t)(in->end - in->at))
        in->failed = true;
    if (in->failed)
        return NULL;
    in->at += size;
    return in->at - size;
}

uint64_t unpack_whole(struct unpacker *in)
{
    uint64_t value = 0;
    const unsigned char *byte;
    for (unsigned shift = 0; shift < 64 && (byte = unpack_raw(in, 1)); shift += 7) {
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (!(*byte & MORE_FOLLOWS))
            return value;
    }
    in->failed = true;
    return 0;
}

double unpack_number(struct unpacker *in)
{
    const uint64_t tag = unpack_whole(in);
    if (tag != TAG_DOUBLE)
        return (double)(tag - 1);
    uint64_t bits = 0;
    const unsigned char *bytes = unpack_raw(in, sizeof bits);
    if (bytes)
        memcpy(&bits, bytes, sizeof bits);
    bits = le64toh(bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const char *unpack_bytes(struct unpacker *in, size_t *size)
{
    const uint64_t tag = unpack_whole(in);
    const unsigned char *bytes = tag == TAG_NULL ? NULL : unpack_raw(in, tag - 1);
    struct error ignored;
    const char *copy = bytes ? arena_copy(in->arena, bytes, tag - 1, &ignored) : NULL;
    if (bytes && !copy)
        in->failed = true;
    if (size)
        *size = copy ? tag - 1 : 0;
    return copy;
}

void *unpack_room(struct unpacker *in, size_t count, size_t size)
{
    struct error ignored;
    void *items = in->failed ? NULL : arena_alloc(in->arena, count, size, &ignored);
    in->failed = !items;
    return items;
}

size_t unpack_below(struct unpacker *in, size_t limit)
{
    const uint64_t value = unpack_whole(in);
    in->failed |= value >= limit;
    return in->failed ? 0 : value;
}
