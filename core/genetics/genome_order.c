#include "core/genetics/genome_order.h"

#include <stdlib.h>

static uint64_t place_of(const struct genome_order *order, uint32_t variant)
{
    const struct packed_variant *packed = &order->set->items[variant];
    return (uint64_t)packed->chromosome << 32 | packed->positions[order->build];
}

static int compare_places(const void *a, const void *b, void *order)
{
    const uint64_t first = place_of(order, *(const uint32_t *)a);
    const uint64_t second = place_of(order, *(const uint32_t *)b);
    return (first > second) - (first < second);
}

bool genome_order_open(struct genome_order *order, const struct variant_set *set, enum build build,
                       struct arena *arena, struct error *err)
{
    *order = (struct genome_order){set, build};
    if (!ARENA_NEW(arena, order->variants, set->count, err))
        return false;
    bool sorted = true;
    for (uint32_t i = 0; i < set->count; i++) {
        order->variants[i] = i;
        sorted &= !i || place_of(order, i - 1) <= place_of(order, i);
    }
    if (!sorted)
        qsort_r(order->variants, set->count, sizeof *order->variants, compare_places, order);
    return true;
}

/* In a sorted file it is mostly the last one found. */
size_t genome_order_seek(struct genome_order *order, uint8_t chromosome, uint32_t position)
{
    const uint64_t place = (uint64_t)chromosome << 32 | position;
    size_t low = order->cursor, high = low;
    if (low && place_of(order, order->variants[low - 1]) >= place)
        low = 0;
    else if (low < order->set->count && place_of(order, order->variants[low]) < place)
        high = order->set->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (place_of(order, order->variants[middle]) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return order->cursor = low;
}
