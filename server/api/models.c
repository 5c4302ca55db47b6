#include "server/api/models.h"

#include "core/model/card.h"
#include "server/api/scoring.h"
#include "server/store/provision.h"

/* The active version or, while there is none, the latest. */
static struct version *shown_version(struct versions *versions, const char *model)
{
    struct version *active = versions_find(versions, model, VERSION_ACTIVE);
    return active ? active : versions_find(versions, model, VERSION_LATEST);
}

static void write_standing(struct writer *writer, struct versions *versions,
                           const struct version *version)
{
    write_integer(writer, "version", version->name.number);
    write_bool(writer, "active", version->active);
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

bool model_get(struct request *request, struct error *err)
{
    struct versions *versions = request->service->store->versions;
    const char *name = request->parameters[0],
               *number = exchange_query(request->exchange, "version");
    struct version *version =
        !number && request->key->roles & ROLE_ADMIN ? shown_version(versions, name) : NULL;
    if (!version)
        version = scoring_version(request, name, number, err);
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
