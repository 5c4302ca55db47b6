#include "core/base/document.h"

#include "core/base/place.h"
#include "core/base/view.h"

#include <string.h>

/* Where a walk over the text has got to. It follows only brackets, commas and quotes, and leaves
 * the grammar to the parser. */
struct walk {
    struct level {
        bool is_object, expects_key;
        const char *key;
        size_t key_length, index;
    } levels[DOCUMENT_MAX_DEPTH];
    size_t depth, values;
};

static const char *closing_quote(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

/* False if the text nests too deeply. */
static bool walk_text(struct walk *walk, const char *text, size_t size)
{
    walk->depth = walk->values = 0;
    for (const char *at = text, *end = text + size; at < end; at++) {
        struct level *level = walk->depth ? &walk->levels[walk->depth - 1] : NULL;
        if (*at == '"') {
            const char *start = at + 1;
            at = closing_quote(start, end);
            if (level && level->expects_key)
                *level = (struct level){true, false, start, (size_t)(at - start), 0};
        } else if (*at == '{' || *at == '[') {
            if (walk->depth == DOCUMENT_MAX_DEPTH)
                return false;
            walk->levels[walk->depth++] = (struct level){*at == '{', *at == '{'};
            walk->values++;
        } else if (level && (*at == '}' || *at == ']')) {
            walk->depth--;
        } else if (level && *at == ',') {
            *level = (struct level){level->is_object, level->is_object, .index = level->index + 1};
            walk->values++;
        }
    }
    return true;
}

static void point_at(const struct walk *walk, struct error *err)
{
    err->field[0] = '\0';
    for (size_t i = 0; i < walk->depth; i++) {
        const struct level *level = &walk->levels[i];
        if (!level->is_object)
            pointer_add_index(err, level->index);
        else if (level->key)
            pointer_add_key(err, level->key, level->key_length);
    }
}

/* jansson's own message quotes the input, which may be a patient's. */
static void explain(const json_error_t *cause, struct error *err)
{
    const char *what = "is not valid JSON";
    switch (json_error_code(cause)) {
    case json_error_duplicate_key:
        fail(err, ERR_INVALID, "", "is repeated: give each field once");
        return;
    case json_error_numeric_overflow:
        fail(err, ERR_INVALID, "", "is too large a number");
        return;
    case json_error_out_of_memory:
        fail_memory(err);
        return;
    case json_error_invalid_utf8:
        what = "is not UTF-8";
        break;
    case json_error_premature_end_of_input:
        what = "ends before the JSON does";
        break;
    case json_error_null_character:
    case json_error_null_byte_in_key:
        what = "holds a NUL character";
        break;
    default:
        break;
    }
    fail(err, ERR_MALFORMED, "", "the text %s (line %d, column %d)", what, cause->line,
         cause->column);
}

/* Only jansson's parser says where a fault is. Nothing that it builds is kept: if an allocation
 * fails, it drops a character from a number or a text and goes on. */
static void find_fault(const char *text, size_t size, struct error *err)
{
    json_error_t cause;
    json_t *json = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
    if (json) {
        json_decref(json);
        fail(err, ERR_MALFORMED, "", "the text is not valid JSON");
    } else if (!cause.text[0]) { /* as it is left when some allocations fail */
        fail_memory(err);
    } else {
        struct walk walk;
        explain(&cause, err);
        walk_text(&walk, text, (size_t)cause.position < size ? (size_t)cause.position : size);
        point_at(&walk, err);
    }
}

json_t *document_parse(const char *text, size_t size, size_t max_values, struct error *err)
{
    if (size == 0) {
        fail(err, ERR_MALFORMED, "", "there is no text, where JSON was expected");
        return NULL;
    }
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    struct walk walk;
    if (!walk_text(&walk, text, size)) {
        fail(err, ERR_MALFORMED, "", "the JSON is nested more than %d deep", DOCUMENT_MAX_DEPTH);
        point_at(&walk, err);
        return NULL;
    }
    if (walk.values > max_values) {
        fail(err, ERR_TOO_LARGE, "", "the JSON holds more than %zu values", max_values);
        return NULL;
    }
    bool sound;
    json_t *json = view_build_document(text, size, &sound);
    if (!sound)
        find_fault(text, size, err);
    else if (!json)
        fail_memory(err);
    return json;
}
