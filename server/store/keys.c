#include "server/store/keys.h"

#include "core/base/text.h"
#include "server/program/clock.h"

#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

/* A token is the prefix, the key's id, an underscore and 256 random bits. With that much chance in
 * it, a fast hash is enough. */
#define TOKEN_PREFIX "ork_"

const char *const role_names[] = {"score", "audit", "admin", "metrics", NULL};

struct keys {
    pthread_mutex_t lock;
    struct buffer all; /* struct key *, by id */
};

static int64_t count_keys(const struct keys *keys)
{
    return (int64_t)(keys->all.size / sizeof(struct key *));
}

static struct key *new_key(struct keys *keys, const char *client, unsigned roles, struct error *err)
{
    /* Room is made now, so that publishing after a commit cannot fail. */
    pthread_mutex_lock(&keys->lock);
    const bool has_room = buffer_reserve(&keys->all, sizeof(struct key *));
    keys->all.failed = false;
    const int64_t id = count_keys(keys) + 1;
    pthread_mutex_unlock(&keys->lock);
    struct key *key = has_room ? calloc(1, sizeof *key) : NULL;
    if (!key) {
        fail_memory(err);
        return NULL;
    }
    key->id = id;
    key->roles = roles;
    snprintf(key->client, sizeof key->client, "%s", client);
    return key;
}

static bool load_row(struct keys *keys, const struct rows *rows, struct error *err)
{
    const struct bytes hash = rows_blob(rows, 3);
    const char *client = rows_text(rows, 1);
    if (!client || hash.size != crypto_generichash_BYTES ||
        rows_integer(rows, 0) != count_keys(keys) + 1)
        return fail(err, ERR_STORAGE, "", "the list of keys is damaged");
    struct key *key = new_key(keys, client, (unsigned)rows_integer(rows, 2), err);
    if (!key)
        return false;
    memcpy(key->hash, hash.data, sizeof key->hash);
    key->created_at_ms = rows_integer(rows, 4);
    key->revoked_at_ms = rows_integer(rows, 5);
    keys_publish(keys, key);
    return true;
}

struct keys *keys_open(struct database *database, struct error *err)
{
    struct keys *keys = calloc(1, sizeof *keys);
    if (!keys) {
        fail_memory(err);
        return NULL;
    }
    pthread_mutex_init(&keys->lock, NULL);
    struct rows rows = database_select(
        database, "SELECT id, client, roles, hash, created_at, revoked_at FROM keys ORDER BY id",
        NULL);
    bool loaded = true;
    while (loaded && rows_next(&rows))
        loaded = load_row(keys, &rows, err);
    if (rows_finish(&rows, err) && loaded)
        return keys;
    keys_close(keys);
    return NULL;
}

void keys_close(struct keys *keys)
{
    if (!keys)
        return;
    for (int64_t id = count_keys(keys); id; id--)
        free(keys_by_id(keys, id));
    buffer_close(&keys->all);
    pthread_mutex_destroy(&keys->lock);
    free(keys);
}

struct key *keys_by_id(struct keys *keys, int64_t id)
{
    pthread_mutex_lock(&keys->lock);
    struct key *key =
        id >= 1 && id <= count_keys(keys) ? ((struct key **)(void *)keys->all.data)[id - 1] : NULL;
    pthread_mutex_unlock(&keys->lock);
    return key;
}

bool keys_check_client(struct keys *keys, const char *client, struct error *err)
{
    struct nearest nearest = {.typed = client};
    const struct key *key;
    for (int64_t id = 1; (key = keys_by_id(keys, id)); id++) {
        if (strcmp(key->client, client) == 0)
            return true;
        nearest_offer(&nearest, key->client);
    }
    return nearest.name
               ? fail(err, ERR_INVALID, "/client", "is unknown; did you mean %s?", nearest.name)
               : fail(err, ERR_INVALID, "/client", "is unknown: no key has belonged to it");
}

static void hash_token(const char *token, unsigned char hash[crypto_generichash_BYTES])
{
    crypto_generichash(hash, crypto_generichash_BYTES, (const void *)token, strlen(token), NULL, 0);
}

struct key *keys_authenticate(struct keys *keys, const char *token)
{
    const size_t prefix = strlen(TOKEN_PREFIX);
    if (strncmp(token, TOKEN_PREFIX, prefix) != 0)
        return NULL;
    struct key *key = keys_by_id(keys, strtoll(token + prefix, NULL, 10));
    unsigned char hash[crypto_generichash_BYTES];
    hash_token(token, hash);
    return key && !key->revoked_at_ms && crypto_verify_32(hash, key->hash) == 0 ? key : NULL;
}

struct key *keys_insert(struct keys *keys, struct database *database, const char *client,
                        unsigned roles, char token[TOKEN_BYTES], struct error *err)
{
    struct key *key = new_key(keys, client, roles, err);
    if (!key)
        return NULL;
    unsigned char chance[32];
    randombytes_buf(chance, sizeof chance);
    const size_t length =
        (size_t)snprintf(token, TOKEN_BYTES, TOKEN_PREFIX "%lld_", (long long)key->id);
    sodium_bin2base64(token + length, TOKEN_BYTES - length, chance, sizeof chance,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    hash_token(token, key->hash);
    key->created_at_ms = clock_now_ms();
    if (database_run(database, "INSERT INTO keys VALUES (?, ?, ?, ?, ?, NULL)",
                     SQL_VALUES(sql_integer(key->id), sql_text(key->client), sql_integer(roles),
                                sql_blob(key->hash, sizeof key->hash),
                                sql_integer(key->created_at_ms)),
                     err))
        return key;
    free(key);
    return NULL;
}

void keys_publish(struct keys *keys, struct key *key)
{
    pthread_mutex_lock(&keys->lock);
    buffer_append(&keys->all, &key, sizeof key);
    pthread_mutex_unlock(&keys->lock);
}

void key_write(struct writer *writer, const struct key *key)
{
    write_integer(writer, "id", key->id);
    write_text(writer, "client", key->client);
    write_array(writer, "roles");
    for (unsigned bit = 0; role_names[bit]; bit++)
        if (key->roles >> bit & 1)
            write_text(writer, NULL, role_names[bit]);
    write_array_end(writer);
    write_time(writer, "created_at", key->created_at_ms);
    if (key->revoked_at_ms)
        write_time(writer, "revoked_at", key->revoked_at_ms);
    else
        write_null(writer, "revoked_at");
}

void key_describe(struct buffer *text, const struct key *key)
{
    struct writer writer = {text};
    write_object(&writer, NULL);
    key_write(&writer, key);
    write_hex(&writer, "hash", key->hash, sizeof key->hash);
    write_object_end(&writer);
}
