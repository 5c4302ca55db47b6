#include "server/http/exchange.h"

#include "server/program/files.h"

#include <assert.h>
#include <sodium.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    for (size_t i = 0; i < exchange->header_count; i++)
        if (strcasecmp(exchange->headers[i].name, name) == 0)
            return exchange->headers[i].value;
    return NULL;
}

const char *exchange_query(const struct exchange *exchange, const char *name)
{
    for (size_t i = 0; i < exchange->query_count; i++)
        if (strcmp(exchange->query[i].name, name) == 0)
            return exchange->query[i].value;
    return NULL;
}

struct body *exchange_part(const struct exchange *exchange, const char *name)
{
    for (size_t i = 0; i < exchange->part_count; i++)
        if (strcmp(exchange->parts[i].field->name, name) == 0)
            return &exchange->parts[i].body;
    return NULL;
}

bool exchange_has_type(const struct exchange *exchange, const char *media_type)
{
    const char *type = exchange_header(exchange, "Content-Type");
    return type && strcspn(type, "; \t") == strlen(media_type) &&
           strncasecmp(type, media_type, strlen(media_type)) == 0;
}

char *exchange_decode(struct exchange *exchange, const char *text, size_t length, struct error *err)
{
    char *decoded = arena_alloc(&exchange->arena, length + 1, 1, err);
    for (size_t from = 0, to = 0; decoded && from < length; from++, to++) {
        decoded[to] = text[from];
        if (text[from] != '%')
            continue;
        if (length - from < 3 ||
            sodium_hex2bin((void *)&decoded[to], 1, &text[from + 1], 2, NULL, NULL, NULL) != 0 ||
            !decoded[to]) {
            fail(err, ERR_MALFORMED, "", "the URL has a bad percent-escape");
            return NULL;
        }
        from += 2;
    }
    return decoded;
}

bool body_spool(struct body *body, const char *spool_folder, struct error *err)
{
    if (body->file >= 0)
        return true;
    body->file = file_open_unnamed(spool_folder, err);
    if (body->file < 0 || !file_write_all(body->file, body->memory.data, body->memory.size, err))
        return false;
    buffer_close(&body->memory);
    return true;
}

bool body_append(struct body *body, const char *bytes, size_t size, const char *spool_folder,
                 struct error *err)
{
    body->size += size;
    if (body->file < 0 && body->size <= BODY_MEMORY_BYTES) {
        buffer_append(&body->memory, bytes, size);
        return buffer_check(&body->memory, err);
    }
    return body_spool(body, spool_folder, err) && file_write_all(body->file, bytes, size, err);
}

const char *body_view(struct body *body, struct error *err)
{
    if (body->file < 0)
        return body->memory.data ? body->memory.data : "";
    if (!body->mapping) {
        void *mapping = mmap(NULL, body->size, PROT_READ, MAP_PRIVATE, body->file, 0);
        if (mapping == MAP_FAILED)
            fail_memory(err);
        else
            body->mapping = mapping;
    }
    return body->mapping;
}

void reply_header(struct reply *reply, const char *name, const char *value)
{
    assert(reply->header_count < REPLY_MAX_HEADERS);
    reply->headers[reply->header_count++] = (struct pair){name, value};
}

void reply_clear(struct reply *reply)
{
    buffer_close(&reply->body);
    if (reply->file >= 0)
        close(reply->file);
    *reply = (struct reply){.file = -1};
}

void body_close(struct body *body)
{
    if (body->mapping)
        munmap(body->mapping, body->size);
    if (body->file >= 0)
        close(body->file);
    buffer_close(&body->memory);
}

void exchange_close(struct exchange *exchange)
{
    body_close(&exchange->body);
    for (size_t i = 0; i < exchange->part_count; i++)
        body_close(&exchange->parts[i].body);
    reply_clear(&exchange->reply);
}
