#include "server/api/lists/preview.h"

#include "core/lists/preview.h"
#include "server/api/lists/table_body.h"
#include "server/api/scores/scoring.h"

bool preview_post(struct request *request, struct error *err)
{
    struct version *version = scoring_version(request, request->parameters[0],
                                              exchange_query(request->exchange, "version"), err);
    const struct model *model = version ? request_model(request, version, err) : NULL;
    struct table_source bytes;
    enum table_format format;
    struct mapping_options options;
    if (!model || !table_body_find(request, &bytes, &format, err) ||
        !table_body_options(request, &options, err))
        return false;
    struct mapping *mapping =
        mapping_open(model, &options, request->service->vocabulary, request->arena, err);
    if (!mapping)
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    const bool written = preview_write(writer, bytes, format, mapping, err);
    write_object_end(writer);
    return written;
}
