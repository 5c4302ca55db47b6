/* Every member of a line is either hashed or checked, and no other is allowed, so nothing that a
 * reader of the export sees can have been edited. */
#include "core/base/text.h"
#include "server/program/clock.h"
#include "server/program/objects.h"
#include "server/store/verify.h"

#include <math.h>

struct line {
    struct view object;
    size_t members_read; /* those of the right type */
};

static const char *take_text(struct line *line, const char *name)
{
    const char *text = view_member_text(line->object, name);
    line->members_read += text != NULL;
    return text;
}

static int64_t take_integer(struct line *line, const char *name)
{
    const double number = view_number(view_member(line->object, name));
    const bool whole = number >= 1 && number < 0x1p53 && number == floor(number);
    line->members_read += whole;
    return whole ? (int64_t)number : 0;
}

static bool take_hash(struct line *line, const char *name, unsigned char hash[ENTRY_HASH_BYTES])
{
    const char *text = view_member_text(line->object, name);
    const bool taken = text && hex_parse(text, hash, ENTRY_HASH_BYTES);
    line->members_read += taken;
    return taken;
}

static bool read_entry(struct line *line, struct entry *entry, struct version_name *version)
{
    entry->number = take_integer(line, "number");
    entry->format = take_integer(line, "format");
    entry->client = take_text(line, "client");
    entry->key = take_integer(line, "key");
    entry->action = take_text(line, "action");
    entry->status = take_text(line, "status");
    entry->detail = take_text(line, "detail");
    if ((version->model = take_text(line, "model")) && take_hash(line, "sha256", version->sha256)) {
        version->number = take_integer(line, "version");
        entry->version = version;
    }
    entry->has_digest = take_hash(line, "digest", entry->digest);
    entry->erased = entry->has_digest && view_is_true(view_member(line->object, "erased"));
    line->members_read += entry->erased;
    const char *time = take_text(line, "time");
    return entry->action && entry->status && !version->model == !entry->version && time &&
           time_parse(time, &entry->time_ms) && take_hash(line, "hash", entry->hash);
}

static bool add_line(void *context, struct view object, struct error *err)
{
    struct chain *chain = context;
    struct line line = {object};
    struct entry entry = {0};
    struct version_name version = {0};
    const char *id = take_text(&line, "id");
    if (!id || !read_entry(&line, &entry, &version) ||
        line.members_read != view_member_count(object))
        return fail_entry(err, chain->head.number + 1,
                          "has a member that is missing, unknown or malformed");
    char its_id[ENTRY_ID_BYTES];
    entry_id(&entry, its_id);
    return chain_add(chain, &entry, err) &&
           (strcmp(id, its_id) == 0 || fail_entry(err, entry.number, "does not match its id"));
}

bool verify_export(const char *path, struct chain *chain, struct error *err)
{
    return objects_visit_lines(path, add_line, chain, err) && chain_check_end(chain, err) &&
           (chain->head.number || fail(err, ERR_INVALID, "", "%s holds no entries", path)) &&
           chain_check_erasures(chain, chain->head.number, err);
}
