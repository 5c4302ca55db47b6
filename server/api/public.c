#include "server/api/public.h"

#include "core/base/embedded.h"

extern const struct embedded_file public_files[];

static const struct pair content_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
    {".yaml", "application/yaml"},
};

/* Trusted Types, with no policy allowed, make the browser refuse to turn any text into markup. */
static const struct pair browser_rules[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Permissions-Policy", "camera=(), geolocation=(), microphone=()"},
    {"Referrer-Policy", "no-referrer"},
};

bool public_file_get(struct request *request, struct error *err)
{
    const char *last = strrchr(request->exchange->path, '/') + 1;
    const char *name = *last ? last : "index.html";
    const struct embedded_file *file = public_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    if (!file->name)
        return fail(err, ERR_NOT_FOUND, "", "there is no such file");
    struct reply *reply = &request->exchange->reply;
    reply->status = 200;
    for (size_t i = 0; i < COUNT_OF(content_types); i++)
        if (strcmp(strrchr(name, '.'), content_types[i].name) == 0)
            reply->content_type = content_types[i].value;
    for (size_t i = 0; i < COUNT_OF(browser_rules); i++)
        reply_header(reply, browser_rules[i].name, browser_rules[i].value);
    buffer_append(&reply->body, file->data, file->size);
    return true;
}
