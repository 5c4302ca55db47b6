/* API keys: stored as hashes, and mirrored in memory so that a check does no I/O. Safe on any
 * thread. A struct key lasts as long as the set. */
#pragma once

#include "core/base/writer.h"
#include "server/store/database.h"

#include <stdatomic.h>

/* Stored, so the bits never change. */
enum role { ROLE_SCORE = 1, ROLE_AUDIT = 2, ROLE_ADMIN = 4, ROLE_METRICS = 8, ROLES_ALL = 15 };
extern const char *const role_names[]; /* by bit, ending with NULL */

enum { CLIENT_MAX_BYTES = 64, TOKEN_BYTES = 80 };

struct key {
    int64_t id;
    char client[CLIENT_MAX_BYTES + 1];
    unsigned roles;
    int64_t created_at_ms;
    atomic_int_least64_t revoked_at_ms; /* 0 while it works */
    unsigned char hash[32];
};

MUST_USE struct keys *keys_open(struct database *database, struct error *err);
void keys_close(struct keys *keys);

/* NULL unless the token is that of a key that still works. */
struct key *keys_authenticate(struct keys *keys, const char *token);

/* Ids count from 1 with no gaps, so this also lists them. */
struct key *keys_by_id(struct keys *keys, int64_t id);

/* Fails, at /client, unless some key has belonged to this client. */
MUST_USE bool keys_check_client(struct keys *keys, const char *client, struct error *err);

/* On the writing thread, in a transaction. The new key must go to keys_publish after the commit,
 * or else to free. The token is never stored, and cannot be had again. */
MUST_USE struct key *keys_insert(struct keys *keys, struct database *database, const char *client,
                                 unsigned roles, char token[TOKEN_BYTES], struct error *err);
void keys_publish(struct keys *keys, struct key *key);

/* Everything but the hash, into an open object. */
void key_write(struct writer *writer, const struct key *key);
/* As the audit log has it: one object, with the hash, so that a swapped one shows. */
void key_describe(struct buffer *text, const struct key *key);
