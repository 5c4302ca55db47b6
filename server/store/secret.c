#include "server/store/secret.h"

#include "server/program/files.h"

#include <sodium.h>

enum {
    KEY_ID = 1,
    SALT_BYTES = 16,
    HEADER_BYTES = 1 + SALT_BYTES,
    TAG_BYTES = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    NONCE_BYTES = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
};

bool secret_create(const char *path, struct error *err)
{
    unsigned char master[crypto_kdf_KEYBYTES];
    char line[2 * sizeof master + 2] = {0};
    crypto_kdf_keygen(master);
    sodium_bin2hex(line, sizeof line, master, sizeof master);
    line[2 * sizeof master] = '\n';
    return file_write_private(path, line, err);
}

bool secret_read(struct secret *secret, const char *path, struct error *err)
{
    struct buffer text = {0};
    unsigned char master[crypto_kdf_KEYBYTES];
    size_t size = 0;
    bool read = file_read(path, &text, err);
    if (read &&
        (sodium_hex2bin(master, sizeof master, text.data, text.size, " \r\n", &size, NULL) != 0 ||
         size != sizeof master))
        read = fail(err, ERR_STORAGE, "", "%s is not a secret: it must hold 64 hexadecimal digits",
                    path);
    buffer_close(&text);
    unsigned char *const keys[] = {secret->cipher, secret->lookup, secret->signing_seed,
                                   secret->fingerprint};
    for (size_t i = 0; read && i < COUNT_OF(keys); i++)
        crypto_kdf_derive_from_key(keys[i], SECRET_KEY_BYTES, i + 1, "oncorisk", master);
    return read;
}

/* BLAKE2b has no length extension, so the key can lead the message. Its keyed mode would spend a
 * block of its own on the key, and double the cost. */
void secret_lookup(const struct secret *secret, const char *purpose, const char *client,
                   const void *text, size_t size, unsigned char hash[LOOKUP_BYTES])
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, LOOKUP_BYTES);
    crypto_generichash_update(&state, secret->lookup, sizeof secret->lookup);
    crypto_generichash_update(&state, (const void *)purpose, strlen(purpose) + 1);
    crypto_generichash_update(&state, (const void *)client, strlen(client) + 1);
    crypto_generichash_update(&state, text, size);
    crypto_generichash_final(&state, hash, LOOKUP_BYTES);
}

/* Drawn from the kernel many at a time, since each draw is a system call. */
static const unsigned char *fresh_salt(void)
{
    static _Thread_local unsigned char pool[64][SALT_BYTES];
    static _Thread_local size_t left;
    if (left == 0) {
        randombytes_buf(pool, sizeof pool);
        left = COUNT_OF(pool);
    }
    return pool[--left];
}

bool secret_encrypt(const struct secret *secret, const void *plain, size_t size, struct bytes *part,
                    struct arena *arena, struct error *err)
{
    unsigned char *sealed, nonce[NONCE_BYTES] = {0};
    if (!ARENA_NEW(arena, sealed, HEADER_BYTES + size + TAG_BYTES, err))
        return false;
    memcpy(nonce, fresh_salt(), SALT_BYTES);
    sealed[0] = KEY_ID;
    memcpy(sealed + 1, nonce, SALT_BYTES);
    crypto_aead_xchacha20poly1305_ietf_encrypt(sealed + HEADER_BYTES, NULL, plain, size, NULL, 0,
                                               NULL, nonce, secret->cipher);
    *part = (struct bytes){sealed, HEADER_BYTES + size + TAG_BYTES};
    return true;
}

bool secret_decrypt(const struct secret *secret, struct bytes part, struct bytes *plain,
                    struct arena *arena, struct error *err)
{
    if (part.size < HEADER_BYTES + TAG_BYTES || part.data[0] != KEY_ID)
        return fail(err, ERR_STORAGE, "", "an audit entry's patient part is damaged");
    unsigned char *opened, nonce[NONCE_BYTES] = {0};
    const size_t size = part.size - HEADER_BYTES - TAG_BYTES;
    if (!ARENA_NEW(arena, opened, size + 1, err))
        return false;
    memcpy(nonce, part.data + 1, SALT_BYTES);
    *plain = (struct bytes){opened, size};
    return crypto_aead_xchacha20poly1305_ietf_decrypt(opened, NULL, NULL, part.data + HEADER_BYTES,
                                                      size + TAG_BYTES, NULL, 0, nonce,
                                                      secret->cipher) == 0 ||
           fail(err, ERR_STORAGE, "", "an audit entry's patient part does not decrypt");
}
