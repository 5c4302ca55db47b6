#include "core/model/difference.h"

#include "core/base/place.h"
#include "core/genetics/likeness.h"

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

static void report(struct comparison *comparison, const char *change, const json_t *before,
                   const json_t *after)
{
    struct writer *writer = comparison->writer;
    if (++comparison->count > DIFFERENCE_MAX_CHANGES || !writer)
        return;
    write_object(writer, NULL);
    write_text(writer, "path", buffer_string(&comparison->path));
    write_text(writer, "change", change);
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
            report(comparison, "changed", before, after);
    } else {
        compare_items(comparison, before, after);
    }
    json_decref(older);
    json_decref(newer);
}

/* The depth is that of the documents, which their parser bounds. */
static void compare(struct comparison *comparison, json_t *before, json_t *after)
{
    if (!before || !after)
        report(comparison, before ? "removed" : "added", before, after);
    else if (json_is_object(before) && json_is_object(after))
        compare_objects(comparison, before, after);
    else if (json_is_array(before) && json_is_array(after))
        compare_lists(comparison, before, after);
    else if (json_is_number(before) && json_is_number(after)
                 ? json_number_value(before) != json_number_value(after)
                 : !json_equal(before, after))
        report(comparison, "changed", before, after);
}

static void write_weight(struct writer *writer, const struct weights *weights, size_t index)
{
    if (isnan(weights->per_copy[index]))
        write_numbers(writer, weights->name, weights->by_copies[index],
                      COUNT_OF(*weights->by_copies));
    else
        write_number(writer, weights->name, weights->per_copy[index]);
}

/* A variant's row as a new object, by the names of its columns. NULL for NO_COUNTERPART. */
static json_t *variant_row(struct comparison *comparison, const struct genetics *genetics,
                           size_t index)
{
    if (index == NO_COUNTERPART)
        return NULL;
    const struct variant variant = variant_set_get(&genetics->variants, index);
    const char *const references[] = {NULL, variant.effect, variant.other};
    struct buffer text = {0};
    struct writer writer = {&text};
    write_object(&writer, NULL);
    write_optional_text(&writer, "chromosome", chromosome_name(variant.chromosome));
    for (size_t build = 0; build < BUILD_COUNT; build++)
        if (variant.positions[build])
            write_integer(&writer, build_names[build], variant.positions[build]);
    write_text(&writer, "effect", variant.effect);
    write_optional_text(&writer, "other", variant.other);
    write_optional_text(&writer, "reference", references[variant.reference]);
    if (!isnan(variant.frequency))
        write_number(&writer, "frequency", variant.frequency);
    for (size_t i = 0; i < genetics->weight_count; i++)
        write_weight(&writer, &genetics->weights[i], index);
    write_object_end(&writer);
    json_t *row = json_loads(buffer_string(&text), JSON_DECODE_INT_AS_REAL, NULL);
    comparison->failed |= !row;
    buffer_close(&text);
    return row;
}

/* Past the limit a variant counts as one change, since millions may differ. */
static void compare_variant(struct comparison *comparison, const struct genetics *before,
                            size_t was, const struct genetics *after, size_t is)
{
    if (comparison->count >= DIFFERENCE_MAX_CHANGES) {
        comparison->count++;
        return;
    }
    char label[VARIANT_ID_BYTES];
    if (is == NO_COUNTERPART)
        variant_set_label(&before->variants, was, label);
    else
        variant_set_label(&after->variants, is, label);
    json_t *older = variant_row(comparison, before, was),
           *newer = variant_row(comparison, after, is);
    compare_member(comparison, label, older, newer);
    json_decref(older);
    json_decref(newer);
}

/* The bulk members are not in the documents, so they are compared as compiled. */
static void compare_genetics(struct comparison *comparison, const struct genetics *before,
                             const struct genetics *after)
{
    buffer_text(&comparison->path, "variants");
    for (size_t is = 0; is < after->variants.count; is++) {
        if (is < before->variants.count && likeness_same_row(before, is, after, is))
            continue; /* which also pairs off rows that repeat a variant */
        const size_t was = likeness_counterpart(&after->variants, is, &before->variants);
        if (was == NO_COUNTERPART || !likeness_same_row(before, was, after, is))
            compare_variant(comparison, before, was, after, is);
    }
    for (size_t was = 0; was < before->variants.count; was++)
        if (likeness_counterpart(&before->variants, was, &after->variants) == NO_COUNTERPART)
            compare_variant(comparison, before, was, after, NO_COUNTERPART);
    comparison->path.size = 0;
    buffer_text(&comparison->path, "pathways");
    if (!likeness_same_pathways(before, after))
        report(comparison, "changed", NULL, NULL);
}

bool difference_write(struct writer *writer, const struct model *before, const struct model *after,
                      struct error *err)
{
    struct comparison comparison = {writer};
    write_array(writer, "changes");
    compare(&comparison, before->document, after->document);
    if (before->genetics && after->genetics)
        compare_genetics(&comparison, before->genetics, after->genetics);
    write_array_end(writer);
    write_integer(writer, "change_count", (int64_t)comparison.count);
    const bool whole = !comparison.failed && !comparison.path.failed;
    buffer_close(&comparison.path);
    return whole || fail_memory(err);
}
