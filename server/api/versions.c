#include "server/api/versions.h"

#include "core/model/compatibility.h"
#include "server/program/clock.h"
#include "server/program/files.h"
#include "server/store/changes.h"

static void write_version(struct writer *writer, const struct version *version)
{
    write_object(writer, NULL);
    write_text(writer, "model", version->name.model);
    write_integer(writer, "version", version->name.number);
    write_hex(writer, "sha256", version->name.sha256, sizeof version->name.sha256);
    write_bool(writer, "active", version->active);
    write_bool(writer, "ever_active", version->ever_active);
    write_time(writer, "uploaded_at", version->uploaded_at_ms);
    if (version->uploaded_by)
        write_integer(writer, "uploaded_by", version->uploaded_by);
    else
        write_null(writer, "uploaded_by");
    write_object_end(writer);
}

bool versions_get(struct request *request, struct error *err)
{
    const char *name = request->parameters[0];
    if (!request_version(request, name, VERSION_LATEST, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "versions");
    const struct version *version;
    for (int64_t id = 1; (version = versions_by_id(request->service->store->versions, id)); id++)
        if (strcmp(version->name.model, name) == 0)
            write_version(writer, version);
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

bool version_post(struct request *request, struct error *err)
{
    struct body *body = &request->exchange->body;
    const char *artefact = body_view(body, err);
    struct model *model = artefact ? model_open(artefact, body->size, err) : NULL;
    if (!model)
        return false;
    if (strcmp(model->name, request->parameters[0]) != 0) {
        fail(err, ERR_INVALID, "/name", "is %s, and must be the model that the URL names",
             model->name);
        model_close(model);
        return false;
    }
    struct version *version;
    bool added;
    if (!store_add_version(request->service->store, request->key, model,
                           (struct bytes){(const void *)artefact, body->size}, &version, &added,
                           err))
        return false;
    write_version(reply_json(request, added ? 201 : 200), version);
    return true;
}

static bool spool_artefact(void *file, struct bytes artefact, struct error *err)
{
    return file_write_all(*(const int *)file, artefact.data, artefact.size, err);
}

bool artefact_get(struct request *request, struct error *err)
{
    int64_t number = 0;
    if (!request_integer("the version", request->parameters[1], 1, INT32_MAX, &number, err))
        return false;
    const struct version *version = request_version(request, request->parameters[0], number, err);
    struct database *database = version ? request_database(request, err) : NULL;
    if (!database)
        return false;
    struct reply *reply = &request->exchange->reply;
    reply_json(request, 200);
    reply->file = file_open_unnamed(request->service->store->folder, err);
    return reply->file >= 0 &&
           version_use_artefact(database, version, spool_artefact, &reply->file, err);
}

static bool check_callers(struct request *request, struct version *current,
                          const struct model *next, struct error *err)
{
    const struct model *model = request_model(request, current, err);
    if (model &&
        model_is_compatible(model, next, request->service->vocabulary, request->arena, err))
        return true;
    if (err->code == ERR_CONFLICT)
        fail(err, ERR_CONFLICT, "",
             "this version would break callers: %s. Send \"breaking\": true to activate it anyway",
             err->detail);
    return false;
}

bool active_put(struct request *request, struct error *err)
{
    int64_t number = 0;
    bool breaking = false;
    const struct field fields[] = {
        {"version", FIELD_INTEGER, &number, true},
        {"breaking", FIELD_BOOL, &breaking},
        {0},
    };
    if (!request_fields(request, fields, err))
        return false;
    if (number < 1)
        return fail(err, ERR_INVALID, "/version", "must be 1 or more");
    struct store *store = request->service->store;
    struct version *version = request_version(request, request->parameters[0], number, err);
    /* Compiled before the switch, so that no score waits for it. */
    const struct model *model = version ? request_model(request, version, err) : NULL;
    if (!model)
        return false;
    struct version *current = versions_find(store->versions, version->name.model, VERSION_ACTIVE);
    if (current != version &&
        ((current && !breaking && !check_callers(request, current, model, err)) ||
         !store_activate(store, request->key, version, current, err)))
        return false;
    write_version(reply_json(request, 200), version);
    return true;
}
