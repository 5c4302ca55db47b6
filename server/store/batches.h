/* Batches in the audit log. Each entry of one has the action "batch". The first has the status
 * "started" and gives the batch its id, each row has its result's status, and the last is
 * "complete" or "aborted". An aborted batch may go on after a "resumed". The calls that write wait
 * for the disk. */
#pragma once

#include "server/store/store.h"

enum { BATCH_DETAIL_BYTES = 32 };

/* The `detail` that marks an entry as a row of the batch. */
void batch_row_detail(int64_t first_entry, char detail[BATCH_DETAIL_BYTES]);

/* Appends `first`, unless `retry` has been used: *original is then that entry's number. */
MUST_USE bool batches_start(struct store *store, struct entry *first, const unsigned char *retry,
                            int64_t *original, struct error *err);

enum batch_turn { BATCH_RESUMED, BATCH_COMPLETE, BATCH_ABORTED };

/* `rows` is how many have their entries, or negative if that is not known. */
MUST_USE bool batches_record(struct store *store, const struct key *by, const struct entry *first,
                             enum batch_turn turn, int64_t rows, struct error *err);

struct batch_extent {
    int64_t last_entry; /* 0 while it runs */
    bool is_complete;
};

/* ERR_NOT_FOUND if no batch starts at this entry. */
MUST_USE bool batches_find(struct database *database, int64_t first_entry,
                           struct batch_extent *extent, struct error *err);

/* At start-up: records as aborted those that a crash cut. */
MUST_USE bool batches_abort_unfinished(struct store *store, struct error *err);
