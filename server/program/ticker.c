#include "server/program/ticker.h"

#include "server/program/clock.h"

#include <pthread.h>
#include <stdlib.h>

struct ticker {
    ticker_job *job;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool stopping;
};

/* False if the ticker is closing. */
static bool wait_for(struct ticker *ticker, int64_t delay_ms)
{
    const int64_t until_us = clock_elapsed_us() + delay_ms * 1000;
    const struct timespec until = {until_us / 1000000, until_us % 1000000 * 1000};
    pthread_mutex_lock(&ticker->lock);
    while (!ticker->stopping &&
           pthread_cond_clockwait(&ticker->wake, &ticker->lock, CLOCK_MONOTONIC, &until) == 0) {
    }
    const bool running = !ticker->stopping;
    pthread_mutex_unlock(&ticker->lock);
    return running;
}

static void *run(void *context)
{
    struct ticker *ticker = context;
    while (wait_for(ticker, ticker->job(ticker->context))) {
    }
    return NULL;
}

struct ticker *ticker_open(ticker_job *job, void *context, struct error *err)
{
    struct ticker *ticker = malloc(sizeof *ticker);
    if (ticker) {
        *ticker = (struct ticker){job, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .wake = PTHREAD_COND_INITIALIZER};
        if (pthread_create(&ticker->thread, NULL, run, ticker) == 0)
            return ticker;
    }
    free(ticker);
    fail_memory(err);
    return NULL;
}

void ticker_close(struct ticker *ticker)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->stopping = true;
    pthread_cond_signal(&ticker->wake);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    free(ticker);
}
