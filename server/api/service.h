/* The running daemon: what every request can reach. */
#pragma once

#include "server/api/rates.h"
#include "server/api/settings.h"
#include "server/api/workers.h"
#include "server/http/server.h"
#include "server/store/store.h"

struct service {
    const struct settings *settings;
    struct store *store;
    struct upkeep *upkeep;
    struct ticker *head_poster;
    struct server *server;
    struct workers *quick_workers, *slow_workers;
    struct metrics *metrics;
    json_t *vocabulary;
    struct batch_claim *claims; /* the batches that are running under an idempotency key */
    pthread_mutex_t claiming;

    /* The event loop's own. */
    struct rates rates;
    struct issuers *issuers;                  /* or NULL */
    int64_t strangers, strangers_recorded_us; /* refusals for want of a key, since the last entry */
    int64_t failure_logged_us;
};

/* Opens the store, listens, and serves until SIGTERM or SIGINT. */
MUST_USE bool service_run(const struct settings *settings, struct error *err);
