#include "server/store/batches.h"

#include "server/store/changes.h"
#include "server/store/schema.h"

#include <inttypes.h>
#include <stdio.h>

/* A change runs just before its entries are appended. */
#define NEXT_ENTRY "(SELECT coalesce(max(number), 0) + 1 FROM audit)"

static const char *const turn_names[] = {"resumed", "complete", "aborted"};

void batch_row_detail(int64_t first_entry, char detail[BATCH_DETAIL_BYTES])
{
    snprintf(detail, BATCH_DETAIL_BYTES, "{\"batch\":%" PRId64 "}", first_entry);
}

static bool insert_batch(struct commit *commit, struct database *database, struct error *err)
{
    (void)commit;
    return database_run(database, "INSERT INTO batches VALUES (" NEXT_ENTRY ", NULL)", NULL, err);
}

bool batches_start(struct store *store, struct entry *first, const unsigned char *retry,
                   int64_t *original, struct error *err)
{
    struct commit commit = {first, 1, retry, .change = insert_batch};
    const bool committed = journal_commit(store->journal, &commit, err);
    *original = commit.original;
    return committed;
}

static bool move_end(struct commit *commit, struct database *database, struct error *err)
{
    const struct entry *first = commit->context;
    return database_run(
        database,
        "UPDATE batches SET last_entry = iif(?, NULL, " NEXT_ENTRY ") WHERE first_entry = ?",
        SQL_VALUES(sql_integer(commit->entries->status == turn_names[BATCH_RESUMED]),
                   sql_integer(first->number)),
        err);
}

bool batches_record(struct store *store, const struct key *by, const struct entry *first,
                    enum batch_turn turn, int64_t rows, struct error *err)
{
    char detail[2 * BATCH_DETAIL_BYTES];
    batch_row_detail(first->number, detail);
    if (rows >= 0)
        snprintf(strchr(detail, '}'), BATCH_DETAIL_BYTES, ",\"rows\":%" PRId64 "}", rows);
    struct entry entry = entry_by(by, "batch", turn_names[turn]);
    entry.version = first->version;
    entry.detail = detail;
    struct commit commit = {&entry, 1, .change = move_end, .context = (void *)first};
    return journal_commit(store->journal, &commit, err);
}

bool batches_find(struct database *database, int64_t first_entry, struct batch_extent *extent,
                  struct error *err)
{
    struct rows rows = database_select(
        database,
        "SELECT last_entry, status = ? FROM batches LEFT JOIN audit ON number = last_entry"
        " WHERE first_entry = ?",
        SQL_VALUES(sql_text(turn_names[BATCH_COMPLETE]), sql_integer(first_entry)));
    const bool found = rows_next(&rows);
    if (found)
        *extent = (struct batch_extent){rows_integer(&rows, 0), rows_integer(&rows, 1)};
    return rows_finish(&rows, err) &&
           (found || fail(err, ERR_NOT_FOUND, "", "there is no such batch"));
}

bool batches_abort_unfinished(struct store *store, struct error *err)
{
    struct database *reader = schema_open_reader(store->folder, err);
    struct arena arena = {.budget = ARENA_UNLIMITED};
    bool recorded = reader;
    for (int64_t number = 0; recorded;) {
        struct entry first;
        recorded = database_integer(
            reader,
            "SELECT first_entry FROM batches WHERE first_entry > ? AND last_entry IS NULL LIMIT 1",
            SQL_VALUES(sql_integer(number)), &number, err);
        if (!recorded || !number)
            break;
        recorded = entries_read(reader, store->versions, number, &first, &arena, err) &&
                   batches_record(store, NULL, &first, BATCH_ABORTED, -1, err);
    }
    arena_close(&arena);
    database_close(reader);
    return recorded;
}
