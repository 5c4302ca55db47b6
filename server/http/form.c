#include "server/http/form.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>

enum { PARSER_BYTES = 16 << 10 };

struct form {
    struct exchange *exchange;
    const char *spool_folder;
    struct MHD_PostProcessor *parser;
    struct part *current;
    struct buffer pending; /* of the current part: a write for each packet would be slow */
};

static bool refuse_syntax(struct exchange *exchange)
{
    return !exchange->refusal.code &&
           fail(&exchange->refusal, ERR_MALFORMED, "",
                "the form is cut short or malformed: each part needs name=\"…\", in quotes, and "
                "the last must be followed by the closing boundary");
}

static bool flush(struct form *form)
{
    struct error *err = &form->exchange->refusal;
    const size_t size = form->pending.size;
    form->pending.size = 0;
    return buffer_check(&form->pending, err) &&
           (!size ||
            body_append(&form->current->body, form->pending.data, size, form->spool_folder, err));
}

static bool start_part(struct form *form, const char *name)
{
    struct exchange *exchange = form->exchange;
    const struct form_field *field = exchange->form_fields;
    while (field->name && strcmp(field->name, name) != 0)
        field++;
    if (!field->name)
        return fail(&exchange->refusal, ERR_INVALID, "", "the form's parts here are %s and %s",
                    exchange->form_fields[0].name, exchange->form_fields[1].name);
    if (exchange_part(exchange, name))
        return fail(&exchange->refusal, ERR_INVALID, "", "the part %s is repeated", field->name);
    if (!flush(form))
        return false;
    form->current = &exchange->parts[exchange->part_count++];
    *form->current = (struct part){field, {.file = -1}};
    return true;
}

static bool take_piece(struct form *form, const char *name, const char *bytes, uint64_t offset,
                       size_t size)
{
    if (!name)
        return refuse_syntax(form->exchange);
    /* The library may announce a part with no bytes before it gives its first. */
    const bool goes_on = form->current && strcmp(form->current->field->name, name) == 0 &&
                         offset == form->current->body.size + form->pending.size;
    if (!goes_on && !start_part(form, name))
        return false;
    const struct form_field *field = form->current->field;
    if (offset + size > field->max_bytes)
        return fail(&form->exchange->refusal, ERR_TOO_LARGE, "",
                    "the part %s may be at most %" PRIu64 " bytes", field->name, field->max_bytes);
    buffer_append(&form->pending, bytes, size);
    return form->pending.size < BODY_MEMORY_BYTES || flush(form);
}

static enum MHD_Result on_piece(void *form, enum MHD_ValueKind kind, const char *name,
                                const char *file_name, const char *type, const char *encoding,
                                const char *bytes, uint64_t offset, size_t size)
{
    (void)kind, (void)file_name, (void)type, (void)encoding;
    return take_piece(form, name, bytes, offset, size) ? MHD_YES : MHD_NO;
}

struct form *form_open(struct exchange *exchange, struct MHD_Connection *handle,
                       const char *spool_folder)
{
    struct form *form;
    if (!ARENA_NEW(&exchange->arena, form, 1, &exchange->refusal) ||
        !ARENA_NEW(&exchange->arena, exchange->parts, FORM_FIELDS, &exchange->refusal))
        return NULL;
    errno = 0;
    *form = (struct form){exchange, spool_folder,
                          MHD_create_post_processor(handle, PARSER_BYTES, on_piece, form)};
    if (!form->parser && errno == ENOMEM)
        fail_memory(&exchange->refusal);
    else if (!form->parser)
        fail(&exchange->refusal, ERR_MALFORMED, "",
             "the Content-Type must give the form's boundary");
    return form;
}

bool form_add(struct form *form, const char *bytes, size_t size)
{
    /* The library takes a name that it has no memory to copy for one that is absent. */
    errno = 0;
    const bool added = MHD_post_process(form->parser, bytes, size) == MHD_YES;
    if (errno == ENOMEM)
        return fail_memory(&form->exchange->refusal);
    return added || refuse_syntax(form->exchange);
}

void form_close(struct form *form)
{
    if (!form || !form->parser)
        return;
    if (MHD_destroy_post_processor(form->parser) != MHD_YES)
        refuse_syntax(form->exchange);
    form->parser = NULL;
    if (!form->exchange->refusal.code)
        flush(form);
    buffer_close(&form->pending);
}
