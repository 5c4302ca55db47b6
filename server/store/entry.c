#include "server/store/entry.h"

#include "core/base/document.h"
#include "core/base/number.h"
#include "core/base/pack.h"
#include "server/program/clock.h"

#include <sodium.h>
#include <stdlib.h>

enum { TAG_BYTES = 5, MAX_NUMBER_DIGITS = 15 };

/* Gathers small fields, so that hashing an entry takes one call into libsodium and no malloc. */
struct hasher {
    crypto_generichash_state state;
    unsigned char pending[256];
    size_t size;
};

static void hasher_start(struct hasher *hasher)
{
    crypto_generichash_init(&hasher->state, NULL, 0, ENTRY_HASH_BYTES);
    hasher->size = 0;
}

static void hasher_flush(struct hasher *hasher)
{
    crypto_generichash_update(&hasher->state, hasher->pending, hasher->size);
    hasher->size = 0;
}

static void hash_raw(struct hasher *hasher, const void *bytes, size_t size)
{
    if (size > sizeof hasher->pending - hasher->size) {
        hasher_flush(hasher);
        crypto_generichash_update(&hasher->state, bytes, size);
    } else {
        memcpy(hasher->pending + hasher->size, bytes, size);
        hasher->size += size;
    }
}

static void hash_whole(struct hasher *hasher, int64_t value)
{
    unsigned char bytes[PACKED_WHOLE_BYTES];
    hash_raw(hasher, bytes, pack_whole_into(bytes, (uint64_t)value));
}

/* With its length, so that no byte can move from one field to the next unnoticed. */
static void hash_bytes(struct hasher *hasher, const void *bytes, size_t size)
{
    hash_whole(hasher, bytes ? (int64_t)size + 1 : 0);
    if (bytes)
        hash_raw(hasher, bytes, size);
}

static void hash_text(struct hasher *hasher, const char *text)
{
    hash_bytes(hasher, text, text ? strlen(text) : 0);
}

static void hasher_finish(struct hasher *hasher, unsigned char hash[ENTRY_HASH_BYTES])
{
    hasher_flush(hasher);
    crypto_generichash_final(&hasher->state, hash, ENTRY_HASH_BYTES);
}

void entry_digest(struct entry *entry)
{
    if (!entry->subject.data && !entry->retry.data && !entry->part.data)
        return;
    struct hasher hasher;
    hasher_start(&hasher);
    hash_bytes(&hasher, entry->subject.data, entry->subject.size);
    hash_bytes(&hasher, entry->retry.data, entry->retry.size);
    hash_bytes(&hasher, entry->part.data, entry->part.size);
    hasher_finish(&hasher, entry->digest);
    entry->has_digest = true;
}

void entry_subject_hash(const struct secret *secret, const char *client, const char *subject,
                        unsigned char hash[LOOKUP_BYTES])
{
    secret_lookup(secret, "subject", client, subject, strlen(subject), hash);
}

bool entry_seal(struct entry *entry, const struct secret *secret, const char *subject,
                const struct buffer *plain, struct arena *arena, struct error *err)
{
    return entry_seal_for(entry, secret, entry->client, subject, plain, arena, err);
}

bool entry_seal_for(struct entry *entry, const struct secret *secret, const char *client,
                    const char *subject, const struct buffer *plain, struct arena *arena,
                    struct error *err)
{
    if (!buffer_check(plain, err) ||
        !secret_encrypt(secret, plain->data, plain->size, &entry->part, arena, err))
        return false;
    if (subject) {
        unsigned char *hash;
        if (!ARENA_NEW(arena, hash, LOOKUP_BYTES, err))
            return false;
        entry_subject_hash(secret, client, subject, hash);
        entry->subject = (struct bytes){hash, LOOKUP_BYTES};
    }
    entry_digest(entry);
    return true;
}

void entry_chain(const struct entry *entry, const unsigned char previous[ENTRY_HASH_BYTES],
                 unsigned char hash[ENTRY_HASH_BYTES])
{
    const struct version_name *version = entry->version;
    struct hasher hasher;
    hasher_start(&hasher);
    hash_raw(&hasher, previous, ENTRY_HASH_BYTES);
    hash_whole(&hasher, entry->format);
    hash_whole(&hasher, entry->number);
    hash_whole(&hasher, entry->time_ms);
    hash_text(&hasher, entry->client);
    hash_whole(&hasher, entry->key);
    hash_text(&hasher, entry->action);
    hash_text(&hasher, entry->status);
    hash_text(&hasher, version ? version->model : NULL);
    hash_whole(&hasher, version ? version->number : 0);
    hash_bytes(&hasher, version ? version->sha256 : NULL, sizeof version->sha256);
    hash_text(&hasher, entry->detail);
    hash_bytes(&hasher, entry->has_digest ? entry->digest : NULL, ENTRY_HASH_BYTES);
    hasher_finish(&hasher, hash);
}

bool entry_is_done(const struct entry *entry, const char *action)
{
    return strcmp(entry->status, "done") == 0 && strcmp(entry->action, action) == 0;
}

json_t *entry_parse_detail(const char *detail, struct error *err)
{
    if (!detail)
        return json_null();
    json_t *json = document_parse(detail, strlen(detail), strlen(detail), err);
    return json || err->code == ERR_NO_MEMORY ? json : json_null();
}

void entry_id(const struct entry *entry, char id[ENTRY_ID_BYTES])
{
    size_t length = number_format((double)entry->number, id);
    id[length++] = '-';
    sodium_bin2hex(id + length, ENTRY_ID_BYTES - length, entry->hash, TAG_BYTES);
}

int64_t entry_id_number(const char *id)
{
    const size_t digits = strspn(id, "0123456789");
    return digits <= MAX_NUMBER_DIGITS && id[digits] == '-' ? strtoll(id, NULL, 10) : 0;
}

void entry_write(struct writer *writer, const struct entry *entry)
{
    char id[ENTRY_ID_BYTES];
    entry_id(entry, id);
    write_integer(writer, "number", entry->number);
    write_text(writer, "id", id);
    write_integer(writer, "format", entry->format);
    write_time(writer, "time", entry->time_ms);
    write_optional_text(writer, "client", entry->client);
    if (entry->key)
        write_integer(writer, "key", entry->key);
    write_text(writer, "action", entry->action);
    write_text(writer, "status", entry->status);
    if (entry->version) {
        write_text(writer, "model", entry->version->model);
        write_integer(writer, "version", entry->version->number);
        write_hex(writer, "sha256", entry->version->sha256, sizeof entry->version->sha256);
    }
    write_optional_text(writer, "detail", entry->detail);
    if (entry->has_digest)
        write_hex(writer, "digest", entry->digest, ENTRY_HASH_BYTES);
    if (entry->erased)
        write_bool(writer, "erased", true);
    write_hex(writer, "hash", entry->hash, ENTRY_HASH_BYTES);
}
