#include "server/store/retries.h"

#include "server/program/clock.h"

#include <stdlib.h>

enum {
    GENERATION_BITS = 18,
    STEP_KEYS = 16384,
    STEP_ENTRIES = 50000, /* bounds the tail that a start must read */
    TAIL_SLOTS = 4 * STEP_KEYS,
};

struct slot {
    int64_t hash, number;
};

struct retries {
    struct database *database;
    int64_t watermark;         /* entries up to here are in the index */
    struct buffer generations; /* int64_t, rising: those that the index has */
    size_t tail_count;
    struct slot tail[TAIL_SLOTS];
};

static int64_t short_hash(const unsigned char *retry)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < 6; i++)
        hash = hash << 8 | retry[i];
    return (int64_t)hash;
}

static bool add_to_tail(struct retries *retries, const unsigned char *retry, int64_t number,
                        struct error *err)
{
    if (retries->tail_count == TAIL_SLOTS - 1)
        return fail(err, ERR_STORAGE, "", "the index of idempotency keys cannot be written");
    const int64_t hash = short_hash(retry);
    size_t at = (size_t)hash % TAIL_SLOTS;
    while (retries->tail[at].number)
        at = (at + 1) % TAIL_SLOTS;
    retries->tail[at] = (struct slot){hash, number};
    retries->tail_count++;
    return true;
}

static bool list_generations(struct retries *retries, struct error *err)
{
    struct buffer found = {0};
    bool listed;
    int64_t next = 0; /* one more than the last generation found */
    while ((listed =
                database_integer(retries->database,
                                 "SELECT generation + 1 FROM retries WHERE generation >= ? LIMIT 1",
                                 SQL_VALUES(sql_integer(next)), &next, err)) &&
           next)
        buffer_append(&found, &(int64_t){next - 1}, sizeof next);
    if (!listed || !buffer_check(&found, err)) {
        buffer_close(&found);
        return false;
    }
    buffer_close(&retries->generations);
    retries->generations = found;
    return true;
}

static bool load(struct retries *retries, struct error *err)
{
    if (!database_integer(retries->database,
                          "SELECT value FROM state WHERE name = 'retries_indexed'", NULL,
                          &retries->watermark, err))
        return false;
    struct rows rows = database_select(
        retries->database, "SELECT retry, number FROM audit WHERE number > ? AND length(retry) = ?",
        SQL_VALUES(sql_integer(retries->watermark), sql_integer(RETRY_BYTES)));
    bool loaded = true;
    while (loaded && rows_next(&rows))
        loaded = add_to_tail(retries, rows_blob(&rows, 0).data, rows_integer(&rows, 1), err);
    return rows_finish(&rows, err) && loaded && list_generations(retries, err);
}

struct retries *retries_open(struct database *database, struct error *err)
{
    struct retries *retries = calloc(1, sizeof *retries);
    if (!retries) {
        fail_memory(err);
        return NULL;
    }
    retries->database = database;
    if (load(retries, err))
        return retries;
    retries_close(retries);
    return NULL;
}

void retries_close(struct retries *retries)
{
    if (retries)
        buffer_close(&retries->generations);
    free(retries);
}

/* Both searches end at the entry itself. So a short hash may collide, and a number may be left
 * over from a transaction that failed or an entry that was erased. */
bool retries_find(struct retries *retries, const unsigned char retry[RETRY_BYTES], int64_t now_ms,
                  int64_t *number, struct error *err)
{
    const int64_t hash = short_hash(retry);
    const struct value key = sql_blob(retry, LOOKUP_BYTES), since = sql_integer(now_ms - DAY_MS);
    *number = 0;
    for (size_t at = (size_t)hash % TAIL_SLOTS; !*number && retries->tail[at].number;
         at = (at + 1) % TAIL_SLOTS)
        if (retries->tail[at].hash == hash &&
            !database_integer(retries->database,
                              "SELECT number FROM audit WHERE number = ? AND substr(retry, 1, 16) "
                              "= ? AND time > ?",
                              SQL_VALUES(sql_integer(retries->tail[at].number), key, since), number,
                              err))
            return false;
    const int64_t *generations = (const void *)retries->generations.data;
    for (size_t i = retries->generations.size / sizeof *generations; !*number && i--;)
        if (!database_integer(
                retries->database,
                "SELECT number FROM retries CROSS JOIN audit USING (number) WHERE generation = ?"
                " AND retries.hash = ? AND substr(retry, 1, 16) = ? AND time > ?",
                SQL_VALUES(sql_integer(generations[i]), sql_integer(hash), key, since), number,
                err))
            return false;
    return true;
}

bool retries_note(struct retries *retries, const struct entry *entry, struct error *err)
{
    return add_to_tail(retries, entry->retry.data, entry->number, err);
}

static int compare_slots(const void *left, const void *right)
{
    const struct slot *a = left, *b = right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static bool index_tail(struct retries *retries, struct error *err)
{
    struct slot *sorted = malloc((retries->tail_count + 1) * sizeof *sorted);
    if (!sorted)
        return fail_memory(err);
    size_t count = 0;
    for (size_t at = 0; count < retries->tail_count; at++)
        if (retries->tail[at].number)
            sorted[count++] = retries->tail[at];
    qsort(sorted, count, sizeof *sorted, compare_slots);
    int64_t some_erased;
    bool indexed = database_integer(
        retries->database, "DELETE FROM state WHERE name = 'retries_tail_erased' RETURNING 1", NULL,
        &some_erased, err);
    const char *insert = some_erased ? "INSERT OR IGNORE INTO retries SELECT ?, ?, number"
                                       " FROM audit WHERE number = ? AND retry IS NOT NULL"
                                     : "INSERT OR IGNORE INTO retries VALUES (?, ?, ?)";
    for (size_t i = 0; indexed && i < count; i++)
        indexed =
            database_run(retries->database, insert,
                         SQL_VALUES(sql_integer(sorted[i].number >> GENERATION_BITS),
                                    sql_integer(sorted[i].hash), sql_integer(sorted[i].number)),
                         err);
    free(sorted);
    return indexed;
}

/* Drops the oldest generation once its last entry is a day old. */
static bool drop_expired(struct retries *retries, int64_t now_ms, struct error *err)
{
    if (retries->generations.size == 0)
        return true;
    const int64_t oldest = *(const int64_t *)(const void *)retries->generations.data;
    const int64_t last_number = ((oldest + 1) << GENERATION_BITS) - 1;
    int64_t expired;
    return database_integer(retries->database, "SELECT time <= ? FROM audit WHERE number = ?",
                            SQL_VALUES(sql_integer(now_ms - DAY_MS), sql_integer(last_number)),
                            &expired, err) &&
           (!expired || database_run(retries->database, "DELETE FROM retries WHERE generation = ?",
                                     SQL_VALUES(sql_integer(oldest)), err));
}

bool retries_maintain(struct retries *retries, int64_t head_number, int64_t now_ms,
                      struct error *err)
{
    if (retries->tail_count < STEP_KEYS && head_number - retries->watermark < STEP_ENTRIES)
        return true;
    struct database *database = retries->database;
    const bool stepped =
        database_run(database, "BEGIN IMMEDIATE", NULL, err) && index_tail(retries, err) &&
        drop_expired(retries, now_ms, err) &&
        database_run(database, "INSERT OR REPLACE INTO state VALUES ('retries_indexed', ?)",
                     SQL_VALUES(sql_integer(head_number)), err) &&
        database_run(database, "COMMIT", NULL, err);
    database_roll_back(database);
    if (!stepped || !list_generations(retries, err))
        return false;
    retries->watermark = head_number;
    if (retries->tail_count)
        memset(retries->tail, 0, sizeof retries->tail);
    retries->tail_count = 0;
    return true;
}

bool retries_forget(struct database *database, const struct entry *entry, struct error *err)
{
    if (entry->retry.size != RETRY_BYTES)
        return true;
    int64_t indexed;
    return database_integer(database, "SELECT value >= ? FROM state WHERE name = 'retries_indexed'",
                            SQL_VALUES(sql_integer(entry->number)), &indexed, err) &&
           database_run(database, "INSERT OR IGNORE INTO state VALUES (?, 1)",
                        SQL_VALUES(sql_text(indexed ? "retries_unpurged" : "retries_tail_erased")),
                        err) &&
           database_run(
               database, "DELETE FROM retries WHERE generation = ? AND hash = ? AND number = ?",
               SQL_VALUES(sql_integer(entry->number >> GENERATION_BITS),
                          sql_integer(short_hash(entry->retry.data)), sql_integer(entry->number)),
               err);
}

/* When SQLite moves a row between pages it can leave a copy in the unused part of the old one,
 * which secure_delete never reaches. Emptying the table zeroes every page. */
bool retries_purge(struct database *database, struct error *err)
{
    int64_t unpurged;
    return database_integer(database,
                            "DELETE FROM state WHERE name = 'retries_unpurged' RETURNING 1", NULL,
                            &unpurged, err) &&
           (!unpurged ||
            database_script(database,
                            "INSERT INTO retries_spare SELECT * FROM retries; DELETE FROM retries;"
                            "INSERT INTO retries SELECT * FROM retries_spare;"
                            "DELETE FROM retries_spare",
                            err));
}
