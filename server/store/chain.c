#include "server/store/chain.h"

#include "server/store/erasure.h"

static void mark_unexplained(struct chain *chain, int64_t number)
{
    struct buffer *bits = &chain->unexplained;
    while (!bits->failed && bits->size <= (size_t)number / 8)
        buffer_byte(bits, 0);
    if (!bits->failed)
        ((unsigned char *)bits->data)[number / 8] |= (unsigned char)(1U << number % 8);
}

static bool is_unexplained(const struct chain *chain, int64_t number)
{
    return (size_t)number / 8 < chain->unexplained.size &&
           (unsigned char)chain->unexplained.data[number / 8] >> number % 8 & 1;
}

/* False if there was nothing to explain. */
static bool explain(struct chain *chain, int64_t number)
{
    const bool unexplained = is_unexplained(chain, number);
    if (unexplained)
        ((unsigned char *)chain->unexplained.data)[number / 8] ^= (unsigned char)(1U << number % 8);
    return unexplained;
}

static bool fail_restored(int64_t number, const struct entry *erasure, struct error *err)
{
    return fail_entry(err, number, "holds data that entry %lld erased", (long long)erasure->number);
}

static bool add_erasure(struct chain *chain, const struct entry *entry, struct error *err)
{
    json_t *ids = erasure_listed_ids(entry->detail, err);
    bool agrees = ids || (err->code != ERR_NO_MEMORY &&
                          fail_entry(err, entry->number, "is an erasure that lists no ids"));
    for (size_t i = 0; agrees && i < json_array_size(ids); i++) {
        const int64_t number = entry_id_number(json_string_value(json_array_get(ids, i)));
        agrees = explain(chain, number) || !chain->current || fail_restored(number, entry, err);
    }
    json_decref(ids);
    return agrees;
}

static bool add_expiry(struct chain *chain, const struct entry *entry, struct error *err)
{
    json_t *detail = entry_parse_detail(entry->detail, err);
    if (!detail)
        return false;
    const int64_t through = json_integer_value(json_object_get(detail, "through"));
    json_decref(detail);
    if (through < 1 || through >= entry->number)
        return fail_entry(err, entry->number, "is an expiry that names no earlier entry");
    while (chain->expired_through < through)
        explain(chain, ++chain->expired_through);
    return !chain->current || !chain->first_with_data || chain->first_with_data > through ||
           fail_restored(chain->first_with_data, entry, err);
}

static bool follow_erasures(struct chain *chain, const struct entry *entry, struct error *err)
{
    if (entry->erased) {
        chain->erased++;
        mark_unexplained(chain, entry->number);
        return buffer_check(&chain->unexplained, err);
    }
    if (entry->has_digest && !chain->first_with_data)
        chain->first_with_data = entry->number;
    if (entry_is_done(entry, ACTION_ERASE))
        return add_erasure(chain, entry, err);
    return !entry_is_done(entry, ACTION_EXPIRE) || add_expiry(chain, entry, err);
}

static bool pass_anchors(struct chain *chain, struct error *err)
{
    for (; chain->anchors_passed < chain->anchor_count; chain->anchors_passed++) {
        const struct anchor *anchor = &chain->anchors[chain->anchors_passed];
        if (anchor->number != chain->head.number)
            break;
        if (memcmp(anchor->hash, chain->head.hash, ENTRY_HASH_BYTES) != 0)
            return fail_entry(
                err, anchor->number,
                "differs from the signed head: the log was rewritten after entry %lld",
                chain->anchors_passed ? (long long)anchor[-1].number : 0);
    }
    return true;
}

bool chain_add(struct chain *chain, struct entry *entry, struct error *err)
{
    struct head *head = &chain->head;
    const int64_t expected = head->number + 1;
    if (entry->number != expected)
        return fail_entry(err, expected, "is missing: entry %lld is in its place",
                          (long long)entry->number);
    entry_digest(entry);
    unsigned char hash[ENTRY_HASH_BYTES];
    entry_chain(entry, head->hash, hash);
    if (memcmp(hash, entry->hash, sizeof hash) != 0)
        return fail_entry(err, expected, "does not match its hash");
    if (entry->format != ENTRY_FORMAT)
        return fail_entry(err, expected, "has format %lld, from a newer release",
                          (long long)entry->format);
    *head = (struct head){entry->number, entry->time_ms};
    memcpy(head->hash, hash, sizeof hash);
    return pass_anchors(chain, err) && follow_erasures(chain, entry, err);
}

bool chain_check_end(const struct chain *chain, struct error *err)
{
    return chain->anchors_passed == chain->anchor_count ||
           fail_entry(
               err, chain->head.number + 1,
               "is missing: the signed head is at entry %lld, so the log was cut or put back",
               (long long)chain->anchors[chain->anchor_count - 1].number);
}

bool chain_check_erasures(const struct chain *chain, int64_t last, struct error *err)
{
    for (int64_t number = chain->expired_through + 1; chain->erased && number <= last; number++)
        if (is_unexplained(chain, number))
            return fail_entry(err, number, "is erased, but no erasure or expiry covers it");
    return true;
}

void chain_close(struct chain *chain)
{
    buffer_close(&chain->unexplained);
}

void entry_error(struct error *err, int64_t number, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_format(&cause, ERR_INVALID, "", format, arguments);
    va_end(arguments);
    error_set(err, ERR_INVALID, "", "entry %lld %s", (long long)number, cause.detail);
}
