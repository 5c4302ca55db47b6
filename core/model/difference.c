#include "core/model/difference.h"

#include "core/base/place.h"

/* A list of plain values up to this long, such as cuts, reads best as a whole. */
enum { SHORT_LIST = 16, MAX_SHOWN_BYTES = 2000 };

struct comparison {
    struct writer *writer; /* NULL to count only */
    struct buffer path;
    size_t count;
    bool failed;
};

static void compare(struct comparison *comparison, json_t *before, json_t *after);

static void write_value(struct comparison *comparison, const char *key, const json_t *value)
{
    struct buffer text = {0};
    write_json(&(struct writer){&text}, NULL, value);
    comparison->failed |= text.failed;
    if (text.size && text.size <= MAX_SHOWN_BYTES)
        write_raw(comparison->writer, key, text.data, text.size);
    buffer_close(&text);
}

static void report(struct comparison *comparison, const json_t *before, const json_t *after)
{
    struct writer *writer = comparison->writer;
    if (++comparison->count > DIFFERENCE_MAX_CHANGES || !writer)
        return;
    const char *change = before ? "removed" : "added";
    write_object(writer, NULL);
    write_text(writer, "path", buffer_string(&comparison->path));
    write_text(writer, "change", before && after ? "changed" : change);
    write_value(comparison, "before", before);
    write_value(comparison, "after", after);
    write_object_end(writer);
}

static void compare_member(struct comparison *comparison, const char *key, json_t *before,
                           json_t *after)
{
    const size_t size = comparison->path.size;
    buffer_print(&comparison->path, "%s%s", size ? "." : "", key);
    compare(comparison, before, after);
    comparison->path.size = size;
}

static void compare_objects(struct comparison *comparison, json_t *before, json_t *after)
{
    const struct place older = {before}, newer = {after};
    for (struct place member = {0}; place_next(&newer, &member);)
        compare_member(comparison, member.key, json_object_get(before, member.key), member.json);
    for (struct place member = {0}; place_next(&older, &member);)
        if (!json_object_get(after, member.key))
            compare_member(comparison, member.key, member.json, NULL);
}

/* The items as a new object, if each has a name or a code of its own; else NULL. */
static json_t *by_name(const json_t *list)
{
    json_t *object = json_object();
    for (size_t i = 0; object && i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        const json_t *name = json_object_get(item, "name");
        const char *key = json_string_value(name ? name : json_object_get(item, "code"));
        if (!key || json_object_get(object, key) || json_object_set(object, key, item) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static void compare_items(struct comparison *comparison, const json_t *before, const json_t *after)
{
    const size_t size = comparison->path.size;
    for (size_t i = 0; i < json_array_size(before) || i < json_array_size(after); i++) {
        buffer_print(&comparison->path, "[%zu]", i);
        compare(comparison, json_array_get(before, i), json_array_get(after, i));
        comparison->path.size = size;
    }
}

static bool is_short_and_plain(const json_t *list)
{
    const json_t *first = json_array_get(list, 0);
    return json_array_size(list) <= SHORT_LIST && !json_is_object(first) && !json_is_array(first);
}

static void compare_lists(struct comparison *comparison, const json_t *before, const json_t *after)
{
    json_t *older = by_name(before), *newer = by_name(after);
    if (older && newer) {
        compare_objects(comparison, older, newer);
    } else if (is_short_and_plain(before) && is_short_and_plain(after)) {
        struct comparison counting = {0};
        compare_items(&counting, before, after);
        buffer_close(&counting.path);
        if (counting.count)
            report(comparison, before, after);
    } else {
        compare_items(comparison, before, after);
    }
    json_decref(older);
    json_decref(newer);
}

/* The depth is that of the documents, which their parser bounds. */
static void compare(struct comparison *comparison, json_t *before, json_t *after)
{
    if (json_is_object(before) && json_is_object(after))
        compare_objects(comparison, before, after);
    else if (json_is_array(before) && json_is_array(after))
        compare_lists(comparison, before, after);
    else if (json_is_number(before) && json_is_number(after)
                 ? json_number_value(before) != json_number_value(after)
                 : !json_equal(before, after))
        report(comparison, before, after);
}

bool difference_write(struct writer *writer, const struct model *before, const struct model *after,
                      struct error *err)
{
    struct comparison comparison = {writer};
    write_array(writer, "changes");
    compare(&comparison, before->document, after->document);
    write_array_end(writer);
    write_integer(writer, "change_count", (int64_t)comparison.count);
    const bool whole = !comparison.failed && !comparison.path.failed;
    buffer_close(&comparison.path);
    return whole || fail_memory(err);
}
