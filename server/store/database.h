/* The door to SQLite. A connection belongs to one thread at a time.
 *
 * SQL is always a string literal, which is prepared once and found again by its address; values go
 * in as parameters. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

struct bytes {
    const unsigned char *data; /* NULL for SQL's NULL */
    size_t size;
};

struct value {
    enum { VALUE_NULL, VALUE_INTEGER, VALUE_TEXT, VALUE_BLOB } type;
    int64_t integer;
    struct bytes bytes;
};

/* Text and bytes are borrowed until the statement finishes. */
struct value sql_integer(int64_t integer);
struct value sql_id(int64_t id); /* 0 is NULL */
struct value sql_text(const char *text);
struct value sql_blob(const void *data, size_t size);
#define SQL_VALUES(...) ((const struct value[]){__VA_ARGS__})

enum database_mode { DATABASE_READ, DATABASE_WRITE };

/* Only one connection to a file may write, and it does every checkpoint: SQLite before 3.51.3 can
 * lose commits when one connection checkpoints while another writes. */
MUST_USE struct database *database_open(const char *path, enum database_mode mode,
                                        struct error *err);
void database_close(struct database *database);

/* Any number of statements, without parameters. The text need not be a literal. */
MUST_USE bool database_script(struct database *database, const char *sql, struct error *err);

MUST_USE bool database_run(struct database *database, const char *sql, const struct value *values,
                           struct error *err);

/* The first column of the first row, or 0 if there is none. */
MUST_USE bool database_integer(struct database *database, const char *sql,
                               const struct value *values, int64_t *integer, struct error *err);

/* Failure is sticky: step with rows_next, then always call rows_finish, which reports it. Columns
 * are valid until the next step. */
struct rows {
    struct database *database;
    struct sqlite3_stmt *statement;
    int status;
};

struct rows database_select(struct database *database, const char *sql, const struct value *values);
bool rows_next(struct rows *rows);
int64_t rows_integer(const struct rows *rows, int column);
const char *rows_text(const struct rows *rows, int column);
struct bytes rows_blob(const struct rows *rows, int column);
MUST_USE bool rows_finish(struct rows *rows, struct error *err);

/* Ends the open transaction, if a failure has not already. */
void database_roll_back(struct database *database);

/* Pages in the write-ahead log after the last commit. */
int64_t database_wal_pages(const struct database *database);
/* Those of them that came after the last checkpoint. */
int64_t database_new_wal_pages(const struct database *database);
/* Copies the log into the file as far as readers allow. Once it is long, it waits a moment for
 * them. */
MUST_USE bool database_checkpoint(struct database *database, struct error *err);

/* Copies all of it and cuts it to nothing, unless a reader holds on for more than a moment. */
MUST_USE bool database_empty_log(struct database *database, bool *emptied, struct error *err);

/* Copies one moment of the database into a new file that stands alone, and syncs that. */
MUST_USE bool database_copy(struct database *database, const char *path, struct error *err);

/* Whether a sync has ever failed. What is on disk is then unknown, and a later sync that succeeds
 * proves nothing, so nothing more may be written until the file is opened again. */
bool database_sync_failed(const struct database *database);
