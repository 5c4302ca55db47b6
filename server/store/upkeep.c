#include "server/store/upkeep.h"

#include "server/program/clock.h"
#include "server/program/log.h"
#include "server/program/ticker.h"
#include "server/store/erasure.h"
#include "server/store/schema.h"
#include "server/store/subjects.h"

#include <stdlib.h>

enum {
    IDLE_MS = 250,
    BETWEEN_STEPS_MS = 2,
    AFTER_FAILURE_MS = 5 * SECOND_MS,
    /* An attempt that a reader blocks holds up scores for a moment. */
    BETWEEN_PURGES_MS = 2 * SECOND_MS,
    BETWEEN_SWEEPS_MS = DAY_MS / 24,
};

struct upkeep {
    struct store *store;
    int64_t retention_ms;
    struct ticker *ticker;
    struct database *reader; /* only while there is work */
    int64_t indexed;
    int64_t sweep_at_ms, purge_at_ms; /* of elapsed time */
    int64_t sweep_before_ms;          /* or 0 between sweeps */
};

static int64_t elapsed_ms(void)
{
    return clock_elapsed_us() / 1000;
}

static bool open_reader(struct upkeep *upkeep, struct error *err)
{
    return upkeep->reader || (upkeep->reader = schema_open_reader(upkeep->store->folder, err));
}

static bool index_subjects(struct upkeep *upkeep, bool *busy, struct error *err)
{
    struct store *store = upkeep->store;
    if (journal_figures(store->journal)->entries / GENERATION_ENTRIES <= upkeep->indexed)
        return true;
    *busy = true;
    pthread_mutex_lock(&store->erasing);
    const bool indexed = open_reader(upkeep, err) &&
                         subjects_index_next(store->journal, upkeep->reader, &upkeep->indexed, err);
    pthread_mutex_unlock(&store->erasing);
    return indexed;
}

static bool expire(struct upkeep *upkeep, bool *busy, struct error *err)
{
    const int64_t retention_ms = upkeep->retention_ms;
    if (!retention_ms || elapsed_ms() < upkeep->sweep_at_ms)
        return true;
    if (!upkeep->sweep_before_ms)
        upkeep->sweep_before_ms = clock_now_ms() - retention_ms;
    bool more;
    if (!open_reader(upkeep, err) ||
        !erasure_of_expired(&(struct erasure){upkeep->store, upkeep->reader},
                            upkeep->sweep_before_ms, &more, err))
        return false;
    *busy |= more;
    if (!more) {
        upkeep->sweep_before_ms = 0;
        upkeep->sweep_at_ms =
            elapsed_ms() + (retention_ms < BETWEEN_SWEEPS_MS ? retention_ms : BETWEEN_SWEEPS_MS);
    }
    return true;
}

static bool purge(struct upkeep *upkeep, struct error *err)
{
    if (!upkeep->store->unpurged || upkeep->sweep_before_ms || elapsed_ms() < upkeep->purge_at_ms)
        return true;
    upkeep->purge_at_ms = elapsed_ms() + BETWEEN_PURGES_MS;
    return erasure_purge(upkeep->store, err);
}

static int64_t tick(void *context)
{
    struct upkeep *upkeep = context;
    struct error err;
    bool busy = false;
    const bool done =
        index_subjects(upkeep, &busy, &err) && expire(upkeep, &busy, &err) && purge(upkeep, &err);
    if (done && busy)
        return BETWEEN_STEPS_MS;
    database_close(upkeep->reader);
    upkeep->reader = NULL;
    if (!done)
        log_message("warning", "upkeep_failed", err.detail);
    return done ? IDLE_MS : AFTER_FAILURE_MS;
}

struct upkeep *upkeep_open(struct store *store, int64_t retention_ms, struct error *err)
{
    struct upkeep *upkeep = malloc(sizeof *upkeep);
    if (!upkeep) {
        fail_memory(err);
        return NULL;
    }
    *upkeep = (struct upkeep){store, retention_ms};
    if ((upkeep->ticker = ticker_open(tick, upkeep, err)))
        return upkeep;
    free(upkeep);
    return NULL;
}

void upkeep_close(struct upkeep *upkeep)
{
    if (!upkeep)
        return;
    ticker_close(upkeep->ticker);
    database_close(upkeep->reader);
    free(upkeep);
}
