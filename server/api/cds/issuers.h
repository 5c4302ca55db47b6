/* The CDS clients that may call with a signed token in place of a key. Their public keys come from
 * a file, and are never fetched. The event loop's own. */
#pragma once

#include "server/store/keys.h"

MUST_USE struct issuers *issuers_open(const char *path, struct error *err);
void issuers_close(struct issuers *issuers);

/* What stands for the token's issuer, with the role `score` and the id 0, if the token is good for
 * a call to `path`. It is good once. `issuers` may be NULL. */
MUST_USE const struct key *issuers_admit(struct issuers *issuers, const char *token,
                                         const char *path, int64_t now_ms, struct error *err);
