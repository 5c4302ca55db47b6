/* Reads parsed JSON strictly, so that every complaint carries its JSON Pointer.
 *
 * A place is a value with the path to it. Places live on the stack and borrow their parent;
 * texts are borrowed from the document. Start from (struct place){.json = root}. */
#pragma once

#include "core/base/arena.h"

#include <jansson.h>

struct place {
    json_t *json; /* NULL if the member is absent */
    const struct place *parent;
    const char *key; /* NULL for an item of an array */
    size_t index;
};

struct place place_member(const struct place *object, const char *key);
struct place place_item(const struct place *array, size_t index);

/* Steps through an object's members or an array's items: start from (struct place){0}. */
bool place_next(const struct place *container, struct place *child);
size_t place_count(const struct place *container);

void place_error(const struct place *place, struct error *err, const char *format, ...)
    PRINTF_LIKE(3);
/* ERR_INVALID at the place; false. */
#define place_fail(...) (place_error(__VA_ARGS__), error_false())

/* Each type names what `into` points at. */
enum field_type {
    FIELD_TEXT,    /* const char * */
    FIELD_NUMBER,  /* double */
    FIELD_INTEGER, /* int64_t; 60.0 counts */
    FIELD_BOOL,    /* bool */
    FIELD_ARRAY,   /* struct place */
    FIELD_OBJECT,  /* struct place */
    FIELD_ANY,     /* struct place */
};

struct field {
    const char *name;
    enum field_type type;
    void *into; /* untouched if the member is absent or null; a place then has no json */
    bool required;
};

MUST_USE bool place_read(const struct place *place, enum field_type type, void *into,
                         struct error *err);

/* Refuses a member that is not in a table that ends with {0}, with the nearest name that is. */
MUST_USE bool place_check_known(const struct place *member, const struct field *fields,
                                struct error *err);

/* Reads an object by such a table, and refuses any other member. */
MUST_USE bool place_read_fields(const struct place *object, const struct field *fields,
                                struct error *err);

/* An array of exactly `count` numbers, or of any number of texts with a NULL after them. */
MUST_USE double *place_numbers(const struct place *array, size_t count, struct arena *arena,
                               struct error *err);
MUST_USE const char **place_texts(const struct place *array, struct arena *arena,
                                  struct error *err);

/* The index of the place's text among names, which end with NULL. */
MUST_USE bool place_choice(const struct place *place, const char *const *names, size_t *index,
                           struct error *err);

/* Extend the JSON Pointer in err->field. */
void pointer_add_key(struct error *err, const char *key, size_t length);
void pointer_add_index(struct error *err, size_t index);
