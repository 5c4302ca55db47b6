/* Every model version, in memory, with the active ones compiled. Safe on any thread.
 *
 * The lock covers only finding a version and counting its users: no model is compiled, freed or
 * scored under it. A struct version lasts as long as the set. */
#pragma once

#include "core/model/score.h"
#include "server/store/entry.h"

#include <stdatomic.h>

enum { REASON_MAX_BYTES = 500 };

struct withdrawal {
    int64_t at_ms;
    char reason[REASON_MAX_BYTES + 1];
};

struct version {
    struct version_name name; /* first, so that an entry's version leads back here */
    int64_t uploaded_at_ms;
    int64_t uploaded_by; /* a key, or 0 if it came with a release */
    atomic_bool active, ever_active;
    atomic_bool withdrawn;
    struct withdrawal withdrawal;                     /* to be read only once `withdrawn` is true */
    atomic_int_least64_t results[STATUS_INVALID + 1]; /* recorded since the start, by status */

    /* The set's own. */
    struct model *compiled;
    size_t users;
    int64_t last_used, last_activated;
};

MUST_USE struct versions *versions_open(struct database *database, struct error *err);
void versions_close(struct versions *versions);

/* Ids count from 1 with no gaps, so this also lists them: go up until it gives NULL. */
struct version *versions_by_id(struct versions *versions, int64_t id);
struct version *versions_by_hash(struct versions *versions, const unsigned char *sha256);

enum {
    VERSION_ACTIVE = 0,
    VERSION_LATEST = -1,
    VERSION_LAST_SERVED = -2, /* the active one, or the one that was so until it was withdrawn */
    VERSION_PREVIOUS = -3,    /* the last one to be active that is neither so now nor withdrawn */
};
/* By its number, or one of the above. NULL if there is none. */
struct version *versions_find(struct versions *versions, const char *model, int64_t number);

/* The active version of each model, at one moment, with a NULL after them. */
MUST_USE struct version **versions_list_active(struct versions *versions, struct arena *arena,
                                               struct error *err);

/* Fails with ERR_GONE, and the reason, if the version is withdrawn. */
MUST_USE bool version_check_usable(const struct version *version, struct error *err);
/* The member "withdrawn", if it is. */
void version_write_withdrawal(struct writer *writer, const struct version *version);

/* The compiled model, until version_release. It is compiled from `database` if need be; without
 * a database that fails with ERR_NOT_FOUND. */
MUST_USE const struct model *version_acquire(struct versions *versions, struct version *version,
                                             struct database *database, struct error *err);
void version_release(struct versions *versions, struct version *version);

/* The bytes as uploaded. It fails if they no longer have the version's hash. */
typedef bool artefact_user(void *context, struct bytes artefact, struct error *err);
MUST_USE bool version_use_artefact(struct database *database, const struct version *version,
                                   artefact_user *use, void *context, struct error *err);

/* Changing the set takes two steps, both on the writing thread: one in the transaction, and one
 * after it has committed. */

/* Sets *version to the one that has these bytes, or else to a new one, and *added accordingly. A
 * new one must go to versions_publish after the commit, or else to free. */
MUST_USE bool versions_insert(struct versions *versions, struct database *database,
                              const struct model *model, struct bytes artefact, int64_t key,
                              struct version **version, bool *added, struct error *err);
/* Takes `compiled`, which may be NULL. */
void versions_publish(struct versions *versions, struct version *version, struct model *compiled);

MUST_USE bool versions_insert_activation(struct database *database, const struct version *version,
                                         struct error *err);
void versions_activate(struct versions *versions, struct version *version);

MUST_USE bool versions_insert_withdrawal(struct database *database, const struct version *version,
                                         const struct withdrawal *withdrawal, struct error *err);
void versions_withdraw(struct versions *versions, struct version *version,
                       const struct withdrawal *withdrawal);
