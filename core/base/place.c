#include "core/base/place.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>

struct place place_member(const struct place *object, const char *key)
{
    return (struct place){json_object_get(object->json, key), object, key, 0};
}

struct place place_item(const struct place *array, size_t index)
{
    return (struct place){json_array_get(array->json, index), array, NULL, index};
}

bool place_next(const struct place *container, struct place *child)
{
    const size_t index = child->parent ? child->index + 1 : 0;
    if (!json_is_object(container->json)) {
        *child = place_item(container, index);
        return child->json;
    }
    void *member = index
                       ? json_object_iter_next(container->json, json_object_key_to_iter(child->key))
                       : json_object_iter(container->json);
    *child = (struct place){json_object_iter_value(member), container, json_object_iter_key(member),
                            index};
    return child->key;
}

size_t place_count(const struct place *container)
{
    return json_object_size(container->json) + json_array_size(container->json);
}

void pointer_add_key(struct error *err, const char *key, size_t length)
{
    size_t at = strlen(err->field);
    const size_t last = sizeof err->field - sizeof "~0";
    if (at < last)
        err->field[at++] = '/';
    for (size_t i = 0; i < length && at < last; i++) {
        const bool escaped = key[i] == '~' || key[i] == '/';
        if (escaped)
            err->field[at++] = '~';
        err->field[at++] = escaped ? "01"[key[i] == '/'] : key[i];
    }
    err->field[at] = '\0';
}

void pointer_add_index(struct error *err, size_t index)
{
    char digits[24];
    pointer_add_key(err, digits, (size_t)snprintf(digits, sizeof digits, "%zu", index));
}

static void point_at(const struct place *place, struct error *err)
{
    if (!place->parent)
        return;
    point_at(place->parent, err);
    if (place->key)
        pointer_add_key(err, place->key, strlen(place->key));
    else
        pointer_add_index(err, place->index);
}

void place_error(const struct place *place, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_format(err, ERR_INVALID, "", format, arguments);
    va_end(arguments);
    point_at(place, err);
}

bool place_read(const struct place *place, enum field_type type, void *into, struct error *err)
{
    const json_t *json = place->json;
    const double number = json_number_value(json);
    switch (type) {
    case FIELD_TEXT:
        *(const char **)into = json_string_value(json);
        return json_is_string(json) || place_fail(place, err, "must be a string");
    case FIELD_NUMBER:
        *(double *)into = number;
        return json_is_number(json) || place_fail(place, err, "must be a number");
    case FIELD_INTEGER:
        if (!json_is_number(json) || number != floor(number) || fabs(number) > 0x1p53)
            return place_fail(place, err, "must be a whole number");
        *(int64_t *)into = (int64_t)number;
        return true;
    case FIELD_BOOL:
        *(bool *)into = json_is_true(json);
        return json_is_boolean(json) || place_fail(place, err, "must be true or false");
    case FIELD_ARRAY:
        *(struct place *)into = *place;
        return json_is_array(json) || place_fail(place, err, "must be an array");
    case FIELD_OBJECT:
        *(struct place *)into = *place;
        return json_is_object(json) || place_fail(place, err, "must be an object");
    case FIELD_ANY:
        *(struct place *)into = *place;
        break;
    }
    return true;
}

bool place_check_known(const struct place *member, const struct field *fields, struct error *err)
{
    for (const struct field *field = fields; field->name; field++)
        if (strcmp(field->name, member->key) == 0)
            return true;
    struct nearest nearest = {.typed = member->key};
    struct buffer names = {0};
    for (const struct field *field = fields; field->name; field++) {
        nearest_offer(&nearest, field->name);
        buffer_print(&names, "%s%s", names.size ? ", " : "", field->name);
    }
    if (nearest.name)
        place_fail(member, err, "is not a known field; did you mean %s?", nearest.name);
    else
        place_fail(member, err, "is not a known field; those here are %s", buffer_string(&names));
    buffer_close(&names);
    return false;
}

bool place_read_fields(const struct place *object, const struct field *fields, struct error *err)
{
    if (!json_is_object(object->json))
        return place_fail(object, err, "must be an object");
    for (struct place member = {0}; place_next(object, &member) && member.key;)
        if (!place_check_known(&member, fields, err))
            return false;
    for (const struct field *field = fields; field->name; field++) {
        const struct place member = place_member(object, field->name);
        if (member.json && !json_is_null(member.json)) {
            if (!place_read(&member, field->type, field->into, err))
                return false;
        } else if (field->required) {
            return place_fail(&member, err, "is required");
        } else if (field->type >= FIELD_ARRAY) {
            *(struct place *)field->into = (struct place){NULL, object, field->name, 0};
        }
    }
    return true;
}

double *place_numbers(const struct place *array, size_t count, struct arena *arena,
                      struct error *err)
{
    if (!json_is_array(array->json) || place_count(array) != count) {
        place_fail(array, err, "must be an array of %zu numbers", count);
        return NULL;
    }
    double *numbers;
    if (!ARENA_NEW(arena, numbers, count, err))
        return NULL;
    for (struct place item = {0}; place_next(array, &item);)
        if (!place_read(&item, FIELD_NUMBER, &numbers[item.index], err))
            return NULL;
    return numbers;
}

const char **place_texts(const struct place *array, struct arena *arena, struct error *err)
{
    const char **texts;
    if (!ARENA_NEW(arena, texts, place_count(array) + 1, err))
        return NULL;
    for (struct place item = {0}; place_next(array, &item);)
        if (!place_read(&item, FIELD_TEXT, &texts[item.index], err))
            return NULL;
    return texts;
}

bool place_choice(const struct place *place, const char *const *names, size_t *index,
                  struct error *err)
{
    const char *text = json_string_value(place->json);
    for (*index = 0; text && names[*index]; ++*index)
        if (strcmp(text, names[*index]) == 0)
            return true;
    struct buffer allowed = {0};
    for (size_t i = 0; names[i]; i++)
        buffer_print(&allowed, "%s%s", i ? ", " : "", names[i]);
    place_fail(place, err, "must be one of %s", buffer_string(&allowed));
    buffer_close(&allowed);
    return false;
}
