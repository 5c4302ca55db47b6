#include "server/store/erasure.h"

#include "server/store/changes.h"
#include "server/store/outcomes.h"
#include "server/store/retries.h"
#include "server/store/subjects.h"

#include <stdlib.h>

/* Scores wait while a step is written, so it is kept to a few milliseconds. */
enum { STEP_ENTRIES = 512 };

struct target {
    int64_t number; /* first, so that targets sort as numbers do */
    const char *id; /* if not NULL, the entry must have it */
};

struct step {
    struct erasure *erasure;
    struct target targets[STEP_ENTRIES];
    size_t target_count;
    int64_t expire_through; /* or 0, for an erasure that lists its entries */

    struct buffer erased; /* their numbers */
    size_t erased_count;
    int64_t scores;
    struct entry entry;
    struct buffer detail;
    struct writer writer;
};

/* The row only shrinks, so SQLite rewrites it where it lies and moves no other. */
static bool blank(struct step *step, struct database *database, struct entry *entry,
                  struct error *err)
{
    char id[ENTRY_ID_BYTES];
    entry_id(entry, id);
    entry_digest(entry);
    if (entry->erased || !entry->has_digest)
        return true;
    buffer_append(&step->erased, &entry->number, sizeof entry->number);
    step->erased_count++;
    step->scores += entry->version != NULL;
    if (!step->expire_through)
        write_text(&step->writer, NULL, id);
    return (!entry->retry.data || retries_forget(database, entry, err)) &&
           database_run(
               database,
               "UPDATE audit SET subject = NULL, retry = NULL, part = NULL, digest = ?"
               " WHERE number = ?",
               SQL_VALUES(sql_blob(entry->digest, ENTRY_HASH_BYTES), sql_integer(entry->number)),
               err);
}

/* An erased score takes its outcomes with it. When it expires, they wait for their own time. */
static bool blank_target(struct step *step, struct database *database, const struct target *target,
                         struct arena *arena, struct error *err)
{
    struct versions *versions = step->erasure->store->versions;
    struct entry entry;
    char id[ENTRY_ID_BYTES];
    if (!entries_read(database, versions, target->number, &entry, arena, err))
        return err->code == ERR_NOT_FOUND;
    entry_id(&entry, id);
    if (target->id && strcmp(id, target->id) != 0)
        return true;
    for (int64_t outcome = INT64_MAX; blank(step, database, &entry, err);) {
        if (step->expire_through)
            return true;
        if (!outcomes_previous(database, target->number, &outcome, err))
            return false;
        if (!outcome)
            return true;
        if (!entries_read(database, versions, outcome, &entry, arena, err))
            return false;
    }
    return false;
}

static int lowest_first(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static bool blank_targets(struct step *step, struct database *database, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    bool blanked = true;
    for (size_t i = 0; blanked && i < step->target_count; i++) {
        blanked = blank_target(step, database, &step->targets[i], &arena, err);
        arena_reset(&arena);
    }
    arena_close(&arena);
    if (!blanked || !buffer_check(&step->erased, err))
        return false;
    int64_t *numbers = (void *)step->erased.data;
    if (numbers)
        qsort(numbers, step->erased_count, sizeof *numbers, lowest_first);
    return subjects_forget(database, numbers, step->erased_count, err);
}

static bool write_step(struct commit *commit, struct database *database, struct error *err)
{
    struct step *step = commit->context;
    step->writer = (struct writer){&step->detail};
    write_object(&step->writer, NULL);
    if (step->expire_through)
        write_integer(&step->writer, "through", step->expire_through);
    else
        write_array(&step->writer, "ids");
    if (!blank_targets(step, database, err))
        return false;
    if (!step->expire_through)
        write_array_end(&step->writer);
    write_object_end(&step->writer);
    step->entry.detail = buffer_string(&step->detail);
    commit->entry_count = step->erased_count > 0;
    return buffer_check(&step->detail, err) &&
           (!step->expire_through ||
            database_run(database, "INSERT OR REPLACE INTO state VALUES ('expired_through', ?)",
                         SQL_VALUES(sql_integer(step->expire_through)), err));
}

/* Leaves the step empty, for more targets. */
static bool take_step(struct step *step, struct error *err)
{
    if (step->target_count == 0)
        return true;
    struct erasure *erasure = step->erasure;
    struct store *store = erasure->store;
    qsort(step->targets, step->target_count, sizeof *step->targets, lowest_first);
    step->entry =
        entry_by(erasure->by, step->expire_through ? ACTION_EXPIRE : ACTION_ERASE, "done");
    pthread_mutex_lock(&store->erasing);
    const bool taken = journal_commit(
        store->journal, &(struct commit){&step->entry, .change = write_step, .context = step}, err);
    const bool logged = taken && step->erased_count;
    if (logged) {
        store->last_erasure = step->entry.number;
        store->unpurged = true;
        erasure->erased += (int64_t)step->erased_count;
        erasure->scores += step->scores;
    }
    pthread_mutex_unlock(&store->erasing);
    if (logged && erasure->receipts) {
        write_object(erasure->receipts, NULL);
        entry_write(erasure->receipts, &step->entry);
        write_object_end(erasure->receipts);
    }
    buffer_close(&step->detail);
    buffer_close(&step->erased);
    *step = (struct step){erasure};
    return taken;
}

static bool add_target(struct step *step, struct target target, struct error *err)
{
    step->targets[step->target_count++] = target;
    return step->target_count < STEP_ENTRIES || take_step(step, err);
}

bool erasure_of_subject(struct erasure *erasure, const char *client, const char *subject,
                        struct error *err)
{
    const struct store *store = erasure->store;
    unsigned char hashes[2][LOOKUP_BYTES];
    entry_subject_hash(&store->secret, client, subject, hashes[0]);
    entry_subject_hash(&store->secret, ANY_CLIENT, subject, hashes[1]);
    struct step step = {erasure};
    struct buffer found = {0};
    bool going = true;
    for (int64_t below = journal_figures(store->journal)->entries + 1; going && below;) {
        going = subjects_find(erasure->reader, (struct bytes){(void *)hashes, sizeof hashes},
                              &below, &found, err);
        const int64_t *numbers = (const void *)found.data;
        for (size_t i = 0; going && i < found.size / sizeof *numbers; i++)
            going = add_target(&step, (struct target){numbers[i]}, err);
    }
    buffer_close(&found);
    return going && take_step(&step, err);
}

bool erasure_of_ids(struct erasure *erasure, const char *const *ids, struct error *err)
{
    struct step step = {erasure};
    for (; *ids; ids++)
        if (!add_target(&step, (struct target){entry_id_number(*ids), *ids}, err))
            return false;
    return take_step(&step, err);
}

/* It stops at the first entry that is young enough, so one number says what has expired. */
bool erasure_of_expired(struct erasure *erasure, int64_t before_ms, bool *more, struct error *err)
{
    struct step step = {erasure};
    struct rows rows = database_select(
        erasure->reader,
        "SELECT number, time FROM audit WHERE number >"
        " ifnull((SELECT value FROM state WHERE name = 'expired_through'), 0) ORDER BY number",
        NULL);
    while (step.target_count < STEP_ENTRIES && rows_next(&rows) &&
           rows_integer(&rows, 1) < before_ms) {
        step.expire_through = rows_integer(&rows, 0);
        step.targets[step.target_count++] = (struct target){step.expire_through};
    }
    *more = step.target_count == STEP_ENTRIES;
    return rows_finish(&rows, err) && take_step(&step, err);
}

struct purge {
    struct store *store;
    bool succeeded;
    struct error *err;
};

static bool purge_retries(struct commit *commit, struct database *database, struct error *err)
{
    (void)commit;
    return retries_purge(database, err);
}

/* Runs on the writing thread, between transactions. */
static void purge_log(struct commit *commit)
{
    struct purge *purge = commit->context;
    bool emptied = false;
    purge->succeeded = database_empty_log(purge->store->writer, &emptied, purge->err);
    purge->store->unpurged = !emptied;
}

bool erasure_purge(struct store *store, struct error *err)
{
    struct purge purge = {store, .err = err};
    struct commit commit = {.change = purge_retries, .publish = purge_log, .context = &purge};
    pthread_mutex_lock(&store->erasing);
    const bool purged =
        !store->unpurged || (journal_commit(store->journal, &commit, err) && purge.succeeded);
    pthread_mutex_unlock(&store->erasing);
    return purged;
}

json_t *erasure_listed_ids(const char *detail, struct error *err)
{
    json_t *document = entry_parse_detail(detail, err);
    json_t *ids = json_object_get(document, "ids");
    bool listed = json_is_array(ids);
    for (size_t i = 0; listed && i < json_array_size(ids); i++)
        listed = json_is_string(json_array_get(ids, i));
    if (!listed && document)
        fail(err, ERR_INVALID, "", "an erasure does not list its entries");
    ids = listed ? json_incref(ids) : NULL;
    json_decref(document);
    return ids;
}
