#include "server/api/models/activation.h"

#include "core/model/compatibility.h"
#include "server/api/models/versions.h"
#include "server/store/changes.h"

/* The active version's number in quotes, or "0" while there is none. */
static const char *entity_tag(struct request *request, const struct version *active,
                              struct error *err)
{
    return arena_print(request->arena, err, "\"%lld\"",
                       active ? (long long)active->name.number : 0);
}

static bool send_entity_tag(struct request *request, const struct version *active,
                            struct error *err)
{
    const char *tag = entity_tag(request, active, err);
    if (tag)
        reply_header(&request->exchange->reply, "ETag", tag);
    return tag;
}

static void write_version_number(struct writer *writer, const char *key,
                                 const struct version *version)
{
    if (version)
        write_integer(writer, key, version->name.number);
    else
        write_null(writer, key);
}

bool active_get(struct request *request, struct error *err)
{
    struct versions *versions = request->service->store->versions;
    const char *model = request->parameters[0];
    if (!request_version(request, model, VERSION_LATEST, err))
        return false;
    const struct version *active = versions_find(versions, model, VERSION_ACTIVE);
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "model", model);
    write_version_number(writer, "version", active);
    write_version_number(writer, "previous", versions_find(versions, model, VERSION_PREVIOUS));
    write_object_end(writer);
    return send_entity_tag(request, active, err);
}

static bool check_if_match(struct request *request, const struct version *active, struct error *err)
{
    const char *wanted = exchange_header(request->exchange, "If-Match");
    if (!wanted)
        return true;
    const char *tag = entity_tag(request, active, err);
    if (!tag)
        return false;
    if (!strchr(wanted, '"') && strcmp(wanted, "*") != 0)
        return fail(err, ERR_MALFORMED, "",
                    "If-Match takes a version's number in quotes, as \"1\"");
    if (setting_lists(wanted, tag) || strcmp(wanted, "*") == 0)
        return true;
    if (!active)
        return fail(err, ERR_PRECONDITION, "", "no version is active now; look, and try again");
    return fail(err, ERR_PRECONDITION, "", "version %lld is active now; look, and try again",
                (long long)active->name.number);
}

/* Going back to a version that has been approved before needs nobody else. */
static bool check_second_key(const struct request *request, const struct version *version,
                             struct error *err)
{
    return !request->service->settings->second_key || version->ever_active ||
           version->uploaded_by != request->key->id ||
           fail(err, ERR_FORBIDDEN, "",
                "this key uploaded the version, so another must activate it");
}

/* A withdrawn version's callers are still out there, so they count too. */
static bool check_callers(struct request *request, const struct model *next, struct error *err)
{
    struct version *served =
        versions_find(request->service->store->versions, next->name, VERSION_LAST_SERVED);
    if (!served)
        return true;
    const struct model *model = request_model(request, served, err);
    if (model &&
        model_is_compatible(model, next, request->service->vocabulary, request->arena, err))
        return true;
    if (err->code == ERR_CONFLICT)
        fail(err, ERR_CONFLICT, "",
             "this version would break callers: %s. Send \"breaking\": true (--breaking) to "
             "activate it anyway",
             err->detail);
    return false;
}

static struct version *read_wanted(struct request *request, bool *breaking, struct error *err)
{
    int64_t number = 0;
    const struct field fields[] = {
        {"version", FIELD_INTEGER, &number, true},
        {"breaking", FIELD_BOOL, breaking},
        {0},
    };
    if (!request_fields(request, fields, err))
        return NULL;
    if (number >= 1)
        return request_version(request, request->parameters[0], number, err);
    fail(err, ERR_INVALID, "/version", "must be 1 or more");
    return NULL;
}

static bool activate(struct request *request, struct version *version, const struct version *active,
                     struct error *err)
{
    if (store_activate(request->service->store, request->key, version, active, err))
        return true;
    if (err->code == ERR_CONFLICT && exchange_header(request->exchange, "If-Match"))
        err->code = ERR_PRECONDITION;
    return false;
}

bool active_put(struct request *request, struct error *err)
{
    bool dry_run, breaking = false;
    struct version *version = read_wanted(request, &breaking, err);
    if (!version || !read_dry_run(request, &dry_run, err) || !version_check_usable(version, err))
        return false;
    const struct version *active =
        versions_find(request->service->store->versions, version->name.model, VERSION_ACTIVE);
    if (!check_if_match(request, active, err) || !check_second_key(request, version, err))
        return false;
    /* Compiled before the switch, so that no score waits for it. */
    const struct model *model = request_model(request, version, err);
    if (!model || (!breaking && active != version && !check_callers(request, model, err)) ||
        (!dry_run && active != version && !activate(request, version, active, err)))
        return false;
    version_write(reply_json(request, 200), version);
    return send_entity_tag(request, dry_run ? active : version, err);
}
