/* The audit table: appending to it, and reading it back. */
#pragma once

#include "server/store/entry.h"
#include "server/store/versions.h"

/* The last entry: 0 and all zeros for an empty log. */
struct head {
    int64_t number, time_ms;
    unsigned char hash[ENTRY_HASH_BYTES];
};

MUST_USE bool entries_head(struct database *database, struct head *head, struct error *err);

/* Numbers the entry, chains it to the head and inserts it. The head moves on. */
MUST_USE bool entries_append(struct database *database, struct head *head, struct entry *entry,
                             int64_t now_ms, struct error *err);

/* The entry is valid during the call. Its digest is set only if it is erased (see entry_digest). */
typedef bool entry_visitor(void *context, struct entry *entry, struct error *err);

/* Visits entries from number `first` to `last`, downwards if that is the lower. It reads a page at
 * a time, so that no long transaction holds the write-ahead log open. */
MUST_USE bool entries_visit(struct database *database, struct versions *versions, int64_t first,
                            int64_t last, entry_visitor *visit, void *context, struct error *err);

/* One entry, copied into the arena. ERR_NOT_FOUND if there is none of that number. */
MUST_USE bool entries_read(struct database *database, struct versions *versions, int64_t number,
                           struct entry *entry, struct arena *arena, struct error *err);

/* Whether the entry records a patient's result, or the refusal of one, and with what status. */
bool entry_result_status(const struct entry *entry, enum status *status);
