#include "server/api/cds/issuers.h"

#include "core/base/calendar.h"
#include "core/base/document.h"
#include "server/api/cds/signature.h"
#include "server/program/files.h"

#include <stdlib.h>

enum { CLOCK_SKEW_S = 60, LONGEST_LIFE_S = 3600, SWEEP_S = 60 };
enum { MAX_FILE_VALUES = 100000, JTI_MAX_BYTES = 256, MAX_LIVE_TOKENS = 250000 };

struct issuer {
    const char *name;
    struct key key;
    struct signer *signers;
    size_t signer_count;
    json_t *spent; /* when each jti that has been used expires */
    double swept_s;
};

struct issuers {
    const char *base_url;
    struct issuer *items;
    size_t count;
    json_t *document;
    struct arena arena;
};

static struct issuer *find_issuer(const struct issuers *issuers, const char *name)
{
    for (size_t i = 0; issuers && name && i < issuers->count; i++)
        if (strcmp(issuers->items[i].name, name) == 0)
            return &issuers->items[i];
    return NULL;
}

static bool read_issuer(struct issuers *issuers, const struct place *place, struct error *err)
{
    const char *client, *name;
    struct place keys;
    const struct field fields[] = {
        {"client", FIELD_TEXT, &client, true},
        {"issuer", FIELD_TEXT, &name, true},
        {"keys", FIELD_ARRAY, &keys, true},
        {0},
    };
    if (!place_read_fields(place, fields, err))
        return false;
    if (!*client || strlen(client) > CLIENT_MAX_BYTES)
        return place_fail(place, err, "needs a client of 1 to %d bytes", CLIENT_MAX_BYTES);
    if (find_issuer(issuers, name))
        return place_fail(place, err, "repeats an issuer");
    struct issuer *issuer = &issuers->items[issuers->count++];
    issuer->name = name;
    issuer->key.roles = ROLE_SCORE;
    memcpy(issuer->key.client, client, strlen(client) + 1);
    if (!ARENA_NEW(&issuers->arena, issuer->signers, place_count(&keys), err))
        return false;
    for (struct place jwk = {0}; place_next(&keys, &jwk);)
        if (!signer_open(&issuer->signers[issuer->signer_count++], &jwk, err))
            return false;
    return (issuer->spent = json_object()) || fail_memory(err);
}

static bool read_issuers(struct issuers *issuers, const struct buffer *text, struct error *err)
{
    const struct place root = {issuers->document =
                                   document_parse(text->data, text->size, MAX_FILE_VALUES, err)};
    struct place clients;
    const struct field fields[] = {
        {"base_url", FIELD_TEXT, &issuers->base_url, true},
        {"clients", FIELD_ARRAY, &clients, true},
        {0},
    };
    if (!root.json || !place_read_fields(&root, fields, err) ||
        !ARENA_NEW(&issuers->arena, issuers->items, place_count(&clients), err))
        return false;
    for (struct place client = {0}; place_next(&clients, &client);)
        if (!read_issuer(issuers, &client, err))
            return false;
    return true;
}

struct issuers *issuers_open(const char *path, struct error *err)
{
    struct issuers *issuers = calloc(1, sizeof *issuers);
    if (!issuers) {
        fail_memory(err);
        return NULL;
    }
    struct buffer text = {0};
    issuers->arena.budget = ARENA_UNLIMITED;
    const bool read = file_read(path, &text, err) && read_issuers(issuers, &text, err);
    buffer_close(&text);
    if (read)
        return issuers;
    char cause[sizeof *err];
    error_describe(err, cause, sizeof cause);
    fail(err, err->code, "", "--cds-clients: %s", cause);
    issuers_close(issuers);
    return NULL;
}

void issuers_close(struct issuers *issuers)
{
    if (!issuers)
        return;
    for (struct issuer *issuer = issuers->items; issuer && issuer < issuers->items + issuers->count;
         issuer++) {
        for (size_t i = 0; i < issuer->signer_count; i++)
            signer_close(&issuer->signers[i]);
        json_decref(issuer->spent);
    }
    json_decref(issuers->document);
    arena_close(&issuers->arena);
    free(issuers);
}

static bool refuse(const char *why, struct error *err)
{
    return fail(err, ERR_UNAUTHENTICATED, "", "the token %s", why);
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool names_url(const json_t *audience, const char *base_url, const char *path)
{
    for (size_t i = 0; i < json_array_size(audience); i++)
        if (names_url(json_array_get(audience, i), base_url, path))
            return true;
    const char *url = json_string_value(audience);
    size_t length = strlen(base_url);
    length -= length && base_url[length - 1] == '/';
    return url && strncmp(url, base_url, length) == 0 && strcmp(url + length, path) == 0;
}

static bool check_times(const json_t *claims, double now_s, struct error *err)
{
    const json_t *expires = json_object_get(claims, "exp"),
                 *issued = json_object_get(claims, "iat");
    if (!json_is_number(expires) || !json_is_number(issued))
        return refuse("needs exp and iat", err);
    if (json_number_value(expires) + CLOCK_SKEW_S <= now_s)
        return refuse("has expired", err);
    if (json_number_value(expires) - CLOCK_SKEW_S > now_s + LONGEST_LIFE_S)
        return refuse("must expire within an hour", err);
    return (json_number_value(issued) - CLOCK_SKEW_S <= now_s &&
            json_number_value(json_object_get(claims, "nbf")) - CLOCK_SKEW_S <= now_s) ||
           refuse("is not valid yet", err);
}

static bool spend(struct issuer *issuer, const json_t *claims, double now_s, struct error *err)
{
    const char *jti = text_of(claims, "jti"), *old;
    if (!jti || !*jti || strlen(jti) > JTI_MAX_BYTES)
        return refuse("needs a jti of up to 256 bytes", err);
    if (now_s - issuer->swept_s >= SWEEP_S) {
        json_t *expires;
        void *next;
        issuer->swept_s = now_s;
        json_object_foreach_safe (issuer->spent, next, old, expires) {
            if (json_number_value(expires) + CLOCK_SKEW_S <= now_s)
                json_object_del(issuer->spent, old);
        }
    }
    if (json_object_get(issuer->spent, jti))
        return refuse("has been used before", err);
    if (json_object_size(issuer->spent) >= MAX_LIVE_TOKENS)
        return fail(err, ERR_RATE_LIMITED, "",
                    "too many of this issuer's tokens have yet to expire");
    return json_object_set(issuer->spent, jti, json_object_get(claims, "exp")) == 0 ||
           fail_memory(err);
}

static bool is_signed(const struct issuer *issuer, const char *token, const json_t *header)
{
    const char *kid = json_object_get(header, "crit") ? NULL : text_of(header, "kid");
    for (size_t i = 0; kid && i < issuer->signer_count; i++)
        if (strcmp(issuer->signers[i].kid, kid) == 0 &&
            signer_signed(&issuer->signers[i], token, header))
            return true;
    return false;
}

const struct key *issuers_admit(struct issuers *issuers, const char *token, const char *path,
                                int64_t now_ms, struct error *err)
{
    const double now_s = (double)now_ms / SECOND_MS;
    json_t *header, *claims;
    const bool decoded = token_decode(token, &header, &claims, err);
    struct issuer *issuer = find_issuer(issuers, text_of(claims, "iss"));
    const bool admitted =
        decoded && check_times(claims, now_s, err) &&
        ((issuer && is_signed(issuer, token, header)) ||
         refuse("is not signed, in RS384 or ES384, by a key that is configured for its issuer",
                err)) &&
        (names_url(json_object_get(claims, "aud"), issuers->base_url, path) ||
         refuse("must have the URL that is called as its aud", err)) &&
        spend(issuer, claims, now_s, err);
    json_decref(header);
    json_decref(claims);
    return admitted ? &issuer->key : NULL;
}
