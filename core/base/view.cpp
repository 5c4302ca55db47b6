/* The door to simdjson. Its handles are two words that may be copied, and are a struct view in C.
 */
#include <simdjson.h>

#include <cmath>
#include <cstring>

extern "C" {
#include "core/base/document.h"
#include "core/base/view.h"
}

namespace dom = simdjson::dom;

namespace
{

constexpr size_t most_values_to_explain = 200000;

template <class To, class From> To recast(const From &from)
{
    static_assert(sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To>);
    To to;
    std::memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <class Value> bool get(struct view view, Value &value)
{
    return view.document && !recast<dom::element>(view).get(value);
}

const char *find_fault(dom::element value);

const char *find_fault_in_members(dom::object object)
{
    static_assert(VIEW_MAX_MEMBERS == 256);
    if (object.size() > VIEW_MAX_MEMBERS)
        return "has an object of more than 256 members";
    for (auto member = object.begin(); member != object.end(); ++member) {
        for (auto earlier = object.begin(); earlier != member; ++earlier)
            if (earlier.key_equals(member.key()))
                return "repeats a field: give each once";
        if (const char *fault = find_fault(member.value()))
            return fault;
    }
    return nullptr;
}

/* What simdjson lets through, and two readers could take in different ways. */
const char *find_fault(dom::element value)
{
    std::string_view text;
    dom::object object;
    dom::array array;
    if (!value.get(text))
        return text.find('\0') == std::string_view::npos ? nullptr : "holds a NUL character";
    if (!value.get(object))
        return find_fault_in_members(object);
    if (!value.get(array))
        for (const dom::element item : array)
            if (const char *fault = find_fault(item))
                return fault;
    return nullptr;
}

/* simdjson does not say where a fault is, and document_parse does. */
void explain(const char *text, size_t size, const char *fault, struct error *err)
{
    json_t *json = document_parse(text, size, most_values_to_explain, err);
    if (json || err->code == ERR_TOO_LARGE)
        error_set(err, ERR_MALFORMED, "", "the text %s", fault);
    json_decref(json);
}

json_t *copy_value(dom::element value, bool *sound);

json_t *copy_members(dom::object members, bool *sound)
{
    json_t *object = json_object();
    size_t count = 0;
    for (const auto [key, value] : members) {
        if (json_object_setn_new_nocheck(object, key.data(), key.size(),
                                         copy_value(value, sound)) ||
            !(*sound = json_object_size(object) == ++count && key.find('\0') == key.npos)) {
            json_decref(object);
            return nullptr;
        }
    }
    return object;
}

json_t *copy_items(dom::array items, bool *sound)
{
    json_t *array = json_array();
    for (const dom::element item : items) {
        if (json_array_append_new(array, copy_value(item, sound))) {
            json_decref(array);
            return nullptr;
        }
    }
    return array;
}

json_t *copy_value(dom::element value, bool *sound)
{
    switch (value.type()) {
    case dom::element_type::OBJECT:
        return copy_members(value.get_object().value_unsafe(), sound);
    case dom::element_type::ARRAY:
        return copy_items(value.get_array().value_unsafe(), sound);
    case dom::element_type::STRING: {
        const std::string_view text = value.get_string().value_unsafe();
        *sound = text.find('\0') == text.npos;
        return *sound ? json_stringn_nocheck(text.data(), text.size()) : nullptr;
    }
    case dom::element_type::INT64:
        return json_integer(value.get_int64().value_unsafe());
    case dom::element_type::DOUBLE:
        return json_real(value.get_double().value_unsafe());
    case dom::element_type::BOOL:
        return json_boolean(value.get_bool().value_unsafe());
    case dom::element_type::NULL_VALUE:
        return json_null();
    default: /* a whole number past 2^63 */
        *sound = false;
        return nullptr;
    }
}

} // namespace

json_t *view_build_document(const char *text, size_t size, bool *sound)
{
    dom::parser parser;
    dom::element root;
    auto cause = parser.allocate(size, DOCUMENT_MAX_DEPTH + 1);
    if (!cause)
        cause = parser.parse(text, size).get(root);
    *sound = !cause || cause == simdjson::MEMALLOC;
    return cause ? nullptr : copy_value(root, sound);
}

void *view_parse(const char *text, size_t size, struct view *root, struct error *err)
{
    const size_t mark = size >= 3 && std::memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    std::unique_ptr<dom::document> document(new (std::nothrow) dom::document);
    dom::parser parser;
    dom::element element;
    auto cause = document ? parser.allocate(size, DOCUMENT_MAX_DEPTH) : simdjson::MEMALLOC;
    if (!cause)
        cause = size > mark
                    ? parser.parse_into_document(*document, text + mark, size - mark).get(element)
                    : simdjson::EMPTY;
    if (cause == simdjson::MEMALLOC) {
        fail_memory(err);
        return nullptr;
    }
    if (const char *fault = cause ? "is not valid JSON" : find_fault(element)) {
        explain(text, size, fault, err);
        return nullptr;
    }
    *root = recast<struct view>(element);
    return document.release();
}

void view_close(void *document)
{
    delete static_cast<dom::document *>(document);
}

enum view_type view_type(struct view value)
{
    if (!value.document)
        return VIEW_ABSENT;
    switch (recast<dom::element>(value).type()) {
    case dom::element_type::NULL_VALUE:
        return VIEW_NULL;
    case dom::element_type::BOOL:
        return VIEW_BOOL;
    case dom::element_type::STRING:
        return VIEW_TEXT;
    case dom::element_type::ARRAY:
        return VIEW_ARRAY;
    case dom::element_type::OBJECT:
        return VIEW_OBJECT;
    default:
        return VIEW_NUMBER;
    }
}

const char *view_text(struct view value)
{
    const char *text;
    return get(value, text) ? text : nullptr;
}

double view_number(struct view value)
{
    double number;
    return get(value, number) ? number : NAN;
}

bool view_is_true(struct view value)
{
    bool truth;
    return get(value, truth) && truth;
}

size_t view_member_count(struct view object)
{
    dom::object members;
    return get(object, members) ? members.size() : 0;
}

struct view view_member(struct view object, const char *key)
{
    dom::object members;
    dom::element member;
    if (!get(object, members) || members.at_key(key).get(member))
        return {};
    return recast<struct view>(member);
}

const char *view_member_text(struct view object, const char *key)
{
    return view_text(view_member(object, key));
}

bool view_member_is(struct view object, const char *key, const char *text)
{
    const char *found = view_member_text(object, key);
    return found && std::strcmp(found, text) == 0;
}

struct view_items view_array(struct view array)
{
    dom::array items;
    if (!get(array, items))
        return {};
    return {recast<struct view>(items.begin()), recast<struct view>(items.end())};
}

bool view_next(struct view_items *items, struct view *item)
{
    auto next = recast<dom::array::iterator>(items->next);
    if (next == recast<dom::array::iterator>(items->end))
        return false;
    *item = recast<struct view>(*next);
    items->next = recast<struct view>(++next);
    return true;
}
