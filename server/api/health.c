#include "server/api/health.h"

bool health_get(struct request *request, struct error *err)
{
    (void)err;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "status", "ok");
    write_object_end(writer);
    return true;
}

bool service_is_ready(const struct service *service, struct error *err)
{
    if (server_is_draining(service->server))
        return fail(err, ERR_OVERLOADED, "", "the daemon is shutting down");
    return !journal_figures(service->store->journal)->failing ||
           fail(err, ERR_STORAGE, "", "the audit log cannot be written");
}

bool ready_get(struct request *request, struct error *err)
{
    return service_is_ready(request->service, err) && health_get(request, err);
}
