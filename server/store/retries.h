/* Finds the entry that an idempotency key made in the last 24 hours. On the writing thread only.
 *
 * A random key in an index would dirty a page of its own in every commit. So the newest keys are
 * held in memory, with the log itself as their durable copy, and reach the index in large steps. */
#pragma once

#include "server/store/entry.h"

MUST_USE struct retries *retries_open(struct database *database, struct error *err);
void retries_close(struct retries *retries);

/* Sets *number to the first entry with this key, or to 0. */
MUST_USE bool retries_find(struct retries *retries, const unsigned char retry[RETRY_BYTES],
                           int64_t now_ms, int64_t *number, struct error *err);

/* An entry with a key has been appended. It need not be committed in the end. */
MUST_USE bool retries_note(struct retries *retries, const struct entry *entry, struct error *err);

/* Takes a step, in a transaction of its own, if one is due. */
MUST_USE bool retries_maintain(struct retries *retries, int64_t head_number, int64_t now_ms,
                               struct error *err);

/* In the transaction that erases the entry. */
MUST_USE bool retries_forget(struct database *database, const struct entry *entry,
                             struct error *err);

/* In a transaction: rewrites the index if it may hold a stray copy of a forgotten key. */
MUST_USE bool retries_purge(struct database *database, struct error *err);
