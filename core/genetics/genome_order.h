/* A model's variants as they lie along the genome, to find those within a stretch of it. */
#pragma once

#include "core/genetics/variant_set.h"

struct genome_order {
    const struct variant_set *set;
    enum build build;
    uint32_t *variants; /* every index of the set, by chromosome and then by position */
    size_t cursor;
};

MUST_USE bool genome_order_open(struct genome_order *order, const struct variant_set *set,
                                enum build build, struct arena *arena, struct error *err);

/* Where in `variants` the first at or past a place is; or set->count. */
size_t genome_order_seek(struct genome_order *order, uint8_t chromosome, uint32_t position);
