/* A backup is one SQLite file: the database at one moment, without the secret. */
#pragma once

#include "server/store/entries.h"

#define ACTION_RESTORE "restore"

/* Copies the folder's database, beside a running daemon or without one. `path` must be new, and
 * appears only once the copy is whole, verified and on disk. */
MUST_USE bool backup_make(const char *folder, const char *path, struct head *head,
                          struct error *err);

struct restore {
    const char *backup, *folder;
    const char *secret_path; /* NULL for the folder's own */
    const char *erasures;    /* for erasures_visit, or NULL */

    struct head head; /* the backup's */
    int64_t erased;
};

/* The folder must hold no database, and gets one only once the erasures have been applied. */
MUST_USE bool backup_restore(struct restore *restore, struct error *err);

/* Finds the erasures in a data folder, or in a file of exported entries or of the replies to
 * erasures. The ids of each end with NULL. */
typedef bool erasure_visitor(void *context, const char *const *ids, struct error *err);
MUST_USE bool erasures_visit(const char *path, erasure_visitor *visit, void *context,
                             struct error *err);
