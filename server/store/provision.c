#include "server/store/provision.h"

#include "core/base/place.h"
#include "core/base/sha256.h"
#include "server/program/log.h"
#include "server/store/changes.h"
#include "server/store/schema.h"

#include <limits.h>
#include <sodium.h>
#include <stdio.h>

bool version_is_offered(struct versions *versions, const struct version *version)
{
    const struct version *served =
        versions_find(versions, version->name.model, VERSION_LAST_SERVED);
    return !version->uploaded_by && !version->ever_active && !version->withdrawn &&
           (!served || served->name.number < version->name.number);
}

const struct key *store_add_owner_key(struct store *store, struct error *err)
{
    char path[PATH_MAX], token[TOKEN_BYTES];
    snprintf(path, sizeof path, "%s/" OWNER_KEY_FILE, store->folder);
    return store_add_key(store, NULL, "admin", ROLES_ALL, path, token, err);
}

/* A release marks an earlier artefact as wrong by listing its hash in the new one's about.replaces.
 */
static bool marks_as_wrong(const struct model *model, const struct version *active)
{
    char hex[sizeof model->sha256_hex];
    sodium_bin2hex(hex, sizeof hex, active->name.sha256, sizeof active->name.sha256);
    const struct place wrong = {
        json_object_get(json_object_get(model->document, "about"), "replaces")};
    for (struct place hash = {0}; place_next(&wrong, &hash);)
        if (json_is_string(hash.json) && strcmp(json_string_value(hash.json), hex) == 0)
            return true;
    return false;
}

static void log_version(const char *level, const char *event, const struct version *version)
{
    struct log_line line;
    struct writer *writer = log_begin(&line, level, event);
    write_text(writer, "model", version->name.model);
    write_integer(writer, "version", version->name.number);
    log_end(&line);
}

/* Each step is decided from what is stored, so a start that was cut short is finished by the next.
 */
static bool add_shipped(struct store *store, struct database *reader,
                        const struct embedded_file *file, struct error *err)
{
    unsigned char sha256[MODEL_HASH_BYTES];
    sha256_of(file->data, file->size, sha256);
    struct version *version = versions_by_hash(store->versions, sha256);
    if (!version) {
        bool added;
        struct model *fresh = model_open(file->data, file->size, err);
        if (!fresh || !store_add_version(store, NULL, fresh,
                                         (struct bytes){(const void *)file->data, file->size},
                                         &version, &added, err))
            return false;
    }
    if (!version_is_offered(store->versions, version))
        return true;
    const struct version *active =
        versions_find(store->versions, version->name.model, VERSION_ACTIVE);
    const struct model *model = version_acquire(store->versions, version, reader, err);
    if (!model)
        return false;
    const bool wanted = active ? marks_as_wrong(model, active) : version->name.number == 1;
    const bool done = !wanted || store_activate(store, NULL, version, active, err);
    version_release(store->versions, version);
    if (done && version->name.number > 1)
        log_version("warning", wanted ? "wrong_version_replaced" : "new_version_offered", version);
    return done;
}

/* One that fails is not served, and need not keep the others from it. */
static void compile_active(struct store *store, struct database *reader)
{
    struct version *version;
    struct error err;
    for (int64_t id = 1; (version = versions_by_id(store->versions, id)); id++) {
        if (version->active && version_acquire(store->versions, version, reader, &err))
            version_release(store->versions, version);
        else if (version->active)
            log_message("error", "model_not_served", err.detail);
    }
}

bool store_provision(struct store *store, const struct embedded_file *shipped, struct error *err)
{
    struct database *reader = schema_open_reader(store->folder, err);
    bool done = reader && (keys_by_id(store->keys, 1) || store_add_owner_key(store, err));
    for (const struct embedded_file *file = shipped; done && file->name; file++)
        done = add_shipped(store, reader, file, err);
    if (done)
        compile_active(store, reader);
    database_close(reader);
    return done;
}
