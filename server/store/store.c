#include "server/store/store.h"

#include "server/program/files.h"
#include "server/store/artefacts.h"
#include "server/store/retries.h"
#include "server/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool lock_folder(struct store *store, struct error *err)
{
    const bool created = mkdir(store->folder, 0700) == 0;
    if (!created && errno != EEXIST)
        return fail_errno(err, "create", store->folder);
    if (created && !file_sync_folder_of(store->folder, err))
        return false;
    store->lock = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock < 0)
        return fail_errno(err, "open", store->folder);
    if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return fail_errno(err, "lock", store->folder);
    return fail(err, ERR_CONFLICT, "", "another daemon is already using %s", store->folder);
}

/* A new secret is made only with a new database: another would lose every patient part. */
static bool load_secret(struct store *store, const char *path, bool database_exists,
                        struct error *err)
{
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        if (database_exists)
            return fail(err, ERR_STORAGE, "",
                        "the secret %s is missing; restore it, or name it with --secret-file",
                        path);
        if (!secret_create(path, err))
            return false;
    }
    return secret_read(&store->secret, path, err);
}

/* Through a connection that cannot write, so that a refusal leaves every byte as it was. */
static bool check_existing(struct store *store, const char *secret_path, struct error *err)
{
    struct database *reader = schema_open_reader(store->folder, err);
    int64_t version = 0, differs = 0;
    const bool checked =
        reader && schema_version(reader, &version, err) &&
        (version == 0 ||
         database_integer(reader, "SELECT value != ? FROM state WHERE name = 'secret'",
                          SQL_VALUES(sql_blob(store->secret.fingerprint, SECRET_KEY_BYTES)),
                          &differs, err));
    database_close(reader);
    return checked && (!differs || fail(err, ERR_STORAGE, "",
                                        "%s is not the secret of this database", secret_path));
}

static bool open_database(struct store *store, const char *secret_path, struct error *err)
{
    char path[PATH_MAX], own_secret[PATH_MAX];
    snprintf(path, sizeof path, "%s/" DATABASE_FILE, store->folder);
    snprintf(own_secret, sizeof own_secret, "%s/secret.key", store->folder);
    if (!secret_path)
        secret_path = own_secret;
    const bool exists = access(path, F_OK) == 0;
    return load_secret(store, secret_path, exists, err) &&
           (!exists || check_existing(store, secret_path, err)) &&
           (store->writer = database_open(path, DATABASE_WRITE, err)) &&
           schema_migrate(store->writer, err) &&
           database_run(store->writer, "INSERT OR IGNORE INTO state VALUES ('secret', ?)",
                        SQL_VALUES(sql_blob(store->secret.fingerprint, SECRET_KEY_BYTES)), err);
}

/* The last run may have ended between an erasure and its purge, or during an upload. A failure
 * here, such as a full disk, need not stop the start: it is tried again later. */
static void finish_purge(struct store *store)
{
    struct error ignored;
    bool emptied = false;
    store->unpurged =
        !(database_run(store->writer, "BEGIN IMMEDIATE", NULL, &ignored) &&
          retries_purge(store->writer, &ignored) && artefacts_sweep(store->writer, &ignored) &&
          database_run(store->writer, "COMMIT", NULL, &ignored) &&
          database_empty_log(store->writer, &emptied, &ignored) && emptied);
    database_roll_back(store->writer);
}

static bool open_journal(struct store *store, struct error *err)
{
    finish_purge(store);
    return (store->journal = journal_open(store->writer, err));
}

struct store *store_open(const char *folder, const char *secret_path, struct error *err)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store) {
        fail_memory(err);
        return NULL;
    }
    store->folder = folder;
    store->lock = -1;
    pthread_mutex_init(&store->erasing, NULL);
    umask(0077);
    if (lock_folder(store, err) && open_database(store, secret_path, err) &&
        (store->keys = keys_open(store->writer, err)) &&
        (store->versions = versions_open(store->writer, err)) && open_journal(store, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    journal_close(store->journal);
    versions_close(store->versions);
    keys_close(store->keys);
    database_close(store->writer);
    if (store->lock >= 0)
        close(store->lock);
    pthread_mutex_destroy(&store->erasing);
    sodium_memzero(&store->secret, sizeof store->secret);
    free(store);
}
