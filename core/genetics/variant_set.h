/* A model's variants, compact enough for millions, and found by id or by position.
 *
 * Once indexed it never changes, so threads may share it. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/genetics/variant.h"

/* A variant as a file gives it, before it is kept. */
struct variant_text {
    struct slice id, effect, other; /* empty if not known */
    uint8_t chromosome;
    uint32_t positions[BUILD_COUNT];
    enum reference reference;
};

struct packed_variant {
    uint32_t id;      /* an rs number, or where its text is; 0 for none */
    uint32_t alleles; /* where its two texts are */
    uint32_t positions[BUILD_COUNT];
    uint8_t chromosome, reference;
    bool id_is_text;
    bool shared; /* another has the same id or position */
};

/* Open addressing: a slot holds a variant's index plus one, or 0. */
struct variant_index {
    uint32_t *slots; /* NULL if no variant has this kind of key */
    size_t size;
};

enum { VARIANT_SET_MAX = 20000000 };
enum { INDEX_BY_ID = BUILD_COUNT, INDEX_COUNT };

struct variant_set {
    struct packed_variant *items;
    size_t count;
    double *frequencies; /* NaN where there is none; NULL if there are none */
    struct buffer texts;
    struct variant_index indexes[INDEX_COUNT]; /* by position on each build, then by id */
};

/* `items` must have room. */
void variant_set_add(struct variant_set *set, const struct variant_text *variant);
MUST_USE bool variant_set_index(struct variant_set *set, struct arena *arena, struct error *err);
void variant_set_close(struct variant_set *set);

/* How many are worth starting, for a pass over the variants. */
size_t variant_set_threads(const struct variant_set *set);

/* All but the id, which costs more to spell out. */
struct variant variant_set_get(const struct variant_set *set, size_t index);
void variant_set_label(const struct variant_set *set, size_t index, char label[VARIANT_ID_BYTES]);

/* An id, or a position on a build. */
struct variant_key {
    size_t index; /* a build, or INDEX_BY_ID */
    uint64_t number;
    struct slice text; /* of an id that is no rs number */
};

struct variant_key key_of_id(struct slice id);
struct variant_key key_of_position(enum build build, uint8_t chromosome, uint32_t position);
bool variant_has_key(const struct variant_set *set, size_t variant, const struct variant_key *key);

/* Steps through the variants that have a key. Start with *cursor 0. */
bool variant_set_next(const struct variant_set *set, const struct variant_key *key, size_t *cursor,
                      size_t *variant);
