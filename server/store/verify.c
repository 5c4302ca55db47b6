#include "server/store/verify.h"

#include "server/store/schema.h"

struct verifying {
    struct database *database;
    struct head *head;
};

static bool verify_entry(void *context, struct entry *entry, struct error *err)
{
    const struct verifying *verifying = context;
    struct head *head = verifying->head;
    const long long expected = head->number + 1;
    if (entry->number != expected)
        return fail(err, ERR_INVALID, "", "entry %lld is missing: the next is %lld", expected,
                    (long long)entry->number);
    unsigned char hash[ENTRY_HASH_BYTES];
    entry_digest(entry);
    entry_chain(entry, head->hash, hash);
    if (memcmp(hash, entry->hash, sizeof hash) != 0)
        return fail(err, ERR_INVALID, "", "entry %lld does not match its hash", expected);
    *head = (struct head){entry->number, entry->time_ms};
    memcpy(head->hash, hash, sizeof hash);
    if (entry->version && strcmp(entry->action, "upload") == 0 &&
        !version_use_artefact(verifying->database, (const struct version *)entry->version, NULL,
                              NULL, err))
        return fail(err, err->code, "", "entry %lld: %s", expected, err->detail);
    return true;
}

bool store_verify(const char *folder, struct head *head, struct error *err)
{
    struct database *database = schema_open_reader(folder, err);
    /* The last entry is found first, so that every version up to it is among those loaded. */
    struct head last;
    struct versions *versions =
        database && entries_head(database, &last, err) ? versions_open(database, err) : NULL;
    *head = (struct head){0};
    const bool verified =
        versions && entries_visit(database, versions, INT64_MIN, last.number, verify_entry,
                                  &(struct verifying){database, head}, err);
    versions_close(versions);
    database_close(database);
    return verified;
}
