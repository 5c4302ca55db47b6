#include "server/store/changes.h"

#include "server/program/clock.h"
#include "server/program/files.h"
#include "server/program/log.h"

#include <stdio.h>
#include <stdlib.h>

struct change {
    struct store *store;
    struct entry entry;
    struct buffer detail;

    struct model *model;
    struct bytes artefact;
    struct version *version;
    const struct version *replaced;
    bool added, even_if_active;
    struct withdrawal withdrawal;

    struct key *key;
    const char *client, *token_path;
    unsigned roles;
    char *token;
    int64_t revoked_at_ms;
};

struct entry entry_by(const struct key *by, const char *action, const char *status)
{
    return (struct entry){.client = by ? by->client : NULL,
                          .key = by ? by->id : 0,
                          .action = action,
                          .status = status};
}

static bool make_change(struct change *change, struct commit commit, struct error *err)
{
    commit.entries = &change->entry;
    commit.entry_count = 1;
    commit.context = change;
    const bool made = journal_commit(change->store->journal, &commit, err);
    if (made && commit.entry_count && change->entry.key) {
        struct log_line line;
        struct writer *writer = log_begin(&line, "info", change->entry.action);
        write_integer(writer, "entry", change->entry.number);
        write_integer(writer, "key", change->entry.key);
        log_end(&line);
    }
    buffer_close(&change->detail);
    return made;
}

static bool use_detail(struct change *change, struct error *err)
{
    change->entry.detail = buffer_string(&change->detail);
    return buffer_check(&change->detail, err);
}

static bool insert_version(struct commit *commit, struct database *database, struct error *err)
{
    struct change *change = commit->context;
    if (!versions_insert(change->store->versions, database, change->model, change->artefact,
                         change->entry.key, &change->version, &change->added, err))
        return false;
    change->entry.version = &change->version->name;
    commit->entry_count = change->added;
    return true;
}

static void publish_version(struct commit *commit)
{
    struct change *change = commit->context;
    if (change->added) {
        versions_publish(change->store->versions, change->version, change->model);
        change->model = NULL;
    }
}

bool store_add_version(struct store *store, const struct key *by, struct model *model,
                       struct bytes artefact, struct version **version, bool *added,
                       struct error *err)
{
    struct change change = {store, entry_by(by, "upload", "done"), .model = model,
                            .artefact = artefact};
    const bool made = make_change(
        &change, (struct commit){.change = insert_version, .publish = publish_version}, err);
    model_close(change.model);
    if (!made && change.added)
        free(change.version);
    *version = made ? change.version : NULL;
    *added = made && change.added;
    return made;
}

static bool insert_activation(struct commit *commit, struct database *database, struct error *err)
{
    struct change *change = commit->context;
    if (!version_check_usable(change->version, err))
        return false;
    if (versions_find(change->store->versions, change->version->name.model, VERSION_ACTIVE) !=
        change->replaced)
        return fail(err, ERR_CONFLICT, "",
                    "another version was activated meanwhile; look, and try again");
    if (change->replaced)
        buffer_print(&change->detail, "{\"replaced\":%lld}",
                     (long long)change->replaced->name.number);
    return (!change->replaced || use_detail(change, err)) &&
           versions_insert_activation(database, change->version, err);
}

static void publish_activation(struct commit *commit)
{
    const struct change *change = commit->context;
    versions_activate(change->store->versions, change->version);
}

bool store_activate(struct store *store, const struct key *by, struct version *version,
                    const struct version *replaced, struct error *err)
{
    struct change change = {store, entry_by(by, "activate", "done"), .version = version,
                            .replaced = replaced};
    change.entry.version = &version->name;
    return make_change(
        &change, (struct commit){.change = insert_activation, .publish = publish_activation}, err);
}

static bool insert_withdrawal(struct commit *commit, struct database *database, struct error *err)
{
    struct change *change = commit->context;
    if (change->version->withdrawn) {
        commit->entry_count = 0;
        return true;
    }
    if (change->version->active && !change->even_if_active)
        return fail(err, ERR_CONFLICT, "",
                    "this version is active, so the model would score nobody. Activate another "
                    "first, or send \"breaking\": true (--breaking) to withdraw it anyway");
    struct writer writer = {&change->detail};
    write_object(&writer, NULL);
    write_text(&writer, "reason", change->withdrawal.reason);
    write_object_end(&writer);
    change->withdrawal.at_ms = clock_now_ms();
    return use_detail(change, err) &&
           versions_insert_withdrawal(database, change->version, &change->withdrawal, err);
}

static void publish_withdrawal(struct commit *commit)
{
    const struct change *change = commit->context;
    if (commit->entry_count)
        versions_withdraw(change->store->versions, change->version, &change->withdrawal);
}

bool store_withdraw(struct store *store, const struct key *by, struct version *version,
                    const char *reason, bool even_if_active, struct error *err)
{
    struct change change = {store, entry_by(by, "withdraw", "done"), .version = version,
                            .even_if_active = even_if_active};
    change.entry.version = &version->name;
    snprintf(change.withdrawal.reason, sizeof change.withdrawal.reason, "%s", reason);
    return make_change(
        &change, (struct commit){.change = insert_withdrawal, .publish = publish_withdrawal}, err);
}

static bool describe_key(struct change *change, struct error *err)
{
    key_describe(&change->detail, change->key);
    return use_detail(change, err);
}

static bool insert_key(struct commit *commit, struct database *database, struct error *err)
{
    struct change *change = commit->context;
    change->key = keys_insert(change->store->keys, database, change->client, change->roles,
                              change->token, err);
    if (!change->key || !describe_key(change, err))
        return false;
    char line[TOKEN_BYTES + 1];
    snprintf(line, sizeof line, "%s\n", change->token);
    return !change->token_path || file_write_private(change->token_path, line, err);
}

static void publish_key(struct commit *commit)
{
    const struct change *change = commit->context;
    keys_publish(change->store->keys, change->key);
}

const struct key *store_add_key(struct store *store, const struct key *by, const char *client,
                                unsigned roles, const char *token_path, char token[TOKEN_BYTES],
                                struct error *err)
{
    struct change change = {store,
                            entry_by(by, "create_key", "done"),
                            .client = client,
                            .token_path = token_path,
                            .roles = roles,
                            .token = token};
    if (make_change(&change, (struct commit){.change = insert_key, .publish = publish_key}, err))
        return change.key;
    free(change.key);
    return NULL;
}

static bool insert_revocation(struct commit *commit, struct database *database, struct error *err)
{
    struct change *change = commit->context;
    const struct value id = sql_integer(change->key->id);
    change->revoked_at_ms = change->key->revoked_at_ms;
    if (change->revoked_at_ms) {
        commit->entry_count = 0;
        return true;
    }
    int64_t other_admins;
    if (!database_integer(
            database,
            "SELECT count(*) FROM keys WHERE id != ? AND roles & ? AND revoked_at IS NULL",
            SQL_VALUES(id, sql_integer(ROLE_ADMIN)), &other_admins, err))
        return false;
    if (other_admins == 0)
        return fail(err, ERR_CONFLICT, "", "this is the last admin key; create another first");
    change->revoked_at_ms = clock_now_ms();
    return describe_key(change, err) &&
           database_run(database, "UPDATE keys SET revoked_at = ? WHERE id = ?",
                        SQL_VALUES(sql_integer(change->revoked_at_ms), id), err);
}

static void publish_revocation(struct commit *commit)
{
    const struct change *change = commit->context;
    change->key->revoked_at_ms = change->revoked_at_ms;
}

bool store_revoke_key(struct store *store, const struct key *by, struct key *key, struct error *err)
{
    struct change change = {store, entry_by(by, "revoke_key", "done"), .key = key};
    return make_change(
        &change, (struct commit){.change = insert_revocation, .publish = publish_revocation}, err);
}
