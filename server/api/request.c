#include "server/api/request.h"

#include "core/base/document.h"
#include "core/base/text.h"
#include "server/api/routes.h"
#include "server/program/files.h"
#include "server/store/changes.h"

#include <stdlib.h>

enum { MAX_JSON_VALUES = 1000000, MAX_DIGITS = 15 };

struct cleanup {
    struct cleanup *next;
    void (*close)(struct request *request, void *owned);
    void *owned;
};

bool request_continue(struct request *request, enum lane lane, request_step *step)
{
    request->lane = lane;
    request->next_step = step;
    return true;
}

bool request_own(struct request *request, void (*close)(struct request *, void *), void *owned,
                 struct error *err)
{
    struct cleanup *cleanup;
    if (!ARENA_NEW(request->arena, cleanup, 1, err)) {
        close(request, owned);
        return false;
    }
    *cleanup = (struct cleanup){request->cleanups, close, owned};
    request->cleanups = cleanup;
    return true;
}

void request_close(struct request *request)
{
    for (; request->cleanups; request->cleanups = request->cleanups->next)
        request->cleanups->close(request, request->cleanups->owned);
}

static void close_json(struct request *request, void *json)
{
    (void)request;
    json_decref(json);
}

json_t *request_json(struct request *request, struct error *err)
{
    return request_json_of(request, &request->exchange->body, err);
}

json_t *request_json_of(struct request *request, struct body *body, struct error *err)
{
    const char *text = body_view(body, err);
    json_t *json = text ? document_parse(text, body->size, MAX_JSON_VALUES, err) : NULL;
    return json && request_own(request, close_json, json, err) ? json : NULL;
}

static void close_view(struct request *request, void *document)
{
    (void)request;
    view_close(document);
}

bool request_view(struct request *request, struct view *root, struct error *err)
{
    struct body *body = &request->exchange->body;
    const char *text = body_view(body, err);
    void *document = text ? view_parse(text, body->size, root, err) : NULL;
    return document && request_own(request, close_view, document, err);
}

bool request_fields(struct request *request, const struct field *fields, struct error *err)
{
    struct place *root; /* in the arena, since the places that are read out lead back to it */
    return ARENA_NEW(request->arena, root, 1, err) && (root->json = request_json(request, err)) &&
           place_read_fields(root, fields, err);
}

bool request_integer(const char *name, const char *text, int64_t min, int64_t max, int64_t *value,
                     struct error *err)
{
    if (!text)
        return true;
    const size_t digits = strspn(text, "0123456789");
    *value = strtoll(text, NULL, 10);
    return (digits && digits <= MAX_DIGITS && !text[digits] && *value >= min && *value <= max) ||
           fail(err, ERR_MALFORMED, "", "%s must be a whole number from %lld to %lld", name,
                (long long)min, (long long)max);
}

bool request_client_scope(const struct request *request, const char **client, struct error *err)
{
    if (request->key->roles & ROLE_AUDIT)
        return !*client || keys_check_client(request->service->store->keys, *client, err);
    if (*client && strcmp(*client, request->key->client) != 0)
        return fail(err, ERR_FORBIDDEN, "", "only the role audit may search other clients");
    *client = request->key->client;
    return true;
}

bool request_check_awaited(const struct request *request, struct error *err)
{
    return !request->exchange->abandoned ||
           fail(err, ERR_OVERLOADED, "", "the request was given up before it was finished");
}

struct database *request_database(struct request *request, struct error *err)
{
    return worker_database(request->worker, err);
}

static void explain_no_model(struct versions *versions, const char *model, struct error *err)
{
    struct nearest nearest = {.typed = model};
    const struct version *other;
    for (int64_t id = 1; (other = versions_by_id(versions, id)); id++)
        if (other->name.number == 1)
            nearest_offer(&nearest, other->name.model);
    if (nearest.name)
        fail(err, ERR_NOT_FOUND, "", "there is no such model; did you mean %s?", nearest.name);
    else
        fail(err, ERR_NOT_FOUND, "", "there is no such model; GET /v1/models lists them");
}

struct version *request_version(struct request *request, const char *model, int64_t number,
                                struct error *err)
{
    struct versions *versions = request->service->store->versions;
    struct version *version = versions_find(versions, model, number);
    if (version)
        return version;
    const struct version *latest = versions_find(versions, model, VERSION_LATEST);
    const struct version *served = versions_find(versions, model, VERSION_LAST_SERVED);
    if (number == VERSION_ACTIVE && served && !version_check_usable(served, err))
        return NULL;
    if (!latest)
        explain_no_model(versions, model, err);
    else if (number == VERSION_ACTIVE)
        fail(err, ERR_NOT_FOUND, "", "%s has no active version; an admin must activate one", model);
    else
        fail(err, ERR_NOT_FOUND, "", "%s has versions 1 to %lld", model,
             (long long)latest->name.number);
    return NULL;
}

static void release_version(struct request *request, void *version)
{
    version_release(request->service->store->versions, version);
}

const struct model *request_model(struct request *request, struct version *version,
                                  struct error *err)
{
    struct versions *versions = request->service->store->versions;
    const struct model *model = version_acquire(versions, version, NULL, err);
    if (!model && request->worker) {
        struct database *database = request_database(request, err);
        model = database ? version_acquire(versions, version, database, err) : NULL;
    }
    return model && request_own(request, release_version, version, err) ? model : NULL;
}

struct entry *request_add_entry(struct request *request, const char *status, struct error *err)
{
    struct commit *commit = &request->commit;
    if (commit->entry_count == request->entry_room) {
        struct entry *entries;
        const size_t room = 2 * request->entry_room + 1;
        if (!ARENA_NEW(request->arena, entries, room, err))
            return NULL;
        if (commit->entry_count)
            memcpy(entries, commit->entries, commit->entry_count * sizeof *entries);
        commit->entries = entries;
        request->entry_room = room;
    }
    struct entry *entry = &commit->entries[commit->entry_count++];
    *entry = entry_by(request->key, request->route->action ? request->route->action : ACTION_OTHER,
                      status);
    if (commit->retry && entry == commit->entries)
        entry->retry = (struct bytes){request->retry, RETRY_BYTES};
    return entry;
}

struct writer *reply_json(struct request *request, unsigned status)
{
    struct reply *reply = &request->exchange->reply;
    reply->status = status;
    reply->content_type = "application/json";
    request->writer = (struct writer){&reply->body};
    return &request->writer;
}

bool reply_open_file(struct request *request, struct error *err)
{
    request->exchange->reply.file = file_open_unnamed(request->service->store->folder, err);
    return request->exchange->reply.file >= 0;
}

bool reply_spool(struct request *request, struct buffer *text, struct error *err)
{
    const size_t size = text->size;
    text->size = 0;
    return buffer_check(text, err) &&
           file_write_all(request->exchange->reply.file, text->data, size, err);
}
