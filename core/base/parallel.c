#include "core/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

enum { MAX_THREADS = 64 };

struct team {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct team *team;
    pthread_t thread;
    size_t number, failed_index;
    struct error err;
};

size_t parallel_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct team *team = worker->team;
    for (size_t index; (index = team->next++) < team->count;) {
        if (!team->task(team->context, index, worker->number, &worker->err)) {
            worker->failed_index = index;
            team->next = team->count;
        }
    }
    return NULL;
}

bool parallel_for(size_t count, size_t threads, parallel_task *task, void *context,
                  struct error *err)
{
    struct team team = {.task = task, .context = context, .count = count};
    struct worker workers[MAX_THREADS];
    workers[0] = (struct worker){.team = &team, .failed_index = SIZE_MAX};
    size_t started = 1;
    for (; started < threads && started < count && started < MAX_THREADS; started++) {
        struct worker *worker = &workers[started];
        *worker = (struct worker){.team = &team, .number = started, .failed_index = SIZE_MAX};
        if (pthread_create(&worker->thread, NULL, work, worker) != 0)
            break;
    }
    work(&workers[0]);
    const struct worker *first = &workers[0];
    for (size_t i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].failed_index < first->failed_index)
            first = &workers[i];
    }
    if (first->failed_index != SIZE_MAX)
        *err = first->err;
    return first->failed_index == SIZE_MAX;
}
