#include "server/store/database.h"

#include "server/program/clock.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_STATEMENTS = 128,
    BUSY_TIMEOUT_MS = 5000,
    READER_WAIT_US = 25000,
    BETWEEN_ATTEMPTS_US = 200,
    PAGES_BETWEEN_WAITS = 2048
};

struct database {
    sqlite3 *handle;
    struct prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MAX_STATEMENTS];
    size_t prepared_count;
    int64_t wal_pages;
    int64_t held_pages; /* its length at the last checkpoint, if readers kept that from ending */
    int64_t waited_at_pages; /* the same, at the last one that waited for them */
    bool sync_failed;
    bool owes_roll_back; /* the last one failed for lack of memory */
    bool lost_value;     /* a column was read as NULL for lack of memory */
};

struct value sql_integer(int64_t integer)
{
    return (struct value){VALUE_INTEGER, integer};
}

struct value sql_id(int64_t id)
{
    return (struct value){id ? VALUE_INTEGER : VALUE_NULL, id};
}

struct value sql_text(const char *text)
{
    return (struct value){
        text ? VALUE_TEXT : VALUE_NULL, 0, {(const void *)text, text ? strlen(text) : 0}};
}

struct value sql_blob(const void *data, size_t size)
{
    return (struct value){data ? VALUE_BLOB : VALUE_NULL, 0, {data, size}};
}

static bool check(struct database *database, int status, struct error *err)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    database->sync_failed |= status == SQLITE_IOERR_FSYNC || status == SQLITE_IOERR_DIR_FSYNC;
    if (status == SQLITE_NOMEM || status == SQLITE_IOERR_NOMEM)
        return fail_memory(err);
    const bool current = sqlite3_extended_errcode(database->handle) == status;
    return fail(err, ERR_STORAGE, "", "the database failed: %s",
                current ? sqlite3_errmsg(database->handle) : sqlite3_errstr(status));
}

static int note_wal_pages(void *database, sqlite3 *handle, const char *schema, int pages)
{
    (void)handle, (void)schema;
    ((struct database *)database)->wal_pages = pages;
    return SQLITE_OK;
}

/* Counting its memory makes every allocation of every connection take one lock. */
static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static bool configure(struct database *database, enum database_mode mode, struct error *err)
{
    sqlite3 *handle = database->handle;
    sqlite3_busy_timeout(handle, BUSY_TIMEOUT_MS);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    if (mode == DATABASE_READ)
        return database_script(database, "PRAGMA cache_size = -256", err);
    /* The hook takes the place of automatic checkpoints, which would run before the replies. */
    sqlite3_wal_hook(handle, note_wal_pages, database);
    return database_script(database,
                           "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                           "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                           "PRAGMA journal_size_limit = 16777216",
                           err);
}

struct database *database_open(const char *path, enum database_mode mode, struct error *err)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_library);
    struct database *database = calloc(1, sizeof *database);
    if (!database) {
        fail_memory(err);
        return NULL;
    }
    const int access =
        mode == DATABASE_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    const int status = sqlite3_open_v2(path, &database->handle,
                                       access | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE, NULL);
    if (check(database, status, err) && configure(database, mode, err))
        return database;
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    for (size_t i = 0; i < database->prepared_count; i++)
        sqlite3_finalize(database->prepared[i].statement);
    if (database->sync_failed)
        sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(database->handle);
    free(database);
}

/* Nothing may run inside a transaction that was given up. */
static int settle(struct database *database)
{
    if (database->owes_roll_back)
        database_roll_back(database);
    return database->owes_roll_back ? SQLITE_NOMEM : SQLITE_OK;
}

bool database_script(struct database *database, const char *sql, struct error *err)
{
    return check(database, settle(database), err) &&
           check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL), err);
}

static int prepare(struct database *database, const char *sql, sqlite3_stmt **statement)
{
    for (size_t i = 0; i < database->prepared_count; i++) {
        if (database->prepared[i].sql == sql) {
            *statement = database->prepared[i].statement;
            return SQLITE_OK;
        }
    }
    if (database->prepared_count == MAX_STATEMENTS)
        return SQLITE_INTERNAL;
    const int status =
        sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL);
    if (status == SQLITE_OK)
        database->prepared[database->prepared_count++] = (struct prepared){sql, *statement};
    return status;
}

static int bind(sqlite3_stmt *statement, int position, const struct value *value)
{
    const void *data = value->bytes.data;
    switch (value->type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, position, value->integer);
    case VALUE_TEXT:
        return sqlite3_bind_text64(statement, position, data, value->bytes.size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(statement, position, data, value->bytes.size, SQLITE_STATIC);
    case VALUE_NULL:
        break;
    }
    return sqlite3_bind_null(statement, position);
}

struct rows database_select(struct database *database, const char *sql, const struct value *values)
{
    struct rows rows = {database, .status = settle(database)};
    if (rows.status == SQLITE_OK)
        rows.status = prepare(database, sql, &rows.statement);
    const int count = values ? sqlite3_bind_parameter_count(rows.statement) : 0;
    for (int i = 0; rows.status == SQLITE_OK && i < count; i++)
        rows.status = bind(rows.statement, i + 1, &values[i]);
    return rows;
}

bool rows_next(struct rows *rows)
{
    if (rows->status == SQLITE_OK || rows->status == SQLITE_ROW)
        rows->status = sqlite3_step(rows->statement);
    return rows->status == SQLITE_ROW;
}

int64_t rows_integer(const struct rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

static const void *note_if_lost(const struct rows *rows, const void *value)
{
    rows->database->lost_value |= !value && sqlite3_errcode(rows->database->handle) == SQLITE_NOMEM;
    return value;
}

const char *rows_text(const struct rows *rows, int column)
{
    return note_if_lost(rows, sqlite3_column_text(rows->statement, column));
}

struct bytes rows_blob(const struct rows *rows, int column)
{
    if (sqlite3_column_type(rows->statement, column) == SQLITE_NULL)
        return (struct bytes){0};
    const void *data = note_if_lost(rows, sqlite3_column_blob(rows->statement, column));
    const size_t size = (size_t)sqlite3_column_bytes(rows->statement, column);
    return (struct bytes){data ? data : (const void *)"", data ? size : 0};
}

bool rows_finish(struct rows *rows, struct error *err)
{
    struct database *database = rows->database;
    const bool fine = check(database, database->lost_value ? SQLITE_NOMEM : rows->status, err);
    database->lost_value = false;
    sqlite3_reset(rows->statement);
    return fine;
}

bool database_integer(struct database *database, const char *sql, const struct value *values,
                      int64_t *integer, struct error *err)
{
    struct rows rows = database_select(database, sql, values);
    *integer = rows_next(&rows) ? rows_integer(&rows, 0) : 0;
    return rows_finish(&rows, err);
}

bool database_run(struct database *database, const char *sql, const struct value *values,
                  struct error *err)
{
    int64_t ignored;
    return database_integer(database, sql, values, &ignored, err);
}

void database_roll_back(struct database *database)
{
    if (!sqlite3_get_autocommit(database->handle))
        sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    database->owes_roll_back = !sqlite3_get_autocommit(database->handle);
}

int64_t database_wal_pages(const struct database *database)
{
    return database->wal_pages;
}

int64_t database_new_wal_pages(const struct database *database)
{
    return database->wal_pages - database->held_pages;
}

/* Any mode but PASSIVE waits for readers. No commit is made meanwhile, so those that work a page at
 * a time soon let go. */
static int checkpoint(struct database *database, int mode)
{
    int pages = 0, copied = 0;
    if (settle(database) != SQLITE_OK)
        return SQLITE_NOMEM;
    /* SQLite's own wait is for a moment when a reader's lock is free, which one that goes straight
     * on to its next page never gives. A new attempt sees that the reader has moved on. */
    sqlite3_busy_timeout(database->handle, 0);
    const int64_t until_us =
        mode == SQLITE_CHECKPOINT_PASSIVE ? 0 : clock_elapsed_us() + READER_WAIT_US;
    int status;
    while ((status = sqlite3_wal_checkpoint_v2(database->handle, NULL, mode, &pages, &copied)) ==
               SQLITE_BUSY &&
           clock_elapsed_us() < until_us)
        usleep(BETWEEN_ATTEMPTS_US);
    sqlite3_busy_timeout(database->handle, BUSY_TIMEOUT_MS);
    database->wal_pages = database->held_pages = copied < pages ? pages : 0;
    if (mode != SQLITE_CHECKPOINT_PASSIVE || pages < database->waited_at_pages)
        database->waited_at_pages = database->held_pages;
    return status;
}

/* The log starts again only once no reader is in it, which under steady load never happens of
 * itself while an export or a verification runs. */
bool database_checkpoint(struct database *database, struct error *err)
{
    const bool overdue = database->wal_pages - database->waited_at_pages >= PAGES_BETWEEN_WAITS;
    const int status =
        checkpoint(database, overdue ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE);
    return status == SQLITE_BUSY || check(database, status, err);
}

bool database_empty_log(struct database *database, bool *emptied, struct error *err)
{
    const int status = checkpoint(database, SQLITE_CHECKPOINT_TRUNCATE);
    *emptied = status == SQLITE_OK;
    return status == SQLITE_BUSY || check(database, status, err);
}

/* In one step, since a copy in several starts again whenever another connection writes. */
bool database_copy(struct database *database, const char *path, struct error *err)
{
    struct database *copy = calloc(1, sizeof *copy);
    if (!copy)
        return fail_memory(err);
    bool copied =
        check(copy, sqlite3_open_v2(path, &copy->handle, SQLITE_OPEN_READWRITE, NULL), err);
    if (copied) {
        sqlite3_backup *backup =
            sqlite3_backup_init(copy->handle, "main", database->handle, "main");
        const int status = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy->handle);
        const int finished = sqlite3_backup_finish(backup);
        copied = check(copy, status, err) && check(copy, finished, err) &&
                 database_script(copy, "PRAGMA journal_mode = DELETE", err);
    }
    database_close(copy);
    return copied;
}

bool database_sync_failed(const struct database *database)
{
    return database->sync_failed;
}
