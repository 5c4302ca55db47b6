#include "core/base/text.h"
#include "server/program/clock.h"
#include "server/program/objects.h"
#include "server/store/verify.h"

/* Every member is either hashed or checked, so that nothing a reader sees can have been edited. */
static bool add_line(void *context, const struct place *object, struct error *err)
{
    struct chain *chain = context;
    struct entry entry = {0};
    struct version_name version = {0};
    const char *id = "", *time = "", *sha256 = NULL, *digest = NULL, *hash = "";
    const struct field fields[] = {
        {"number", FIELD_INTEGER, &entry.number, true},
        {"id", FIELD_TEXT, &id, true},
        {"format", FIELD_INTEGER, &entry.format, true},
        {"time", FIELD_TEXT, &time, true},
        {"client", FIELD_TEXT, &entry.client},
        {"key", FIELD_INTEGER, &entry.key},
        {"action", FIELD_TEXT, &entry.action, true},
        {"status", FIELD_TEXT, &entry.status, true},
        {"model", FIELD_TEXT, &version.model},
        {"version", FIELD_INTEGER, &version.number},
        {"sha256", FIELD_TEXT, &sha256},
        {"detail", FIELD_TEXT, &entry.detail},
        {"digest", FIELD_TEXT, &digest},
        {"erased", FIELD_BOOL, &entry.erased},
        {"hash", FIELD_TEXT, &hash, true},
        {0},
    };
    if (!place_read_fields(object, fields, err))
        return false;
    entry.version = version.model || version.number || sha256 ? &version : NULL;
    entry.has_digest = digest;
    if (!time_parse(time, &entry.time_ms) || !hex_parse(hash, entry.hash, sizeof entry.hash) ||
        (entry.version && !(sha256 && hex_parse(sha256, version.sha256, sizeof version.sha256))) ||
        (digest ? !hex_parse(digest, entry.digest, sizeof entry.digest) : entry.erased))
        return fail_entry(err, chain->head.number + 1, "is damaged");
    char its_id[ENTRY_ID_BYTES];
    entry_id(&entry, its_id);
    return chain_add(chain, &entry, err) &&
           (strcmp(id, its_id) == 0 || fail_entry(err, entry.number, "does not match its id"));
}

bool verify_export(const char *path, struct chain *chain, struct error *err)
{
    return objects_visit(path, add_line, chain, err) && chain_check_end(chain, err) &&
           (chain->head.number || fail(err, ERR_INVALID, "", "%s holds no entries", path)) &&
           chain_check_erasures(chain, chain->head.number, err);
}
