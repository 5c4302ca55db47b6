/* A few threads that take jobs off the event loop, in order. */
#pragma once

#include "server/store/database.h"

struct worker;

struct job {
    void (*run)(struct job *job, struct worker *worker);
    struct job *next;
};

/* `background` threads yield the processor to the event loop. */
MUST_USE struct workers *workers_open(const char *data_folder, size_t threads, size_t max_queued,
                                      bool background, struct error *err);
/* Finishes the jobs that are queued. */
void workers_close(struct workers *workers);

/* ERR_OVERLOADED if too many are waiting. */
MUST_USE bool workers_submit(struct workers *workers, struct job *job, struct error *err);

/* The thread's own read-only connection, opened at its first use. */
MUST_USE struct database *worker_database(struct worker *worker, struct error *err);
