/* What the daemon puts into a store at each start. */
#pragma once

#include "core/base/embedded.h"
#include "server/store/store.h"

/* Makes the first admin key if there is no key, adds the shipped models that are new to the store,
 * and compiles the active versions. */
MUST_USE bool store_provision(struct store *store, const struct embedded_file *shipped,
                              struct error *err);

#define OWNER_KEY_FILE "admin.key"

/* Makes a key with every role, and saves it in the folder for whoever owns that. */
MUST_USE const struct key *store_add_owner_key(struct store *store, struct error *err);

/* Whether the version came with a release after the model was first served, and awaits an admin. */
bool version_is_offered(struct versions *versions, const struct version *version);
