#include "server/store/versions.h"

#include "core/base/sha256.h"
#include "core/model/scope.h"
#include "server/program/clock.h"
#include "server/store/artefacts.h"

#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

/* Inactive versions kept compiled, for reading past results. */
enum { MAX_IDLE_COMPILED = 4 };

struct versions {
    pthread_mutex_t lock;
    struct buffer all;    /* struct version *, by id */
    struct buffer active; /* the same, the last served of each model that has one */
    int64_t clock;
};

/* The name lies behind the version, in one allocation. */
struct named_version {
    struct version version;
    char model[NAME_MAX_BYTES + 1];
};

static struct version **items(const struct buffer *list, size_t *count)
{
    *count = list->size / sizeof(struct version *);
    return (void *)list->data;
}

static struct version *new_version(struct versions *versions, struct version_name name,
                                   struct error *err)
{
    /* Room is made now, so that publishing after a commit cannot fail. */
    pthread_mutex_lock(&versions->lock);
    const bool has_room =
        buffer_reserve(&versions->all, sizeof(struct version *)) &&
        buffer_reserve(&versions->active, versions->all.size + sizeof(struct version *));
    versions->all.failed = versions->active.failed = false;
    pthread_mutex_unlock(&versions->lock);
    struct named_version *named = has_room ? calloc(1, sizeof *named) : NULL;
    if (!named) {
        fail_memory(err);
        return NULL;
    }
    snprintf(named->model, sizeof named->model, "%s", name.model);
    named->version.name = name;
    named->version.name.model = named->model;
    return &named->version;
}

static bool load_row(struct versions *versions, const struct rows *rows, struct error *err)
{
    struct version_name name = {rows_integer(rows, 0), rows_text(rows, 1), rows_integer(rows, 2)};
    const struct bytes sha256 = rows_blob(rows, 3);
    if (!name.model || sha256.size != sizeof name.sha256 ||
        (size_t)name.id != versions->all.size / sizeof(struct version *) + 1)
        return fail(err, ERR_STORAGE, "", "the list of model versions is damaged");
    memcpy(name.sha256, sha256.data, sha256.size);
    struct version *version = new_version(versions, name, err);
    if (!version)
        return false;
    version->uploaded_at_ms = rows_integer(rows, 4);
    version->uploaded_by = rows_integer(rows, 5);
    versions_publish(versions, version, NULL);
    return true;
}

static bool load_versions(struct versions *versions, struct database *database, struct error *err)
{
    struct rows rows = database_select(
        database,
        "SELECT id, model, number, sha256, uploaded_at, uploaded_by FROM versions ORDER BY id",
        NULL);
    bool loaded = true;
    while (loaded && rows_next(&rows))
        loaded = load_row(versions, &rows, err);
    return rows_finish(&rows, err) && loaded;
}

static bool load_activations(struct versions *versions, struct database *database,
                             struct error *err)
{
    struct rows rows = database_select(
        database, "SELECT version FROM activations GROUP BY version ORDER BY max(id)", NULL);
    while (rows_next(&rows)) {
        struct version *version = versions_by_id(versions, rows_integer(&rows, 0));
        if (version)
            versions_activate(versions, version);
    }
    return rows_finish(&rows, err);
}

static bool load_withdrawals(struct versions *versions, struct database *database,
                             struct error *err)
{
    struct rows rows =
        database_select(database, "SELECT version, withdrawn_at, reason FROM withdrawals", NULL);
    while (rows_next(&rows)) {
        struct version *version = versions_by_id(versions, rows_integer(&rows, 0));
        struct withdrawal withdrawal = {rows_integer(&rows, 1)};
        const char *reason = rows_text(&rows, 2);
        snprintf(withdrawal.reason, sizeof withdrawal.reason, "%s", reason ? reason : "");
        if (version)
            versions_withdraw(versions, version, &withdrawal);
    }
    return rows_finish(&rows, err);
}

struct versions *versions_open(struct database *database, struct error *err)
{
    struct versions *versions = calloc(1, sizeof *versions);
    if (!versions) {
        fail_memory(err);
        return NULL;
    }
    pthread_mutex_init(&versions->lock, NULL);
    if (load_versions(versions, database, err) && load_activations(versions, database, err) &&
        load_withdrawals(versions, database, err))
        return versions;
    versions_close(versions);
    return NULL;
}

void versions_close(struct versions *versions)
{
    if (!versions)
        return;
    size_t count;
    struct version **all = items(&versions->all, &count);
    for (size_t i = 0; i < count; i++) {
        model_close(all[i]->compiled);
        free(all[i]);
    }
    buffer_close(&versions->all);
    buffer_close(&versions->active);
    pthread_mutex_destroy(&versions->lock);
    free(versions);
}

struct version *versions_by_id(struct versions *versions, int64_t id)
{
    size_t count;
    pthread_mutex_lock(&versions->lock);
    struct version **all = items(&versions->all, &count);
    struct version *version = id >= 1 && (size_t)id <= count ? all[id - 1] : NULL;
    pthread_mutex_unlock(&versions->lock);
    return version;
}

struct version **versions_list_active(struct versions *versions, struct arena *arena,
                                      struct error *err)
{
    size_t count;
    struct version **copy;
    pthread_mutex_lock(&versions->lock);
    struct version **active = items(&versions->active, &count);
    if (ARENA_NEW(arena, copy, count + 1, err))
        for (size_t i = 0, kept = 0; i < count; i++)
            if (active[i]->active)
                copy[kept++] = active[i];
    pthread_mutex_unlock(&versions->lock);
    return copy;
}

struct version *versions_by_hash(struct versions *versions, const unsigned char *sha256)
{
    struct version *version;
    for (int64_t id = 1; (version = versions_by_id(versions, id)); id++)
        if (memcmp(version->name.sha256, sha256, MODEL_HASH_BYTES) == 0)
            break;
    return version;
}

static bool is_wanted(const struct version *version, int64_t number, const struct version *best)
{
    if (number == VERSION_PREVIOUS)
        return !version->active && !version->withdrawn &&
               version->last_activated > (best ? best->last_activated : 0);
    return number == VERSION_ACTIVE ? version->active
                                    : number < 0 || version->name.number == number;
}

struct version *versions_find(struct versions *versions, const char *model, int64_t number)
{
    size_t count;
    struct version *found = NULL;
    const bool served = number == VERSION_ACTIVE || number == VERSION_LAST_SERVED;
    pthread_mutex_lock(&versions->lock);
    struct version **list = items(served ? &versions->active : &versions->all, &count);
    while ((!found || number == VERSION_PREVIOUS) && count--)
        if (is_wanted(list[count], number, found) && strcmp(list[count]->name.model, model) == 0)
            found = list[count];
    pthread_mutex_unlock(&versions->lock);
    return found;
}

bool version_check_usable(const struct version *version, struct error *err)
{
    return !version->withdrawn ||
           fail(err, ERR_GONE, "", "%s version %lld is withdrawn: %s", version->name.model,
                (long long)version->name.number, version->withdrawal.reason);
}

void version_write_withdrawal(struct writer *writer, const struct version *version)
{
    if (!version->withdrawn)
        return;
    write_object(writer, "withdrawn");
    write_time(writer, "at", version->withdrawal.at_ms);
    write_text(writer, "reason", version->withdrawal.reason);
    write_object_end(writer);
}

static bool fail_altered(const struct version *version, struct error *err)
{
    return fail(err, ERR_STORAGE, "",
                "the stored artefact of %s version %lld is altered or missing", version->name.model,
                (long long)version->name.number);
}

static bool read_stored(struct database *database, const struct version *version,
                        struct artefact_pages *pages, struct error *err)
{
    return artefacts_read(database, &version->name, pages, err) &&
           (pages->data || fail_altered(version, err));
}

bool version_use_artefact(struct database *database, const struct version *version,
                          artefact_user *use, void *context, struct error *err)
{
    struct artefact_pages pages;
    unsigned char sha256[MODEL_HASH_BYTES];
    bool used = read_stored(database, version, &pages, err);
    if (used) {
        sha256_of(pages.data, pages.size, sha256);
        used = memcmp(sha256, version->name.sha256, sizeof sha256) != 0
                   ? fail_altered(version, err)
                   : !use || use(context, (struct bytes){pages.data, pages.size}, err);
    }
    artefact_pages_close(&pages);
    return used;
}

/* Opening a model hashes its bytes, so they are checked against that and not hashed twice. */
static struct model *compile(struct database *database, const struct version *version,
                             struct error *err)
{
    struct artefact_pages pages;
    struct model *model = read_stored(database, version, &pages, err)
                              ? model_open_pages(pages.data, pages.size, err)
                              : NULL;
    artefact_pages_close(&pages);
    if (model && memcmp(model->sha256, version->name.sha256, MODEL_HASH_BYTES) == 0)
        return model;
    if (model || (err->code != ERR_NO_MEMORY && err->code != ERR_STORAGE))
        fail_altered(version, err);
    model_close(model);
    return NULL;
}

/* Starts a use of the version's model, which becomes `fresh` if it has none. */
static struct model *start_use(struct versions *versions, struct version *version,
                               struct model *fresh)
{
    pthread_mutex_lock(&versions->lock);
    if (!version->compiled)
        version->compiled = fresh;
    struct model *model = version->compiled;
    version->users += model != NULL;
    pthread_mutex_unlock(&versions->lock);
    if (model != fresh)
        model_close(fresh);
    return model;
}

const struct model *version_acquire(struct versions *versions, struct version *version,
                                    struct database *database, struct error *err)
{
    struct model *model = start_use(versions, version, NULL);
    if (!model && !database)
        fail(err, ERR_NOT_FOUND, "", "the version is not compiled");
    else if (!model && (model = compile(database, version, err)))
        model = start_use(versions, version, model);
    return model;
}

/* Called with the lock held. The caller closes what it returns. */
static struct model *evict_one(struct versions *versions)
{
    size_t count, idle = 0;
    struct version **all = items(&versions->all, &count), *oldest = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!all[i]->compiled || all[i]->active || all[i]->users)
            continue;
        idle++;
        if (!oldest || all[i]->last_used < oldest->last_used)
            oldest = all[i];
    }
    if (!oldest || idle <= MAX_IDLE_COMPILED)
        return NULL;
    struct model *evicted = oldest->compiled;
    oldest->compiled = NULL;
    return evicted;
}

void version_release(struct versions *versions, struct version *version)
{
    pthread_mutex_lock(&versions->lock);
    version->last_used = ++versions->clock;
    struct model *evicted = --version->users == 0 && !version->active ? evict_one(versions) : NULL;
    pthread_mutex_unlock(&versions->lock);
    model_close(evicted);
}

bool versions_insert(struct versions *versions, struct database *database,
                     const struct model *model, struct bytes artefact, int64_t key,
                     struct version **version, bool *added, struct error *err)
{
    struct version_name name = {.model = model->name};
    memcpy(name.sha256, model->sha256, sizeof name.sha256);
    *added = false;
    if ((*version = versions_by_hash(versions, model->sha256)))
        return true;
    const struct version *latest = versions_find(versions, name.model, VERSION_LATEST);
    const int64_t now_ms = clock_now_ms();
    name.number = latest ? latest->name.number + 1 : 1;
    if (!database_integer(
            database, "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
            SQL_VALUES(sql_text(name.model), sql_integer(name.number),
                       sql_blob(name.sha256, sizeof name.sha256), sql_integer(now_ms), sql_id(key)),
            &name.id, err) ||
        !database_run(database, "INSERT INTO artefacts VALUES (?, ?)",
                      SQL_VALUES(sql_integer(name.id), sql_blob(artefact.data, artefact.size)),
                      err) ||
        !(*version = new_version(versions, name, err)))
        return false;
    (*version)->uploaded_at_ms = now_ms;
    (*version)->uploaded_by = key;
    *added = true;
    return true;
}

void versions_publish(struct versions *versions, struct version *version, struct model *compiled)
{
    pthread_mutex_lock(&versions->lock);
    version->compiled = compiled;
    version->last_used = ++versions->clock;
    buffer_append(&versions->all, &version, sizeof version);
    struct model *evicted = compiled ? evict_one(versions) : NULL;
    pthread_mutex_unlock(&versions->lock);
    model_close(evicted);
}

bool versions_insert_activation(struct database *database, const struct version *version,
                                struct error *err)
{
    return database_run(database, "INSERT INTO activations VALUES (NULL, ?, ?)",
                        SQL_VALUES(sql_integer(version->name.id), sql_integer(clock_now_ms())),
                        err);
}

void versions_activate(struct versions *versions, struct version *version)
{
    size_t count, at = 0;
    pthread_mutex_lock(&versions->lock);
    struct version **active = items(&versions->active, &count);
    while (at < count && strcmp(active[at]->name.model, version->name.model) != 0)
        at++;
    if (at < count) {
        active[at]->active = false;
        active[at] = version;
    } else {
        buffer_append(&versions->active, &version, sizeof version);
    }
    version->last_activated = ++versions->clock;
    version->active = version->ever_active = true;
    pthread_mutex_unlock(&versions->lock);
}

bool versions_insert_withdrawal(struct database *database, const struct version *version,
                                const struct withdrawal *withdrawal, struct error *err)
{
    return database_run(database, "INSERT INTO withdrawals VALUES (?, ?, ?)",
                        SQL_VALUES(sql_integer(version->name.id), sql_text(withdrawal->reason),
                                   sql_integer(withdrawal->at_ms)),
                        err);
}

void versions_withdraw(struct versions *versions, struct version *version,
                       const struct withdrawal *withdrawal)
{
    pthread_mutex_lock(&versions->lock);
    version->withdrawal = *withdrawal;
    version->withdrawn = true;
    version->active = false;
    pthread_mutex_unlock(&versions->lock);
}
