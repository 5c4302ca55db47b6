/* Where a batch's patients come from. */
#include "server/api/batch.h"

#include "core/lists/list_file.h"
#include "server/api/table_body.h"

static const struct list_limits limits = {.rows = 20000000, .bytes = MIB(8192)};

static void close_file(struct request *request, void *file)
{
    (void)request;
    list_file_close(file);
}

bool batch_read_body(struct batch *batch, struct error *err)
{
    struct request *request = batch->request;
    struct table_source bytes;
    struct mapping_options options;
    struct mapping *mapping;
    struct list_file *file;
    if (!table_body_find(request, &bytes, &batch->format, err) ||
        !table_body_options(request, &options, err) ||
        !(mapping = mapping_open(batch->model, &options, request->service->vocabulary,
                                 request->arena, err)) ||
        !(file = list_file_open(bytes, batch->format, mapping, limits, err)) ||
        !request_own(batch->request, close_file, file, err))
        return false;
    batch->source = &file->source;
    batch->format = file->format;
    return true;
}
