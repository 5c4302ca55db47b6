/* A batch's reply: its rows in a file, and its id and counts in the headers. */
#include "server/api/lists/batch.h"

#include <ctype.h>
#include <inttypes.h>

enum { MAX_HEADER_BYTES = 1000, MAX_NAME_BYTES = 80 };

bool batch_reply_open(struct batch *batch, struct error *err)
{
    struct request *request = batch->request;
    if (!sheet_open(&batch->sheet, batch->model, batch->format, batch->version->name.number,
                    request->arena, err) ||
        !reply_open_file(request, err))
        return false;
    struct buffer header = {0};
    sheet_write_header(&batch->sheet, &header);
    const bool written = reply_spool(batch->request, &header, err);
    buffer_close(&header);
    return written;
}

/* Adds an item to a list with commas, percent-encoded. A list that is too long ends with "...". */
static bool add_name(struct buffer *header, const char *name)
{
    buffer_text(header, header->size ? ", " : "");
    if (header->size > MAX_HEADER_BYTES) {
        buffer_text(header, "...");
        return false;
    }
    for (size_t i = 0; name[i] && (i < MAX_NAME_BYTES || (name[i] & 0xc0) == 0x80); i++) {
        const unsigned char byte = (unsigned char)name[i];
        if (isalnum(byte) || strchr("-._~", byte))
            buffer_byte(header, byte);
        else
            buffer_print(header, "%%%02X", byte);
    }
    return true;
}

void batch_unused_header(const char *const *names, struct buffer *header)
{
    while (names && *names && add_name(header, *names))
        names++;
}

static bool add_count(struct buffer *header, const char *name, uint64_t count)
{
    if (!add_name(header, name))
        return false;
    buffer_print(header, "=%" PRIu64, count);
    return true;
}

/* Empties the buffer for the next. */
static bool add_header(struct request *request, const char *name, struct buffer *value,
                       struct error *err)
{
    const char *copy = arena_copy(request->arena, value->data, value->size, err);
    if (copy && value->size)
        reply_header(&request->exchange->reply, name, copy);
    value->size = 0;
    return copy && buffer_check(value, err);
}

static bool add_counts(const struct batch *batch, struct buffer *value, struct error *err)
{
    const struct tally *tally = &batch->tally;
    const struct bands *bands = &batch->model->bands;
    add_count(value, "rows", tally->rows);
    for (size_t i = 0; i < COUNT_OF(tally->statuses); i++)
        add_count(value, status_names[i], tally->statuses[i]);
    add_count(value, "erased", tally->erased);
    add_count(value, "to_ask", tally->to_ask);
    if (!add_header(batch->request, "Oncorisk-Counts", value, err))
        return false;
    for (size_t i = 0; i < bands->count && add_count(value, bands->names[i], tally->bands[i]);)
        i++;
    return add_header(batch->request, "Oncorisk-Bands", value, err);
}

bool batch_reply_finish(struct batch *batch, const char *unused, struct error *err)
{
    struct request *request = batch->request;
    struct reply *reply = &request->exchange->reply;
    char id[ENTRY_ID_BYTES];
    entry_id(&batch->first, id);
    const char *location = arena_print(request->arena, err, "/v1/batches/%s", id);
    if (!location)
        return false;
    reply->status = 200;
    reply->content_type =
        batch->format == TABLE_CSV ? "text/csv; charset=utf-8" : "application/x-ndjson";
    reply_header(reply, "Location", location);
    reply_header(reply, "Oncorisk-Batch-Id", strrchr(location, '/') + 1);
    if (unused && *unused)
        reply_header(reply, "Oncorisk-Unused-Columns", unused);
    /* In a header, since the rows are the same bytes whenever they are read. */
    if (batch->version->withdrawn)
        reply_header(reply, "Oncorisk-Withdrawn", "true");
    struct buffer value = {0};
    const bool added = add_counts(batch, &value, err);
    buffer_close(&value);
    return added;
}
