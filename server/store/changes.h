/* What admins change. Each call writes the change and its audit entry in one transaction, and
 * waits until both are durable and in effect. `by` is NULL when the daemon itself acts. */
#pragma once

#include "server/store/store.h"

/* Takes the model. `artefact` is its bytes, less any that artefacts_add_pieces has stored. *added
 * is false if the same bytes were there. */
MUST_USE bool store_add_version(struct store *store, const struct key *by, struct model *model,
                                struct bytes artefact, struct version **version, bool *added,
                                struct error *err);

/* Fails with ERR_CONFLICT unless `replaced`, which may be NULL, is still the active version, and
 * with ERR_GONE if `version` is withdrawn. */
MUST_USE bool store_activate(struct store *store, const struct key *by, struct version *version,
                             const struct version *replaced, struct error *err);

/* A version that is withdrawn already keeps its first reason. The active one is refused with
 * ERR_CONFLICT unless `even_if_active`. */
MUST_USE bool store_withdraw(struct store *store, const struct key *by, struct version *version,
                             const char *reason, bool even_if_active, struct error *err);

/* If `token_path` is given, the token is saved there before the key exists, so it cannot be lost.
 */
MUST_USE const struct key *store_add_key(struct store *store, const struct key *by,
                                         const char *client, unsigned roles, const char *token_path,
                                         char token[TOKEN_BYTES], struct error *err);

/* The last working admin key cannot be revoked. */
MUST_USE bool store_revoke_key(struct store *store, const struct key *by, struct key *key,
                               struct error *err);

/* An entry that names who acted. */
struct entry entry_by(const struct key *by, const char *action, const char *status);
