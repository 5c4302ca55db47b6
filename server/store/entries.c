#include "server/store/entries.h"

enum { PAGE_ENTRIES = 512 };

enum {
    NUMBER,
    FORMAT,
    TIME,
    CLIENT,
    KEY,
    ACTION,
    STATUS,
    VERSION,
    DETAIL,
    SUBJECT,
    RETRY,
    PART,
    DIGEST,
    HASH
};
#define SELECT_ENTRIES                                                                             \
    "SELECT number, format, time, client, key, action, status, version, detail, subject, retry,"   \
    " part, digest, hash FROM audit WHERE number BETWEEN ? AND ? ORDER BY number"

static bool copy_hash(unsigned char hash[ENTRY_HASH_BYTES], struct bytes stored)
{
    if (stored.size == ENTRY_HASH_BYTES)
        memcpy(hash, stored.data, ENTRY_HASH_BYTES);
    return stored.size == ENTRY_HASH_BYTES;
}

bool entries_head(struct database *database, struct head *head, struct error *err)
{
    struct rows rows = database_select(
        database, "SELECT number, time, hash FROM audit ORDER BY number DESC LIMIT 1", NULL);
    *head = (struct head){0};
    if (rows_next(&rows)) {
        *head = (struct head){rows_integer(&rows, 0), rows_integer(&rows, 1)};
        copy_hash(head->hash, rows_blob(&rows, 2));
    }
    return rows_finish(&rows, err);
}

static struct value sql_bytes(struct bytes bytes)
{
    return sql_blob(bytes.data, bytes.size);
}

bool entries_append(struct database *database, struct head *head, struct entry *entry,
                    int64_t now_ms, struct error *err)
{
    entry->format = ENTRY_FORMAT;
    entry->number = ++head->number;
    entry->time_ms = head->time_ms = now_ms;
    entry_chain(entry, head->hash, entry->hash);
    memcpy(head->hash, entry->hash, ENTRY_HASH_BYTES);
    return database_run(
        database, "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
        SQL_VALUES(sql_integer(entry->number), sql_integer(entry->format),
                   sql_integer(entry->time_ms), sql_text(entry->client), sql_id(entry->key),
                   sql_text(entry->action), sql_text(entry->status),
                   sql_id(entry->version ? entry->version->id : 0), sql_text(entry->detail),
                   sql_bytes(entry->subject), sql_bytes(entry->retry), sql_bytes(entry->part),
                   sql_blob(entry->hash, ENTRY_HASH_BYTES)),
        err);
}

static bool read_row(const struct rows *rows, struct versions *versions, struct entry *entry,
                     struct error *err)
{
    const struct version_name *previous = entry->version;
    *entry = (struct entry){
        .number = rows_integer(rows, NUMBER),
        .format = rows_integer(rows, FORMAT),
        .time_ms = rows_integer(rows, TIME),
        .client = rows_text(rows, CLIENT),
        .key = rows_integer(rows, KEY),
        .action = rows_text(rows, ACTION),
        .status = rows_text(rows, STATUS),
        .detail = rows_text(rows, DETAIL),
        .subject = rows_blob(rows, SUBJECT),
        .retry = rows_blob(rows, RETRY),
        .part = rows_blob(rows, PART),
    };
    const int64_t version_id = rows_integer(rows, VERSION);
    if (previous && previous->id == version_id) {
        entry->version = previous;
    } else if (version_id) {
        const struct version *version = versions_by_id(versions, version_id);
        entry->version = version ? &version->name : NULL;
    }
    const struct bytes digest = rows_blob(rows, DIGEST);
    entry->erased = entry->has_digest = digest.data;
    const bool private_left = entry->subject.data || entry->retry.data || entry->part.data;
    if (!entry->action || !entry->status || (version_id && !entry->version) ||
        !copy_hash(entry->hash, rows_blob(rows, HASH)) ||
        (entry->erased && (private_left || !copy_hash(entry->digest, digest))))
        return fail(err, ERR_STORAGE, "", "entry %lld is damaged", (long long)entry->number);
    return true;
}

bool entries_visit(struct database *database, struct versions *versions, int64_t first,
                   int64_t last, entry_visitor *visit, void *context, struct error *err)
{
    const bool upwards = first <= last;
    struct entry entry = {0};
    for (size_t count = PAGE_ENTRIES; count == PAGE_ENTRIES;) {
        struct rows rows = upwards
                               ? database_select(database, SELECT_ENTRIES,
                                                 SQL_VALUES(sql_integer(first), sql_integer(last)))
                               : database_select(database, SELECT_ENTRIES " DESC",
                                                 SQL_VALUES(sql_integer(last), sql_integer(first)));
        bool going = true;
        for (count = 0; going && count < PAGE_ENTRIES && rows_next(&rows); count++)
            going = read_row(&rows, versions, &entry, err) && visit(context, &entry, err);
        if (!rows_finish(&rows, err) || !going)
            return false;
        if (entry.number == last)
            break;
        first = entry.number + (upwards ? 1 : -1);
    }
    return true;
}

bool entry_result_status(const struct entry *entry, enum status *status)
{
    for (*status = 0; entry->version && status_names[*status]; ++*status)
        if (strcmp(entry->status, status_names[*status]) == 0)
            return true;
    return false;
}

struct copying {
    struct entry *entry;
    struct arena *arena;
};

static bool keep_entry(void *context, struct entry *entry, struct error *err)
{
    const struct copying *copying = context;
    const char **const texts[] = {&entry->client, &entry->action, &entry->status, &entry->detail};
    struct bytes *const blobs[] = {&entry->subject, &entry->retry, &entry->part};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i] &&
            !(*texts[i] = arena_copy(copying->arena, *texts[i], strlen(*texts[i]), err)))
            return false;
    for (size_t i = 0; i < COUNT_OF(blobs); i++)
        if (blobs[i]->data && !(blobs[i]->data = (void *)arena_copy(copying->arena, blobs[i]->data,
                                                                    blobs[i]->size, err)))
            return false;
    *copying->entry = *entry;
    return true;
}

bool entries_read(struct database *database, struct versions *versions, int64_t number,
                  struct entry *entry, struct arena *arena, struct error *err)
{
    *entry = (struct entry){0};
    return entries_visit(database, versions, number, number, keep_entry,
                         &(struct copying){entry, arena}, err) &&
           (entry->action || fail(err, ERR_NOT_FOUND, "", "the log has no such entry"));
}
