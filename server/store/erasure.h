/* Removes patient data from the log, and leaves the chain whole.
 *
 * Each step blanks some entries and logs which, in one transaction. Copies stay in the files until
 * erasure_purge succeeds. None of this is for the event loop. */
#pragma once

#include "server/store/store.h"

#define ACTION_ERASE "erase"
#define ACTION_EXPIRE "expire"

/* The hash under which a subject is sealed when it is not known whose client's it is. */
#define ANY_CLIENT ""

struct erasure {
    struct store *store;
    struct database *reader;
    const struct key *by;    /* NULL if the program itself acts */
    struct writer *receipts; /* if not NULL, each entry that is logged is written to it */
    int64_t erased, scores;  /* entries so far, and those among them that name a model */
};

/* Everything sealed under the client's subject, and searches for it across clients. */
MUST_USE bool erasure_of_subject(struct erasure *erasure, const char *client, const char *subject,
                                 struct error *err);

/* The ids end with NULL. Those that are not in this log, or hold nothing, are passed over. */
MUST_USE bool erasure_of_ids(struct erasure *erasure, const char *const *ids, struct error *err);

/* One step through the entries that are older than `before_ms`. *more is whether others are left.
 */
MUST_USE bool erasure_of_expired(struct erasure *erasure, int64_t before_ms, bool *more,
                                 struct error *err);

/* Clears the last copies out of the database file and its write-ahead log. While another program
 * holds a read open it cannot, and store->unpurged stays set. */
MUST_USE bool erasure_purge(struct store *store, struct error *err);

/* The ids that an erasure's detail lists, as a JSON array of texts that the caller owns. */
MUST_USE json_t *erasure_listed_ids(const char *detail, struct error *err);
