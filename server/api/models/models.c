#include "server/api/models/models.h"

#include "core/model/card.h"
#include "server/api/scores/scoring.h"
#include "server/store/provision.h"

/* The version that is or was last active or, if none has been, the latest. */
static struct version *shown_version(struct versions *versions, const char *model)
{
    struct version *served = versions_find(versions, model, VERSION_LAST_SERVED);
    return served ? served : versions_find(versions, model, VERSION_LATEST);
}

static void write_standing(struct writer *writer, struct versions *versions,
                           const struct version *version)
{
    write_integer(writer, "version", version->name.number);
    write_bool(writer, "active", version->active);
    version_write_withdrawal(writer, version);
    const struct version *later, *offered = NULL;
    for (int64_t n = version->name.number + 1;
         (later = versions_find(versions, version->name.model, n)); n++)
        if (version_is_offered(versions, later))
            offered = later;
    if (offered)
        write_integer(writer, "offered_version", offered->name.number);
}

bool models_get(struct request *request, struct error *err)
{
    struct versions *versions = request->service->store->versions;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "models");
    const struct version *first;
    for (int64_t id = 1; (first = versions_by_id(versions, id)); id++) {
        struct version *version =
            first->name.number == 1 ? shown_version(versions, first->name.model) : NULL;
        if (!version || (!version->active && !(request->key->roles & ROLE_ADMIN)))
            continue;
        const struct model *model = request_model(request, version, err);
        if (!model && err->code != ERR_STORAGE)
            return false;
        if (!model)
            continue; /* an altered artefact is not served, and hides no other */
        write_object(writer, NULL);
        summary_write(writer, model);
        write_standing(writer, versions, version);
        write_object_end(writer);
    }
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

/* An admin reads any card, and an auditor that of any version that has been in use. */
static struct version *card_version(struct request *request, struct error *err)
{
    const char *name = request->parameters[0], *text = exchange_query(request->exchange, "version");
    struct versions *versions = request->service->store->versions;
    const unsigned roles = request->key->roles;
    int64_t number = 0;
    if (!request_integer("version", text, 1, INT32_MAX, &number, err))
        return NULL;
    struct version *version =
        text ? versions_find(versions, name, number) : shown_version(versions, name);
    if (version && (roles & ROLE_ADMIN || (roles & ROLE_AUDIT && version->ever_active)))
        return version;
    return scoring_version(request, name, text, err);
}

bool model_get(struct request *request, struct error *err)
{
    struct versions *versions = request->service->store->versions;
    struct version *version = card_version(request, err);
    const struct model *model = version ? request_model(request, version, err) : NULL;
    if (!model)
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    if (!card_write(writer, model, request->arena, err))
        return false;
    write_standing(writer, versions, version);
    write_object_end(writer);
    return true;
}
