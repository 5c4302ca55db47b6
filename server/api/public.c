#include "server/api/public.h"

#include "core/base/embedded.h"

extern const struct embedded_file public_files[];

bool public_file_get(struct request *request, struct error *err)
{
    const char *name = strrchr(request->exchange->path, '/') + 1;
    const struct embedded_file *file = public_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    if (!file->name)
        return fail(err, ERR_NOT_FOUND, "", "there is no such file");
    struct reply *reply = &request->exchange->reply;
    reply->status = 200;
    reply->content_type = "application/yaml";
    buffer_append(&reply->body, file->data, file->size);
    return true;
}
