/* Reads JSON that is large, and of which little is kept: health records and tensors. It builds no
 * tree as document_parse does, refuses the same faults, and cannot be edited.
 *
 * Looking into a value of the wrong type finds nothing, so a chain of look-ups needs one check.
 * Views and texts last until view_close, and any number of threads may read them. */
#pragma once

#include "core/base/error.h"

enum { VIEW_MAX_MEMBERS = 256 }; /* of one object */

enum view_type {
    VIEW_ABSENT,
    VIEW_NULL,
    VIEW_BOOL,
    VIEW_NUMBER,
    VIEW_TEXT,
    VIEW_ARRAY,
    VIEW_OBJECT
};

/* All zeros is a value that is absent. */
struct view {
    const void *document;
    size_t position;
};

/* Sets `root`, and returns what view_close takes. */
MUST_USE void *view_parse(const char *text, size_t size, struct view *root, struct error *err);
void view_close(void *document);

/* For document_parse alone. If it gives NULL, either the text is not `sound` or memory ran out. */
MUST_USE struct json_t *view_build_document(const char *text, size_t size, bool *sound);

enum view_type view_type(struct view value);
const char *view_text(struct view value); /* or NULL */
double view_number(struct view value);    /* or NaN */
bool view_is_true(struct view value);

size_t view_member_count(struct view object);
struct view view_member(struct view object, const char *key);
const char *view_member_text(struct view object, const char *key);
bool view_member_is(struct view object, const char *key, const char *text);

/* The items of an array that are yet to be read. */
struct view_items {
    struct view next, end;
};

struct view_items view_array(struct view array);
bool view_next(struct view_items *items, struct view *item);

#define VIEW_EACH(item, array)                                                                     \
    for (struct view_items item##_left = view_array(array); item##_left.next.document;             \
         item##_left.next.document = NULL)                                                         \
        for (struct view item; view_next(&item##_left, &(item));)
