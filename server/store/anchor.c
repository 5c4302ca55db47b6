#include "server/store/anchor.h"

#include "core/base/text.h"
#include "server/program/clock.h"

#include <sodium.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 160 };

static size_t signed_message(const struct anchor *anchor, char message[MESSAGE_BYTES])
{
    char hash[2 * ENTRY_HASH_BYTES + 1];
    sodium_bin2hex(hash, sizeof hash, anchor->hash, sizeof anchor->hash);
    return (size_t)snprintf(message, MESSAGE_BYTES, "oncorisk-head-1 %lld %s %lld",
                            (long long)anchor->number, hash, (long long)anchor->signed_at_ms);
}

static void sign(struct anchor *anchor, const struct secret *secret)
{
    unsigned char private_key[crypto_sign_SECRETKEYBYTES];
    char message[MESSAGE_BYTES];
    const size_t size = signed_message(anchor, message);
    crypto_sign_seed_keypair(anchor->public_key, private_key, secret->signing_seed);
    crypto_sign_detached(anchor->signature, NULL, (const void *)message, size, private_key);
    sodium_memzero(private_key, sizeof private_key);
}

bool anchor_write_current(struct writer *writer, struct database *database,
                          const struct secret *secret, struct error *err)
{
    struct head head;
    if (!entries_head(database, &head, err))
        return false;
    struct anchor anchor = {head.number, clock_now_ms()};
    memcpy(anchor.hash, head.hash, sizeof anchor.hash);
    sign(&anchor, secret);
    write_object(writer, NULL);
    write_integer(writer, "number", anchor.number);
    write_hex(writer, "hash", anchor.hash, sizeof anchor.hash);
    write_time(writer, "signed_at", anchor.signed_at_ms);
    write_hex(writer, "public_key", anchor.public_key, sizeof anchor.public_key);
    write_hex(writer, "signature", anchor.signature, sizeof anchor.signature);
    write_object_end(writer);
    return buffer_check(writer->out, err);
}

bool anchor_read(const struct place *object, struct anchor *anchor, struct error *err)
{
    const char *hash = "", *signed_at = "", *public_key = "", *signature = "";
    const struct field fields[] = {
        {"number", FIELD_INTEGER, &anchor->number, true},
        {"hash", FIELD_TEXT, &hash, true},
        {"signed_at", FIELD_TEXT, &signed_at, true},
        {"public_key", FIELD_TEXT, &public_key, true},
        {"signature", FIELD_TEXT, &signature, true},
        {0},
    };
    if (!place_read_fields(object, fields, err))
        return false;
    char message[MESSAGE_BYTES];
    return (anchor->number > 0 && hex_parse(hash, anchor->hash, sizeof anchor->hash) &&
            time_parse(signed_at, &anchor->signed_at_ms) &&
            hex_parse(public_key, anchor->public_key, sizeof anchor->public_key) &&
            hex_parse(signature, anchor->signature, sizeof anchor->signature) &&
            crypto_sign_verify_detached(anchor->signature, (const void *)message,
                                        signed_message(anchor, message),
                                        anchor->public_key) == 0) ||
           fail(err, ERR_INVALID, "", "the signature does not hold, so the head has been altered");
}
