#include "server/store/verify.h"

#include "server/store/keys.h"
#include "server/store/schema.h"

/* The tables as they stood at entry `last`, and how much of each the log has accounted for. */
struct verifying {
    struct database *database;
    struct chain *chain;
    struct head last;
    struct versions *versions;
    struct keys *keys;
    struct buffer activations; /* int64_t: each one's version */
    int64_t uploads_seen, keys_seen;
    size_t activations_seen;
};

static bool load_activations(struct verifying *verifying, struct error *err)
{
    struct rows rows =
        database_select(verifying->database, "SELECT version FROM activations ORDER BY id", NULL);
    while (rows_next(&rows))
        buffer_append(&verifying->activations, &(int64_t){rows_integer(&rows, 0)}, sizeof(int64_t));
    return rows_finish(&rows, err) && buffer_check(&verifying->activations, err);
}

static bool load_tables(struct verifying *verifying, struct error *err)
{
    struct database *database = verifying->database;
    const bool loaded = database_run(database, "BEGIN", NULL, err) &&
                        entries_head(database, &verifying->last, err) &&
                        (verifying->versions = versions_open(database, err)) &&
                        (verifying->keys = keys_open(database, err)) &&
                        load_activations(verifying, err);
    database_roll_back(database);
    return loaded;
}

static void close_tables(struct verifying *verifying)
{
    versions_close(verifying->versions);
    keys_close(verifying->keys);
    buffer_close(&verifying->activations);
}

static bool check_upload(struct verifying *verifying, const struct entry *entry, struct error *err)
{
    const struct version *version = versions_by_id(verifying->versions, ++verifying->uploads_seen);
    if (!version || entry->version != &version->name || version->uploaded_by != entry->key)
        return fail_entry(err, entry->number, "disagrees with the table of versions");
    return version_use_artefact(verifying->database, version, NULL, NULL, err) ||
           (err->code != ERR_NO_MEMORY &&
            fail_entry(err, entry->number, "is an upload, and %s", err->detail));
}

static bool check_activation(struct verifying *verifying, const struct entry *entry,
                             struct error *err)
{
    const int64_t *versions = (const void *)verifying->activations.data;
    const size_t at = verifying->activations_seen++;
    return (at < verifying->activations.size / sizeof *versions && entry->version &&
            versions[at] == entry->version->id) ||
           fail_entry(err, entry->number, "disagrees with the table of activations");
}

/* Our copy of the version is put back in use, so that any still withdrawn at the end were not
 * logged. */
static bool check_withdrawal(struct verifying *verifying, const struct entry *entry,
                             struct error *err)
{
    struct version *version =
        versions_by_id(verifying->versions, entry->version ? entry->version->id : 0);
    json_t *logged = entry_parse_detail(entry->detail, err);
    if (!logged)
        return false;
    const char *reason = json_string_value(json_object_get(logged, "reason"));
    const bool agrees = version && atomic_exchange(&version->withdrawn, false) && reason &&
                        strcmp(reason, version->withdrawal.reason) == 0;
    json_decref(logged);
    return agrees || fail_entry(err, entry->number, "disagrees with the table of withdrawals");
}

/* Gives the stored key that the entry describes, or NULL if they differ. */
static bool find_logged_key(struct verifying *verifying, const struct entry *entry,
                            struct key **key, struct error *err)
{
    static const char *const members[] = {"client", "roles", "created_at", "hash"};
    json_t *logged = entry_parse_detail(entry->detail, err);
    *key = keys_by_id(verifying->keys, json_integer_value(json_object_get(logged, "id")));
    struct buffer text = {0};
    if (*key)
        key_describe(&text, *key);
    const char *described = buffer_string(&text);
    json_t *stored = logged && buffer_check(&text, err) ? entry_parse_detail(described, err) : NULL;
    const bool compared = stored;
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (!json_equal(json_object_get(logged, members[i]), json_object_get(stored, members[i])))
            *key = NULL;
    json_decref(logged);
    json_decref(stored);
    buffer_close(&text);
    return compared;
}

static bool check_new_key(struct verifying *verifying, const struct entry *entry, struct error *err)
{
    struct key *key;
    return find_logged_key(verifying, entry, &key, err) &&
           ((key && key->id == ++verifying->keys_seen) ||
            fail_entry(err, entry->number, "disagrees with the table of keys"));
}

/* Our copy of the key is put back in force, so that any still revoked at the end were not logged.
 */
static bool check_revocation(struct verifying *verifying, const struct entry *entry,
                             struct error *err)
{
    struct key *key;
    return find_logged_key(verifying, entry, &key, err) &&
           ((key && atomic_exchange(&key->revoked_at_ms, 0)) ||
            fail_entry(err, entry->number, "revokes a key that the table of keys has in force"));
}

static bool check_entry(void *context, struct entry *entry, struct error *err)
{
    static const struct {
        const char *action;
        bool (*check)(struct verifying *verifying, const struct entry *entry, struct error *err);
    } changes[] = {
        {"upload", check_upload},         {"activate", check_activation},
        {"withdraw", check_withdrawal},   {"create_key", check_new_key},
        {"revoke_key", check_revocation},
    };
    struct verifying *verifying = context;
    if (!chain_add(verifying->chain, entry, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (entry_is_done(entry, changes[i].action))
            return changes[i].check(verifying, entry, err);
    return true;
}

static bool check_nothing_unlogged(const struct verifying *verifying, struct error *err)
{
    const char *what = NULL;
    const struct key *key;
    for (int64_t id = 1; (key = keys_by_id(verifying->keys, id)); id++)
        if (id > verifying->keys_seen || key->revoked_at_ms)
            what = key->revoked_at_ms ? "a key's revocation" : "a key";
    const struct version *version;
    for (int64_t id = 1; (version = versions_by_id(verifying->versions, id)); id++)
        if (version->withdrawn)
            what = "a withdrawal";
    if (verifying->activations_seen * sizeof(int64_t) < verifying->activations.size)
        what = "an activation";
    if (versions_by_id(verifying->versions, verifying->uploads_seen + 1))
        what = "a model version";
    return !what ||
           fail(err, ERR_INVALID, "",
                "the database holds %s that the log lacks: it was added, or the log was cut after "
                "entry %lld",
                what, (long long)verifying->last.number);
}

static bool add_to_chain(void *chain, struct entry *entry, struct error *err)
{
    return chain_add(chain, entry, err);
}

/* A running daemon may have erased an entry before it was read, and logged that past the end. */
static bool check_erasures(struct database *database, struct chain *chain, struct error *err)
{
    const int64_t end = chain->head.number;
    if (chain_check_erasures(chain, end, err))
        return true;
    struct verifying later = {database};
    chain->current = false; /* and others it erased after they were read */
    const bool covered =
        load_tables(&later, err) &&
        (later.last.number <= end || entries_visit(database, later.versions, end + 1,
                                                   later.last.number, add_to_chain, chain, err)) &&
        chain_check_erasures(chain, end, err);
    close_tables(&later);
    return covered;
}

static bool verify_database(struct database *database, struct chain *chain, struct error *err)
{
    struct verifying verifying = {database, chain};
    chain->current = true;
    const bool verified = load_tables(&verifying, err) &&
                          entries_visit(database, verifying.versions, INT64_MIN,
                                        verifying.last.number, check_entry, &verifying, err) &&
                          chain_check_end(chain, err) && check_nothing_unlogged(&verifying, err) &&
                          check_erasures(database, chain, err);
    close_tables(&verifying);
    return verified;
}

bool verify_file(const char *path, struct chain *chain, struct error *err)
{
    struct database *database = schema_open_file(path, err);
    const bool verified = database && verify_database(database, chain, err);
    database_close(database);
    return verified;
}
