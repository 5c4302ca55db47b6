/* One HTTP request and its reply, with no trace of the library that carries them.
 *
 * Everything is copied out of the connection, so an exchange can outlive a client that has gone.
 * One thread uses it at a time: the event loop, except while the application has deferred it. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"

#include <stdatomic.h>

struct pair {
    const char *name, *value;
};

/* A body up to this size is held in memory, and a larger one in an unnamed file. */
#define BODY_MEMORY_BYTES KIB(64)

struct body {
    uint64_t size;
    struct buffer memory;
    int file; /* or -1 */
    void *mapping;
};

/* A part that a multipart form may have. A table of them has FORM_FIELDS, and ends with {0}. */
struct form_field {
    const char *name;
    uint64_t max_bytes;
};
enum { FORM_FIELDS = 2 };

struct part {
    const struct form_field *field;
    struct body body;
};

enum { REPLY_MAX_HEADERS = 20 };

struct reply {
    unsigned status; /* 0 until there is one */
    const char *content_type;
    struct buffer body;
    int file; /* sent whole in place of body, and then closed; or -1 */
    struct pair headers[REPLY_MAX_HEADERS];
    size_t header_count;
};

struct exchange {
    const char *method;
    const char *path; /* as sent: split it, then use exchange_decode */
    const struct pair *headers, *query;
    size_t header_count, query_count;
    struct body body;   /* empty in a form */
    struct part *parts; /* of a form, in the order sent */
    size_t part_count;
    struct reply reply;
    struct arena arena;
    int64_t started_us;

    /* Once its code is set, by either side, the rest of the body is dropped. */
    struct error refusal;
    uint64_t max_body_bytes;
    const struct form_field *form_fields; /* set by the application to have the body split */
    bool unhurried;        /* the deadline does not run while the application works on it */
    atomic_bool abandoned; /* no one will read the reply, so long work should stop */
    void *application;
};

/* NULL if absent. Header names match in any case; query values are decoded. */
const char *exchange_header(const struct exchange *exchange, const char *name);
const char *exchange_query(const struct exchange *exchange, const char *name);

/* NULL if the form has no such part. */
struct body *exchange_part(const struct exchange *exchange, const char *name);

/* Whether the Content-Type is this media type, whatever its parameters. */
bool exchange_has_type(const struct exchange *exchange, const char *media_type);

/* Undoes percent-encoding, into the arena. A NUL or a stray % is ERR_MALFORMED. */
MUST_USE char *exchange_decode(struct exchange *exchange, const char *text, size_t length,
                               struct error *err);

MUST_USE bool body_append(struct body *body, const char *bytes, size_t size,
                          const char *spool_folder, struct error *err);
/* Moves the body to its file, if it is still in memory. */
MUST_USE bool body_spool(struct body *body, const char *spool_folder, struct error *err);
/* The whole body as one range. Reading a spooled one this way counts towards resident memory, so
 * stream from body->file where that matters. */
MUST_USE const char *body_view(struct body *body, struct error *err);
void body_close(struct body *body);

/* Both texts must last as long as the exchange. */
void reply_header(struct reply *reply, const char *name, const char *value);
/* Forgets a reply that was begun. */
void reply_clear(struct reply *reply);

/* Releases all but the arena. */
void exchange_close(struct exchange *exchange);
