#include "server/store/journal.h"

#include "server/program/clock.h"
#include "server/program/log.h"
#include "server/store/retries.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    MAX_QUEUED = 4096,
    /* Checkpoints set the slowest replies: about 3 ms at 100 pages, 7 ms at 1,000. */
    CHECKPOINT_PAGES = 200,
    BULK_CHECKPOINT_PAGES = 2000,
    SLICE_ENTRIES = 128, /* take about as long to append as a sync does */
    RECENT_US = 50000,
    /* Once a single score has met a batch, more are expected for this long. */
    GIVE_WAY_US = 5000000,
};

struct journal {
    struct database *database;
    struct retries *retries;
    struct head head;
    struct journal_figures figures;
    atomic_int_least64_t rows_us;        /* when a batch last began or ended a commit */
    atomic_int_least64_t slice_until_us; /* set by the event loop's commits */
    bool in_bulk;                        /* the last commit was a batch's, unsliced */

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct commit *first, **last;
    bool stopping;
};

static void note_health(struct journal *journal, const struct error *failure)
{
    journal->figures.failures += failure != NULL;
    if (atomic_exchange(&journal->figures.failing, failure != NULL) == (failure != NULL))
        return;
    if (failure)
        log_message("error", "store_failing", failure->detail);
    else
        log_message("info", "store_recovered", NULL);
}

static bool begin(struct journal *journal, struct error *err)
{
    if (database_sync_failed(journal->database))
        return fail(err, ERR_STORAGE, "",
                    "the disk failed to sync, so nothing is written until a restart");
    return database_run(journal->database, "BEGIN IMMEDIATE", NULL, err);
}

/* A request may have begun before the withdrawal. If its result could follow that in the log, a
 * recall could miss the patient. */
static bool versions_are_usable(const struct commit *commit, struct error *err)
{
    for (const struct entry *entry = commit->entries; entry < commit->entries + commit->entry_count;
         entry++) {
        const struct version *version = (const struct version *)entry->version;
        enum status status;
        if (version && version->withdrawn && entry_result_status(entry, &status))
            return version_check_usable(version, err);
    }
    return true;
}

static bool apply(struct journal *journal, struct commit *commit, struct head *head, int64_t now_ms,
                  struct error *err)
{
    if (commit->retry &&
        !retries_find(journal->retries, commit->retry, now_ms, &commit->original, err))
        return false;
    commit->refused = !commit->original && !versions_are_usable(commit, &commit->err);
    if (commit->original || commit->refused)
        return true;
    if (commit->change && !commit->change(commit, journal->database, err))
        return false;
    for (struct entry *entry = commit->entries; entry < commit->entries + commit->entry_count;
         entry++)
        if (!entries_append(journal->database, head, entry, now_ms, err) ||
            (entry->retry.data && !retries_note(journal->retries, entry, err)))
            return false;
    return true;
}

static void note_traffic(struct journal *journal, const struct commit *commit, int64_t now_us)
{
    journal->in_bulk = commit->waiter && commit->entry_count > SLICE_ENTRIES;
    const int64_t until_us =
        now_us + (now_us - journal->rows_us < RECENT_US ? GIVE_WAY_US : RECENT_US);
    if (!commit->waiter && until_us > journal->slice_until_us)
        journal->slice_until_us = until_us;
}

/* Writes the commits from `first` up to `end` as one transaction, and answers them. */
static void write_group(struct journal *journal, struct commit *first, const struct commit *end)
{
    struct head head = journal->head;
    struct error err;
    const int64_t now_ms = clock_now_ms(), now_us = clock_elapsed_us();
    bool written = begin(journal, &err);
    for (struct commit *commit = first; written && commit != end; commit = commit->next)
        written = apply(journal, commit, &head, now_ms, &err);
    written = written && database_run(journal->database, "COMMIT", NULL, &err);
    if (written && head.number != journal->head.number) {
        journal->head = head;
        journal->figures.entries = head.number;
        journal->figures.commits++;
        note_health(journal, NULL);
    } else if (!written) {
        database_roll_back(journal->database);
        if (err.code == ERR_STORAGE)
            note_health(journal, &err);
    }
    for (struct commit *commit = first, *next; commit != end; commit = next) {
        next = commit->next;
        note_traffic(journal, commit, now_us);
        commit->succeeded = written && !commit->refused;
        if (!written)
            commit->err = err;
        else if (commit->succeeded && commit->publish && !commit->original)
            commit->publish(commit);
        journal->figures.queued--;
        commit->done(commit);
    }
}

/* After the replies have gone, so that they do not wait for it. */
static void maintain(struct journal *journal)
{
    struct database *database = journal->database;
    struct error err;
    if (database_sync_failed(database))
        return;
    if (!retries_maintain(journal->retries, journal->head.number, clock_now_ms(), &err))
        note_health(journal, &err);
    journal->figures.wal_pages = database_wal_pages(database);
    const int pages = journal->in_bulk ? BULK_CHECKPOINT_PAGES : CHECKPOINT_PAGES;
    if (database_new_wal_pages(database) >= pages && !database_sync_failed(database) &&
        !database_checkpoint(database, &err))
        note_health(journal, &err);
}

/* A daemon that is not ready gets no requests, so it must find out for itself that there is room
 * on the disk again. */
static void probe(struct journal *journal)
{
    struct database *database = journal->database;
    struct error err;
    const bool written =
        !database_sync_failed(database) && database_checkpoint(database, &err) &&
        begin(journal, &err) &&
        database_run(database, "INSERT OR REPLACE INTO state VALUES ('probe', randomblob(16384))",
                     NULL, &err) &&
        database_run(database, "COMMIT", NULL, &err);
    database_roll_back(database);
    if (written)
        note_health(journal, NULL);
}

/* False once the journal is closing and nothing is left. */
static bool take_queue(struct journal *journal, struct commit **queue)
{
    pthread_mutex_lock(&journal->lock);
    if (!journal->first && !journal->stopping && journal->figures.failing) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec++;
        pthread_cond_timedwait(&journal->wake, &journal->lock, &until);
    } else if (!journal->first && !journal->stopping) {
        pthread_cond_wait(&journal->wake, &journal->lock);
    }
    *queue = journal->first;
    journal->first = NULL;
    journal->last = &journal->first;
    const bool running = *queue || !journal->stopping;
    pthread_mutex_unlock(&journal->lock);
    return running;
}

static void *run(void *context)
{
    struct journal *journal = context;
    for (struct commit *queue; take_queue(journal, &queue);) {
        if (!queue && journal->figures.failing)
            probe(journal);
        for (struct commit *end; queue; queue = end) {
            for (end = queue->next; end && !queue->change && !end->change;)
                end = end->next;
            write_group(journal, queue, end);
        }
        maintain(journal);
    }
    return NULL;
}

struct journal *journal_open(struct database *database, struct error *err)
{
    struct journal *journal = calloc(1, sizeof *journal);
    if (!journal) {
        fail_memory(err);
        return NULL;
    }
    journal->database = database;
    journal->last = &journal->first;
    pthread_mutex_init(&journal->lock, NULL);
    pthread_cond_init(&journal->wake, NULL);
    if (entries_head(database, &journal->head, err) &&
        (journal->retries = retries_open(database, err))) {
        journal->figures.entries = journal->head.number;
        if (pthread_create(&journal->thread, NULL, run, journal) == 0)
            return journal;
        fail_memory(err);
    }
    retries_close(journal->retries);
    free(journal);
    return NULL;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    pthread_mutex_lock(&journal->lock);
    journal->stopping = true;
    pthread_cond_signal(&journal->wake);
    pthread_mutex_unlock(&journal->lock);
    pthread_join(journal->thread, NULL);
    retries_close(journal->retries);
    free(journal);
}

bool journal_submit(struct journal *journal, struct commit *commit, struct error *err)
{
    if (journal->figures.queued >= MAX_QUEUED)
        return fail(err, ERR_OVERLOADED, "", "too many requests are waiting for the audit log");
    journal->figures.queued++;
    commit->next = NULL;
    commit->original = 0;
    pthread_mutex_lock(&journal->lock);
    *journal->last = commit;
    journal->last = &commit->next;
    pthread_mutex_unlock(&journal->lock);
    return true;
}

void journal_flush(struct journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    const bool waiting = journal->first;
    pthread_mutex_unlock(&journal->lock);
    if (waiting)
        pthread_cond_signal(&journal->wake);
}

static void end_wait(struct commit *commit)
{
    sem_post(commit->waiter);
}

bool journal_commit(struct journal *journal, struct commit *commit, struct error *err)
{
    sem_t finished;
    sem_init(&finished, 0, 0);
    commit->waiter = &finished;
    commit->done = end_wait;
    const bool submitted = journal_submit(journal, commit, err);
    journal_flush(journal);
    while (submitted && sem_wait(&finished) != 0) {
    }
    commit->waiter = NULL;
    sem_destroy(&finished);
    if (submitted && !commit->succeeded)
        *err = commit->err;
    return submitted && commit->succeeded;
}

bool journal_commit_rows(struct journal *journal, struct entry *entries, size_t count,
                         struct error *err)
{
    for (size_t slice; count; entries += slice, count -= slice) {
        const int64_t now_us = clock_elapsed_us();
        const bool gives_way = now_us < journal->slice_until_us;
        journal->rows_us = now_us;
        slice = gives_way && count > SLICE_ENTRIES ? SLICE_ENTRIES : count;
        if (!journal_commit(journal, &(struct commit){entries, slice}, err))
            return false;
    }
    journal->rows_us = clock_elapsed_us();
    return true;
}

const struct journal_figures *journal_figures(const struct journal *journal)
{
    return &journal->figures;
}
