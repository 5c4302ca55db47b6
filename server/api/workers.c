#include "server/api/workers.h"

#include "server/store/schema.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BACKGROUND_NICENESS = 10 };

struct worker {
    struct workers *workers;
    pthread_t thread;
    struct database *database;
};

struct workers {
    const char *data_folder;
    bool background, stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct job *first, **last;
    size_t queued, max_queued, count;
    struct worker threads[];
};

static struct job *take_job(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    while (!workers->first && !workers->stopping)
        pthread_cond_wait(&workers->wake, &workers->lock);
    struct job *job = workers->first;
    if (job) {
        workers->first = job->next;
        if (--workers->queued == 0)
            workers->last = &workers->first;
    }
    pthread_mutex_unlock(&workers->lock);
    return job;
}

static void *work(void *context)
{
    struct worker *worker = context;
    if (worker->workers->background)
        setpriority(PRIO_PROCESS, (id_t)gettid(), BACKGROUND_NICENESS);
    for (struct job *job; (job = take_job(worker->workers));)
        job->run(job, worker);
    database_close(worker->database);
    return NULL;
}

struct workers *workers_open(const char *data_folder, size_t threads, size_t max_queued,
                             bool background, struct error *err)
{
    struct workers *workers = calloc(1, sizeof *workers + threads * sizeof *workers->threads);
    if (!workers) {
        fail_memory(err);
        return NULL;
    }
    workers->data_folder = data_folder;
    workers->background = background;
    workers->max_queued = max_queued;
    workers->last = &workers->first;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->wake, NULL);
    for (; workers->count < threads; workers->count++) {
        struct worker *worker = &workers->threads[workers->count];
        worker->workers = workers;
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
            workers_close(workers);
            fail_memory(err);
            return NULL;
        }
    }
    return workers;
}

void workers_close(struct workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->wake);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->count; i++)
        pthread_join(workers->threads[i].thread, NULL);
    free(workers);
}

bool workers_submit(struct workers *workers, struct job *job, struct error *err)
{
    pthread_mutex_lock(&workers->lock);
    const bool has_room = workers->queued < workers->max_queued;
    if (has_room) {
        job->next = NULL;
        *workers->last = job;
        workers->last = &job->next;
        workers->queued++;
        pthread_cond_signal(&workers->wake);
    }
    pthread_mutex_unlock(&workers->lock);
    return has_room || fail(err, ERR_OVERLOADED, "", "too many requests of this kind are waiting");
}

struct database *worker_database(struct worker *worker, struct error *err)
{
    if (!worker->database)
        worker->database = schema_open_reader(worker->workers->data_folder, err);
    return worker->database;
}
