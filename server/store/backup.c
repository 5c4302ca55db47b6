#include "server/store/backup.h"

#include "server/program/files.h"
#include "server/program/objects.h"
#include "server/store/changes.h"
#include "server/store/erasure.h"
#include "server/store/schema.h"
#include "server/store/verify.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool join(char path[PATH_MAX], const char *start, const char *end, struct error *err)
{
    return snprintf(path, PATH_MAX, "%s%s", start, end) < PATH_MAX ||
           fail(err, ERR_INVALID, "", "a path is too long");
}

static bool check_absent(const char *path, struct error *err)
{
    return access(path, F_OK) != 0 ||
           fail(err, ERR_CONFLICT, "", "%s is there already, and is never overwritten", path);
}

static bool copy_to_new(struct database *source, const char *path, struct error *err)
{
    const int created = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (created < 0)
        return fail_errno(err, "create", path);
    close(created);
    return database_copy(source, path, err);
}

static bool verify_copy(const char *path, struct head *head, struct error *err)
{
    struct chain chain = {0};
    const bool verified = verify_file(path, &chain, err);
    *head = chain.head;
    chain_close(&chain);
    return verified;
}

/* Unlike rename, link fails if the name has been taken meanwhile. */
static bool publish(const char *draft, const char *path, struct error *err)
{
    return (link(draft, path) == 0 || fail_errno(err, "create", path)) &&
           file_sync_folder_of(path, err);
}

bool backup_make(const char *folder, const char *path, struct head *head, struct error *err)
{
    char suffix[32], draft[PATH_MAX];
    snprintf(suffix, sizeof suffix, ".%d.partial", (int)getpid());
    if (!check_absent(path, err) || !join(draft, path, suffix, err))
        return false;
    struct database *source = schema_open_reader(folder, err);
    const bool made = source && copy_to_new(source, draft, err) && verify_copy(draft, head, err) &&
                      publish(draft, path, err);
    database_close(source);
    unlink(draft);
    return made;
}

struct finding {
    erasure_visitor *visit;
    void *context;
};

static bool visit_detail(const struct finding *finding, const char *detail, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    json_t *list = erasure_listed_ids(detail, err);
    const char **ids = list ? place_texts(&(struct place){list}, &arena, err) : NULL;
    const bool visited = ids && finding->visit(finding->context, ids, err);
    json_decref(list);
    arena_close(&arena);
    return visited;
}

static bool visit_object(void *finding, const struct place *object, struct error *err)
{
    const struct place entries = place_member(object, "entries");
    if (json_is_array(entries.json)) {
        for (struct place entry = {0}; place_next(&entries, &entry);)
            if (!visit_object(finding, &entry, err))
                return false;
        return true;
    }
    const struct entry entry = {
        .action = json_string_value(json_object_get(object->json, "action")),
        .status = json_string_value(json_object_get(object->json, "status")),
        .detail = json_string_value(json_object_get(object->json, "detail")),
    };
    if (!entry.action || !entry.status)
        return place_fail(object, err, "is neither an audit entry nor the reply to an erasure");
    return !entry_is_done(&entry, ACTION_ERASE) || visit_detail(finding, entry.detail, err);
}

static bool visit_folder(const struct finding *finding, const char *folder, struct error *err)
{
    struct database *database = schema_open_reader(folder, err);
    if (!database)
        return false;
    struct rows rows = database_select(
        database, "SELECT detail FROM audit WHERE action = '" ACTION_ERASE "' AND status = 'done'",
        NULL);
    bool visited = true;
    while (visited && rows_next(&rows))
        visited = visit_detail(finding, rows_text(&rows, 0), err);
    visited = rows_finish(&rows, err) && visited;
    database_close(database);
    return visited;
}

bool erasures_visit(const char *path, erasure_visitor *visit, void *context, struct error *err)
{
    struct finding finding = {visit, context};
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode)
               ? visit_folder(&finding, path, err)
               : objects_visit(path, visit_object, &finding, err);
}

static bool erase_again(void *erasure, const char *const *ids, struct error *err)
{
    return erasure_of_ids(erasure, ids, err);
}

/* Opening the store comes first, since it brings a backup from an older release up to date. */
static bool prepare(struct restore *restore, const char *folder, const char *path,
                    const char *secret_path, struct error *err)
{
    struct erasure erasure = {store_open(folder, secret_path, err)};
    struct entry entry = entry_by(NULL, ACTION_RESTORE, "done");
    const bool done =
        erasure.store && verify_copy(path, &restore->head, err) &&
        journal_commit(erasure.store->journal, &(struct commit){&entry, 1}, err) &&
        (!restore->erasures || erasures_visit(restore->erasures, erase_again, &erasure, err)) &&
        erasure_purge(erasure.store, err);
    restore->erased = erasure.erased;
    store_close(erasure.store);
    return done;
}

/* In a folder of its own, where no daemon would look. */
static bool restore_aside(struct restore *restore, struct database *backup, const char *aside,
                          const char *path, struct error *err)
{
    char draft[PATH_MAX], draft_log[PATH_MAX], draft_index[PATH_MAX], own_secret[PATH_MAX];
    if (!join(draft, aside, "/" DATABASE_FILE, err) || !join(draft_log, draft, "-wal", err) ||
        !join(draft_index, draft, "-shm", err) ||
        !join(own_secret, restore->folder, "/secret.key", err))
        return false;
    const bool restored =
        copy_to_new(backup, draft, err) &&
        prepare(restore, aside, draft, restore->secret_path ? restore->secret_path : own_secret,
                err) &&
        /* SQLite removes the log on closing, unless it could not copy it into the file. */
        (access(draft_log, F_OK) != 0 ||
         fail(err, ERR_STORAGE, "", "the restored database could not be written out")) &&
        publish(draft, path, err);
    unlink(draft);
    unlink(draft_log);
    unlink(draft_index);
    return restored;
}

/* Any other SQLite file, or an empty one, would be made into a new data set. */
static struct database *open_backup(const char *path, struct error *err)
{
    struct database *backup = schema_open_file(path, err);
    int64_t version = 0;
    if (backup && schema_version(backup, &version, err) &&
        (version || fail(err, ERR_INVALID, "", "%s is not an oncorisk backup", path)))
        return backup;
    database_close(backup);
    return NULL;
}

bool backup_restore(struct restore *restore, struct error *err)
{
    char path[PATH_MAX], old_log[PATH_MAX], aside[PATH_MAX];
    if (!join(path, restore->folder, "/" DATABASE_FILE, err) || !join(old_log, path, "-wal", err) ||
        !join(aside, restore->folder, "/restoring.XXXXXX", err) || !check_absent(path, err) ||
        !check_absent(old_log, err))
        return false;
    struct database *backup = open_backup(restore->backup, err);
    if (!backup)
        return false;
    const bool folder_is_new = mkdir(restore->folder, 0700) == 0;
    const bool restored = (folder_is_new || errno == EEXIST) && mkdtemp(aside)
                              ? restore_aside(restore, backup, aside, path, err)
                              : fail_errno(err, "write to", restore->folder);
    database_close(backup);
    rmdir(aside);
    if (!restored && folder_is_new)
        rmdir(restore->folder);
    return restored;
}
