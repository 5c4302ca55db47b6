#include "server/api/lists/table_body.h"

/* Browsers and curl give a file any of the later types. A workbook gets the reader's advice. */
static const struct {
    const char *type;
    enum table_format format;
} media_types[] = {
    {"text/csv", TABLE_CSV},
    {"text/tab-separated-values", TABLE_CSV},
    {"application/x-ndjson", TABLE_NDJSON},
    {"application/gzip", TABLE_DETECT},
    {"application/x-gzip", TABLE_DETECT},
    {"text/plain", TABLE_DETECT},
    {"application/octet-stream", TABLE_DETECT},
    {"application/x-www-form-urlencoded", TABLE_DETECT},
    {"application/vnd.ms-excel", TABLE_DETECT},
    {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", TABLE_DETECT},
};

static bool find_format(const struct exchange *exchange, enum table_format *format,
                        struct error *err)
{
    const char *encoding = exchange_header(exchange, "Content-Encoding");
    if (encoding && !setting_lists("gzip x-gzip identity", encoding))
        return fail(err, ERR_UNSUPPORTED, "", "the only Content-Encoding that is read is gzip");
    *format = TABLE_DETECT;
    for (size_t i = 0; i < COUNT_OF(media_types); i++) {
        if (exchange_has_type(exchange, media_types[i].type)) {
            *format = media_types[i].format;
            return true;
        }
    }
    return !exchange_header(exchange, "Content-Type") ||
           fail(err, ERR_UNSUPPORTED, "", "send the list as text/csv or application/x-ndjson");
}

static bool query_values(struct request *request, const char *name, struct texts *texts,
                         struct error *err)
{
    const struct exchange *exchange = request->exchange;
    const char **items;
    if (!ARENA_NEW(request->arena, items, exchange->query_count, err))
        return false;
    *texts = (struct texts){items};
    for (size_t i = 0; i < exchange->query_count; i++)
        if (strcmp(exchange->query[i].name, name) == 0)
            items[texts->count++] = exchange->query[i].value;
    return true;
}

struct table_source table_source_of(const struct body *body)
{
    if (body->file >= 0)
        return (struct table_source){.file = body->file};
    return (struct table_source){.bytes = body->size ? body->memory.data : "", .size = body->size};
}

bool table_body_find(struct request *request, struct table_source *source,
                     enum table_format *format, struct error *err)
{
    *source = table_source_of(&request->exchange->body);
    return find_format(request->exchange, format, err);
}

bool table_body_options(struct request *request, struct mapping_options *options, struct error *err)
{
    *options = (struct mapping_options){.decimal = exchange_query(request->exchange, "decimal")};
    return query_values(request, "column", &options->columns, err) &&
           query_values(request, "value", &options->values, err) &&
           query_values(request, "set", &options->constants, err) &&
           query_values(request, "missing", &options->missing, err);
}
