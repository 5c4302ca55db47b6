#include "core/base/sha256.h"

#include <nettle/sha2.h>

void sha256_of(const void *bytes, size_t size, unsigned char hash[SHA256_BYTES])
{
    struct sha256_ctx state;
    sha256_init(&state);
    sha256_update(&state, size, bytes);
    sha256_digest(&state, SHA256_BYTES, hash);
}
