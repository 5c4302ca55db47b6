/* jansson and simdjson are not instrumented, so mutated bytes would seldom get past them. */
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

struct spot {
    json_t *parent;
    const char *key; /* NULL in an array */
    size_t index;
    json_t *value;
};

static void list_spots(json_t *parent, struct buffer *spots)
{
    struct spot spot = {parent};
    json_array_foreach (parent, spot.index, spot.value) {
        buffer_append(spots, &spot, sizeof spot);
        list_spots(spot.value, spots);
    }
    json_object_foreach (parent, spot.key, spot.value) {
        buffer_append(spots, &spot, sizeof spot);
        list_spots(spot.value, spots);
    }
}

static json_t *mutated_text(const char *text)
{
    uint8_t bytes[1024];
    const size_t length = strnlen(text, sizeof bytes);
    memcpy(bytes, text, length);
    const size_t room = length + 32 < sizeof bytes ? length + 32 : sizeof bytes;
    return json_stringn((const char *)bytes, LLVMFuzzerMutate(bytes, length, room));
}

static json_t *mutated_value(const json_t *value, unsigned *seed)
{
    static const char *const extremes[] = {
        "0",     "-1",     "1",      "0.5",  "2",    "1000", "1001", "4294967296",
        "1e308", "-1e308", "5e-324", "1e19", "null", "true", "\"\"", "9223372036854775807",
        "[]",    "{}",     "[[]]",   "[0]",  "-0.0", "255",  "65536"};
    const unsigned choice = (unsigned)rand_r(seed);
    if (json_is_string(value) && choice % 4)
        return mutated_text(json_string_value(value));
    if (json_is_number(value) && choice % 2)
        return json_real(json_number_value(value) * (rand_r(seed) % 41 - 20) / 8);
    return json_loads(extremes[choice / 4 % COUNT_OF(extremes)], JSON_DECODE_ANY, NULL);
}

/* Takes `value`, and does nothing if it is NULL. */
static void put(const struct spot *spot, json_t *value)
{
    if (spot->key)
        json_object_set_new(spot->parent, spot->key, value);
    else
        json_array_set_new(spot->parent, spot->index, value);
}

static void change(const struct spot *spot, const struct spot *other, unsigned *seed)
{
    switch (rand_r(seed) % 8) {
    case 0:
        if (spot->key)
            json_object_del(spot->parent, spot->key);
        else
            json_array_remove(spot->parent, spot->index);
        break;
    case 1:
        put(spot, json_deep_copy(other->value));
        break;
    case 2:
        if (spot->key)
            json_object_set_new(spot->parent, other->key, json_deep_copy(other->value));
        else
            json_array_append_new(spot->parent, json_deep_copy(spot->value));
        break;
    default:
        put(spot, mutated_value(spot->value, seed));
    }
}

size_t mutate_json(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    json_t *root = rand_r(&seed) % 16 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    struct buffer list = {0};
    list_spots(root, &list);
    const struct spot *spots = (const struct spot *)list.data;
    const size_t count = list.size / sizeof *spots;
    if (count) {
        const struct spot *spot = &spots[(size_t)rand_r(&seed) % count];
        change(spot, &spots[(size_t)rand_r(&seed) % count], &seed);
        size = json_dumpb(root, (char *)data, max_size, JSON_COMPACT);
    } else {
        size = LLVMFuzzerMutate(data, size, max_size);
    }
    buffer_close(&list);
    json_decref(root);
    return size < max_size ? size : max_size;
}
