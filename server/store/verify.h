/* Checks an audit log. It needs no secret and changes nothing. On success the chain says what was
 * found; otherwise err names the first bad entry. */
#pragma once

#include "server/store/chain.h"

/* Also holds the versions, artefacts, activations and keys to the log. A daemon may be writing. */
MUST_USE bool verify_database(struct database *database, struct chain *chain, struct error *err);

/* A file of entries as entry_write gives them. "-" is standard input. */
MUST_USE bool verify_export(const char *path, struct chain *chain, struct error *err);
