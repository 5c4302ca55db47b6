#include "server/api/cors.h"

static const char *allowed_origin(const struct settings *settings, const struct exchange *exchange)
{
    const char *origin = exchange_header(exchange, "Origin");
    return origin && setting_lists(settings->cors_origins, origin) ? origin : NULL;
}

bool cors_is_preflight(const struct exchange *exchange)
{
    return strcmp(exchange->method, "OPTIONS") == 0 &&
           exchange_header(exchange, "Access-Control-Request-Method");
}

bool cors_preflight(struct request *request, struct error *err)
{
    struct reply *reply = &request->exchange->reply;
    if (!allowed_origin(request->service->settings, request->exchange))
        return fail(err, ERR_FORBIDDEN, "", "this origin is not in --cors-origins");
    reply->status = 204;
    reply_header(reply, "Access-Control-Allow-Methods", "GET, POST, PUT, DELETE");
    reply_header(reply, "Access-Control-Allow-Headers",
                 "Authorization, Content-Type, Content-Encoding, Idempotency-Key, If-Match");
    reply_header(reply, "Access-Control-Max-Age", "600");
    return true;
}

void cors_add_headers(const struct settings *settings, const struct exchange *exchange,
                      struct reply *reply)
{
    if (!settings->cors_origins)
        return;
    const char *origin = allowed_origin(settings, exchange);
    reply_header(reply, "Vary", "Origin");
    if (origin) {
        reply_header(reply, "Access-Control-Allow-Origin", origin);
        reply_header(reply, "Access-Control-Expose-Headers", "*");
    }
}
