/* The one thread that writes to the database. It commits, as one transaction, whatever has queued
 * while the last one was syncing, so many requests share each sync. */
#pragma once

#include "server/store/entries.h"

#include <stdatomic.h>

/* Entries to append and, optionally, a change that stands or falls with them. The submitter keeps
 * it, and all that it points at, alive until `done`. The callbacks run on the writing thread. A
 * commit that holds a result of a withdrawn version fails, alone, with ERR_GONE. */
struct commit {
    struct entry *entries;
    size_t entry_count;

    /* If an entry of the last 24 hours has this idempotency key, nothing is written and
     * `original` is its number. */
    const unsigned char *retry;
    int64_t original;

    /* Runs first, in a transaction that no other commit shares, so it sees all earlier ones
     * published. It may still edit the entries. If it fails, nothing is written. */
    bool (*change)(struct commit *commit, struct database *database, struct error *err);
    /* Runs once the change is durable, to publish it in memory. */
    void (*publish)(struct commit *commit);
    void (*done)(struct commit *commit);
    void *context;

    bool succeeded;
    struct error err;

    /* The journal's own. */
    struct commit *next;
    void *waiter;
    bool refused;
};

struct journal_figures {
    atomic_int_least64_t entries; /* the number of the last one */
    atomic_int_least64_t commits, failures, queued, wal_pages;
    atomic_bool failing; /* until a write succeeds again */
};

/* Borrows the connection, which no one else may use until journal_close. */
MUST_USE struct journal *journal_open(struct database *database, struct error *err);
/* Finishes what is queued. */
void journal_close(struct journal *journal);

/* Queues a commit, or fails with ERR_OVERLOADED. The thread is not woken until journal_flush,
 * so that the requests of one turn of the event loop share a transaction. */
MUST_USE bool journal_submit(struct journal *journal, struct commit *commit, struct error *err);
void journal_flush(struct journal *journal);

/* Submits and waits. It sets `done` itself. Not for the event loop. */
MUST_USE bool journal_commit(struct journal *journal, struct commit *commit, struct error *err);
/* The same for a batch's entries, in order: all at once if nothing else is being written, and
 * otherwise in slices, so that single scores wait for little. A failure may leave the first ones.
 */
MUST_USE bool journal_commit_rows(struct journal *journal, struct entry *entries, size_t count,
                                  struct error *err);

const struct journal_figures *journal_figures(const struct journal *journal);
