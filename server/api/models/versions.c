#include "server/api/models/versions.h"

#include "core/model/compatibility.h"
#include "core/model/difference.h"
#include "server/program/clock.h"
#include "server/program/files.h"
#include "server/store/changes.h"

struct version *version_in_path(struct request *request, struct error *err)
{
    int64_t number = 0;
    return request_integer("the version", request->parameters[1], 1, INT32_MAX, &number, err)
               ? request_version(request, request->parameters[0], number, err)
               : NULL;
}

struct version *version_in_query(struct request *request, const char *parameter, int64_t otherwise,
                                 struct error *err)
{
    const char *model = request->parameters[0];
    const char *text = exchange_query(request->exchange, parameter);
    int64_t number = otherwise;
    if (!request_integer(parameter, text, 1, INT32_MAX, &number, err))
        return NULL;
    struct version *version = request_version(request, model, number, err);
    if (!version && !text)
        fail(err, ERR_NOT_FOUND, "", "%s has no active version; name one with ?%s=N (--%s N)",
             model, parameter, parameter);
    return version;
}

bool read_dry_run(const struct request *request, bool *dry_run, struct error *err)
{
    const char *text = exchange_query(request->exchange, "dry_run");
    *dry_run = text && strcmp(text, "true") == 0;
    return !text || *dry_run || strcmp(text, "false") == 0 ||
           fail(err, ERR_MALFORMED, "", "dry_run must be true or false");
}

void version_write(struct writer *writer, const struct version *version)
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
    version_write_withdrawal(writer, version);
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
            version_write(writer, version);
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

static bool spool_artefact(void *file, struct bytes artefact, struct error *err)
{
    return file_write_all(*(const int *)file, artefact.data, artefact.size, err);
}

bool artefact_get(struct request *request, struct error *err)
{
    const struct version *version = version_in_path(request, err);
    struct database *database = version ? request_database(request, err) : NULL;
    if (!database)
        return false;
    struct reply *reply = &request->exchange->reply;
    reply_json(request, 200);
    return reply_open_file(request, err) &&
           version_use_artefact(database, version, spool_artefact, &reply->file, err);
}

bool version_compare(struct request *request, struct version *from, const struct model *to,
                     struct error *err)
{
    const struct model *model = request_model(request, from, err);
    struct writer *writer = &request->writer;
    struct error why;
    if (!model)
        return false;
    const bool compatible =
        model_is_compatible(model, to, request->service->vocabulary, request->arena, &why);
    if (!compatible && why.code != ERR_CONFLICT) {
        *err = why;
        return false;
    }
    write_integer(writer, "from", from->name.number);
    write_text(writer, "breaking", compatible ? NULL : why.detail);
    return difference_write(writer, model, to, err);
}

bool difference_get(struct request *request, struct error *err)
{
    struct version *to = version_in_path(request, err);
    struct version *from = to ? version_in_query(request, "from", VERSION_LAST_SERVED, err) : NULL;
    const struct model *model = from ? request_model(request, to, err) : NULL;
    if (!model)
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "model", to->name.model);
    write_integer(writer, "version", to->name.number);
    if (!version_compare(request, from, model, err))
        return false;
    write_object_end(writer);
    return true;
}

bool withdraw_post(struct request *request, struct error *err)
{
    const char *reason = "";
    bool breaking = false;
    const struct field fields[] = {
        {"reason", FIELD_TEXT, &reason, true},
        {"breaking", FIELD_BOOL, &breaking},
        {0},
    };
    struct version *version = version_in_path(request, err);
    if (!version || !request_fields(request, fields, err))
        return false;
    if (!reason[strspn(reason, " \t\r\n")] || strlen(reason) > REASON_MAX_BYTES)
        return fail(err, ERR_INVALID, "/reason", "must say why, in at most %d bytes",
                    REASON_MAX_BYTES);
    if (!store_withdraw(request->service->store, request->key, version, reason, breaking, err))
        return false;
    version_write(reply_json(request, 200), version);
    return true;
}
