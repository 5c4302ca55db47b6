#include "server/api/cds/signature.h"

#include "core/base/document.h"

#include <cjose/cjose.h>
#include <sodium.h>
#include <string.h>

enum { RSA_MIN_BITS = 2048, PART_MAX_BYTES = 4096 };

static bool is(const json_t *object, const char *key, const char *text)
{
    const char *found = json_string_value(json_object_get(object, key));
    return found && strcmp(found, text) == 0;
}

bool signer_open(struct signer *signer, const struct place *jwk, struct error *err)
{
    const bool rsa = is(jwk->json, "kty", "RSA");
    *signer = (struct signer){json_string_value(json_object_get(jwk->json, "kid")),
                              rsa ? "RS384" : "ES384"};
    if (!signer->kid || !(rsa || (is(jwk->json, "kty", "EC") && is(jwk->json, "crv", "P-384"))))
        return place_fail(jwk, err, "must be an RSA or P-384 key with a kid");
    if (json_object_get(jwk->json, "d"))
        return place_fail(jwk, err, "is a private key; give only the public part");
    cjose_err cause;
    if (!(signer->key = cjose_jwk_import_json(jwk->json, &cause)))
        return place_fail(jwk, err, "is not a valid JSON Web Key");
    return !rsa || cjose_jwk_get_keysize(signer->key, &cause) >= RSA_MIN_BITS ||
           place_fail(jwk, err, "must have at least %d bits", RSA_MIN_BITS);
}

void signer_close(struct signer *signer)
{
    if (signer->key)
        cjose_jwk_release(signer->key);
}

static json_t *decode_part(const char *text)
{
    char bytes[PART_MAX_BYTES];
    size_t size;
    struct error ignored;
    return sodium_base642bin((unsigned char *)bytes, sizeof bytes, text, strcspn(text, "."), NULL,
                             &size, NULL, sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0
               ? document_parse(bytes, size, PART_MAX_BYTES, &ignored)
               : NULL;
}

/* Not by cjose_jws_import, which leaks on a header with no `alg`. */
bool token_decode(const char *token, json_t **header, json_t **claims, struct error *err)
{
    const char *dot = strchr(token, '.');
    *header = decode_part(token);
    *claims = dot ? decode_part(dot + 1) : NULL;
    return (json_is_object(*header) && json_is_object(*claims)) ||
           fail(err, ERR_UNAUTHENTICATED, "", "the token is not a JWT");
}

bool signer_signed(const struct signer *signer, const char *token, const json_t *header)
{
    if (!is(header, "alg", signer->algorithm))
        return false;
    cjose_err cause;
    cjose_jws_t *signature = cjose_jws_import(token, strlen(token), &cause);
    const bool verified = signature && cjose_jws_verify(signature, signer->key, &cause);
    cjose_jws_release(signature);
    return verified;
}
