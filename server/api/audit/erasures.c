#include "server/api/audit/erasures.h"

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

static bool erase_ids(struct request *request, struct erasure *erasure, const struct place *list,
                      struct error *err)
{
    const char **ids = place_texts(list, request->arena, err);
    for (size_t i = 0; ids && ids[i]; i++) {
        const struct place id = place_item(list, i);
        if (!entry_id_number(ids[i]))
            return place_fail(&id, err, "must be an entry's id, such as 17-9c41e2a07b");
    }
    return ids && erasure_of_ids(erasure, ids, err);
}

static bool erase(struct request *request, struct erasure *erasure, struct error *err)
{
    const char *client = NULL, *subject = NULL;
    struct place ids = {0};
    const struct field fields[] = {
        {"client", FIELD_TEXT, &client},
        {"subject", FIELD_TEXT, &subject},
        {"ids", FIELD_ARRAY, &ids},
        {0},
    };
    if (!request_fields(request, fields, err))
        return false;
    if (ids.json ? client || subject : !client || !subject)
        return fail(err, ERR_INVALID, "", "give client and subject, or else ids alone");
    if (ids.json)
        return erase_ids(request, erasure, &ids, err);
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
