/* Checks an audit log. It needs no secret and changes nothing. On success the chain says what was
 * found; otherwise err names the first bad entry. */
#pragma once

#include "server/store/chain.h"

/* A database, which a daemon may be writing. Its versions, artefacts, activations, withdrawals and
 * keys are held to the log too. */
MUST_USE bool verify_file(const char *path, struct chain *chain, struct error *err);

/* A file of entries as entry_write gives them. "-" is standard input. */
MUST_USE bool verify_export(const char *path, struct chain *chain, struct error *err);
