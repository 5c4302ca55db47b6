#include "server/api/audit/erasures.h"

#include "server/api/scores/assess.h"
#include "server/store/erasure.h"

#include <unistd.h>

/* The daemon's own readers let go within milliseconds. A backup may not, and upkeep outwaits it. */
enum { PURGE_ATTEMPTS = 10, BETWEEN_ATTEMPTS_US = 100000 };

static bool purge(struct store *store, struct error *err)
{
    for (int attempt = 0; store->unpurged && attempt < PURGE_ATTEMPTS; attempt++) {
        if (attempt)
            usleep(BETWEEN_ATTEMPTS_US);
        if (!erasure_purge(store, err))
            return false;
    }
    return true;
}

/* Adds the entry, and with an assessment's result the reasons, which speak of the same patient. */
static bool add_listed(struct request *request, const struct place *item, const char ***end,
                       struct error *err)
{
    const char *id = json_string_value(item->json);
    struct entry entry;
    char own_id[ENTRY_ID_BYTES] = "", *reasons_id;
    if (entries_read(request_database(request, err), request->service->store->versions,
                     entry_id_number(id), &entry, request->arena, err))
        entry_id(&entry, own_id);
    else if (err->code != ERR_NOT_FOUND)
        return false;
    if (strcmp(id, own_id) != 0)
        return place_fail(item, err,
                          "is not the id of an entry in this log, so nothing was erased");
    if (!ARENA_NEW(request->arena, reasons_id, ENTRY_ID_BYTES, err) ||
        !assess_find_reasons(request, &entry, reasons_id, err))
        return false;
    *(*end)++ = id;
    if (*reasons_id)
        *(*end)++ = reasons_id;
    return true;
}

/* A list that is applied again is whole already, and may name entries that a restore has lost. */
static bool erase_ids(struct request *request, struct erasure *erasure, const struct place *list,
                      bool again, struct error *err)
{
    const char **ids = place_texts(list, request->arena, err), **targets;
    if (!ids || !ARENA_NEW(request->arena, targets, 2 * json_array_size(list->json) + 1, err))
        return false;
    const char **end = targets;
    for (size_t i = 0; ids[i]; i++) {
        const struct place id = place_item(list, i);
        if (!entry_id_number(ids[i]))
            return place_fail(&id, err, "must be an entry's id, such as 17-9c41e2a07b");
        if (!again && !add_listed(request, &id, &end, err))
            return false;
    }
    return erasure_of_ids(erasure, again ? ids : targets, err);
}

static bool erase(struct request *request, struct erasure *erasure, struct error *err)
{
    const char *client = NULL, *subject = NULL;
    struct place ids = {0};
    bool again = false;
    const struct field fields[] = {
        {"client", FIELD_TEXT, &client},
        {"subject", FIELD_TEXT, &subject},
        {"ids", FIELD_ARRAY, &ids},
        {"again", FIELD_BOOL, &again},
        {0},
    };
    if (!request_fields(request, fields, err))
        return false;
    if (ids.json ? client || subject : !client || !subject)
        return fail(err, ERR_INVALID, "", "give client and subject, or else ids alone");
    if (ids.json)
        return erase_ids(request, erasure, &ids, again, err);
    /* A mistyped subject must not look like one that was erased. */
    return keys_check_client(erasure->store->keys, client, err) &&
           erasure_of_subject(erasure, client, subject, err) &&
           (erasure->erased ||
            fail(err, ERR_NOT_FOUND, "",
                 "this client has nothing under that subject: it is spelled otherwise, was never "
                 "used, or is erased already"));
}

bool erasure_post(struct request *request, struct error *err)
{
    struct store *store = request->service->store;
    struct writer *writer = reply_json(request, 200);
    struct erasure erasure = {store, request_database(request, err), request->key, writer};
    write_object(writer, NULL);
    write_array(writer, "entries");
    if (!erasure.reader || !erase(request, &erasure, err) || !purge(store, err))
        return false;
    const bool purged = !store->unpurged;
    write_array_end(writer);
    write_integer(writer, "erased", erasure.erased);
    write_integer(writer, "scores", erasure.scores);
    write_bool(writer, "purged", purged);
    write_object_end(writer);
    request->exchange->reply.status = purged ? 200 : 202;
    return true;
}
