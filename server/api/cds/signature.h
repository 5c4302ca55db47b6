/* The door to cjose: public keys, and the signatures of JSON Web Tokens. */
#pragma once

#include "core/base/place.h"

struct signer {
    const char *kid;
    const char *algorithm; /* RS384 or ES384: the key's type settles it, never a token */
    void *key;
};

/* From a public JWK, whose texts it borrows. */
MUST_USE bool signer_open(struct signer *signer, const struct place *jwk, struct error *err);
void signer_close(struct signer *signer);

/* A token's header and claims, neither of them to be trusted yet. The caller owns both, whether or
 * not this succeeds. */
MUST_USE bool token_decode(const char *token, json_t **header, json_t **claims, struct error *err);

/* `header` is what token_decode gave. */
MUST_USE bool signer_signed(const struct signer *signer, const char *token, const json_t *header);
