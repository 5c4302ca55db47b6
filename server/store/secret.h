/* The data set's one secret, and the keys derived from it. */
#pragma once

#include "core/base/arena.h"
#include "server/store/database.h"

enum { SECRET_KEY_BYTES = 32, LOOKUP_BYTES = 16 };

struct secret {
    unsigned char cipher[SECRET_KEY_BYTES];
    unsigned char lookup[SECRET_KEY_BYTES];
    unsigned char signing_seed[SECRET_KEY_BYTES];
    unsigned char fingerprint[SECRET_KEY_BYTES]; /* stored, to tell the right secret from another */
};

MUST_USE bool secret_create(const char *path, struct error *err);
MUST_USE bool secret_read(struct secret *secret, const char *path, struct error *err);

/* A keyed hash under which `text` can be found again but not guessed. `purpose` and `client` keep
 * the same text apart in different uses, and for different clients. */
void secret_lookup(const struct secret *secret, const char *purpose, const char *client,
                   const void *text, size_t size, unsigned char hash[LOOKUP_BYTES]);

/* Encrypts under a fresh salt, and back. Decrypted bytes have a NUL after them. */
MUST_USE bool secret_encrypt(const struct secret *secret, const void *plain, size_t size,
                             struct bytes *part, struct arena *arena, struct error *err);
MUST_USE bool secret_decrypt(const struct secret *secret, struct bytes part, struct bytes *plain,
                             struct arena *arena, struct error *err);
