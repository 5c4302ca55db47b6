/* Scores every stored result of one version on another, in flat memory.
 *
 * A page of entries is copied out and only then scored, on every processor, so that the read
 * transactions are short and leave gaps in which the write-ahead log can be reset. */
#pragma once

#include "core/model/impact.h"
#include "server/api/request.h"

/* Valid during the visit. An erased one has no subject, user or verdicts. */
struct rescored {
    char id[ENTRY_ID_BYTES];
    int64_t time_ms;
    const char *client, *subject, *user;
    struct shift shift;
};

struct rescoring {
    struct version *from, *to;
    /* If set, called on each result that would change or cannot be replayed, oldest first. */
    bool (*visit)(void *context, const struct rescored *result, struct error *err);
    void *context;

    /* Set by the run. */
    struct impact *impact;
    int64_t last_entry;
};

/* A request that was refused as invalid gave no result, so it is passed over. For LANE_SLOW; it
 * stops if the client goes away. */
MUST_USE bool rescoring_run(struct request *request, struct rescoring *rescoring,
                            struct error *err);
