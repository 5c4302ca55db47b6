#include "server/api/admission.h"

#include "server/api/cds/issuers.h"
#include "server/program/clock.h"

#include <endian.h>
#include <sodium.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_RETRY_KEY_BYTES = 255 };

static bool authenticate(struct request *request, struct error *err)
{
    static const char scheme[] = "Bearer ";
    const char *header = exchange_header(request->exchange, "Authorization");
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return fail(err, ERR_UNAUTHENTICATED, "", "send a key as Authorization: Bearer KEY");
    const char *token = header + strlen(scheme);
    token += strspn(token, " ");
    if (request->route->takes_jwt && strchr(token, '.'))
        return (request->key = issuers_admit(request->service->issuers, token,
                                             request->exchange->path, clock_now_ms(), err));
    request->key = keys_authenticate(request->service->store->keys, token);
    return request->key || fail(err, ERR_UNAUTHENTICATED, "", "the key is unknown or revoked");
}

static bool authorise(const struct request *request, struct error *err)
{
    if (request->key->roles & request->route->roles)
        return true;
    struct buffer names = {0};
    for (unsigned bit = 0; role_names[bit]; bit++)
        if (request->route->roles >> bit & 1)
            buffer_print(&names, "%s%s", names.size ? " or " : "", role_names[bit]);
    fail(err, ERR_FORBIDDEN, "", "this call needs a key with the role %s", buffer_string(&names));
    buffer_close(&names);
    return false;
}

bool admission_check(struct request *request, struct error *err)
{
    if (!route_find(request, err))
        return false;
    if (request->route->roles & ROLES_PUBLIC)
        return true;
    if (!authenticate(request, err) || !rates_admit(request, err) || !authorise(request, err))
        return false;
    return !server_is_draining(request->service->server) ||
           fail(err, ERR_OVERLOADED, "", "the daemon is shutting down");
}

static void hash_text(crypto_generichash_state *state, const char *text)
{
    crypto_generichash_update(state, (const void *)text, strlen(text) + 1);
}

/* A spooled body is read in pieces, to keep it out of resident memory. */
static bool hash_body(crypto_generichash_state *state, const struct body *body, struct error *err)
{
    crypto_generichash_update(state, (const void *)body->memory.data, body->memory.size);
    unsigned char piece[KIB(32)];
    for (uint64_t at = 0; body->file >= 0 && at < body->size;) {
        const ssize_t count = pread(body->file, piece, sizeof piece, (off_t)at);
        if (count <= 0)
            return fail_errno(err, "read", "the spooled body");
        crypto_generichash_update(state, piece, (size_t)count);
        at += (uint64_t)count;
    }
    return true;
}

/* Part by part, since a client chooses another boundary each time that it sends a form. */
static bool hash_parts(crypto_generichash_state *state, const struct exchange *exchange,
                       struct error *err)
{
    for (const struct form_field *field = exchange->form_fields; field && field->name; field++) {
        const struct body *body = exchange_part(exchange, field->name);
        const uint64_t size = htole64(body ? body->size : UINT64_MAX);
        crypto_generichash_update(state, (const void *)&size, sizeof size);
        if (body && !hash_body(state, body, err))
            return false;
    }
    return true;
}

bool admission_read_retry(struct request *request, struct error *err)
{
    const struct exchange *exchange = request->exchange;
    const char *key = request->route->repeat ? exchange_header(exchange, "Idempotency-Key") : NULL;
    if (!key)
        return true;
    size_t length = strlen(key);
    /* The draft standard quotes the key, and many clients do not. */
    if (length >= 2 && key[0] == '"' && key[length - 1] == '"') {
        key++;
        length -= 2;
    }
    if (length == 0 || length > MAX_RETRY_KEY_BYTES)
        return fail(err, ERR_MALFORMED, "", "Idempotency-Key must be 1 to %d bytes",
                    MAX_RETRY_KEY_BYTES);
    const struct secret *secret = &request->service->store->secret;
    secret_lookup(secret, "retry", request->key->client, key, length, request->retry);

    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, LOOKUP_BYTES);
    crypto_generichash_update(&state, secret->lookup, sizeof secret->lookup);
    crypto_generichash_update(&state, request->retry, LOOKUP_BYTES);
    hash_text(&state, exchange->path);
    for (size_t i = 0; i < exchange->query_count; i++) {
        hash_text(&state, exchange->query[i].name);
        hash_text(&state, exchange->query[i].value);
    }
    hash_text(&state, "");
    if (!hash_body(&state, &exchange->body, err) || !hash_parts(&state, exchange, err))
        return false;
    crypto_generichash_final(&state, request->retry + LOOKUP_BYTES, LOOKUP_BYTES);
    request->commit.retry = request->retry;
    return true;
}
