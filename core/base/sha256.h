/* The door to nettle's SHA-256, which uses the processor's own instructions for it and so hashes a
 * large artefact several times as fast as libsodium's. */
#pragma once

#include <stddef.h>

enum { SHA256_BYTES = 32 };

void sha256_of(const void *bytes, size_t size, unsigned char hash[SHA256_BYTES]);
