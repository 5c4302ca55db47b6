/* What became of a patient after a score. Each outcome is an entry of the audit log, sealed under
 * the score's subject. A later one for the same score replaces it. */
#pragma once

#include "server/store/store.h"

#define ACTION_OUTCOME "outcome"

struct outcome {
    int64_t score; /* the number of its entry */
    int64_t day;   /* since 1970: of the event, or else of the last follow-up */
    bool event;
    bool has_subject;
    unsigned char subject[LOOKUP_BYTES];
};

/* Waits until all are durable. They go in steps, so that scores do not wait long, and after a
 * failure the earlier steps stand. ERR_GONE if a score has been erased meanwhile. */
MUST_USE bool outcomes_record(struct store *store, const struct key *by,
                              const struct outcome *outcomes, size_t count, struct error *err);

/* All but the subject, from an entry that is not erased. */
MUST_USE bool outcome_unseal(const struct secret *secret, const struct entry *entry,
                             struct outcome *outcome, struct arena *arena, struct error *err);

/* The score's last outcome entry below the number *entry, or 0. */
MUST_USE bool outcomes_previous(struct database *database, int64_t score, int64_t *entry,
                                struct error *err);
