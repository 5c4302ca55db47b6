/* A request as a handler sees it.
 *
 * A handler decodes, calls core, and either replies or fails. If it adds audit entries, the reply
 * is held until they are on disk; one that needs their ids sets `respond` to write it then. The
 * dispatcher does the rest: routing, keys, limits, errors, retries and the wait. */
#pragma once

#include "core/base/place.h"
#include "core/base/view.h"
#include "server/api/service.h"

struct request;
typedef bool request_step(struct request *request, struct error *err);

enum lane {
    LANE_QUICK, /* a worker, for anything that may block for a moment */
    LANE_SLOW,  /* a background worker, with no deadline */
    LANE_LOOP,  /* the event loop: no I/O, and microseconds. A spooled body moves it to LANE_SLOW */
};

enum { REQUEST_MAX_PARAMETERS = 3 };

#define ACTION_OTHER "request" /* of a refusal on a route that has no action of its own */

struct request {
    struct job job; /* first, so that each leads to the other */
    struct service *service;
    struct exchange *exchange;
    struct arena *arena;
    const struct route *route;                      /* NULL if none matched */
    const char *parameters[REQUEST_MAX_PARAMETERS]; /* the path's {…} parts, decoded */
    const struct key *key;                          /* NULL on a public route */
    struct writer writer;                           /* into the reply's body */
    void *state;                                    /* the handler's, between its steps */

    /* Runs on the event loop once the entries are durable. */
    request_step *respond;
    struct commit commit;
    unsigned char retry[RETRY_BYTES]; /* if commit.retry is set */

    /* For an error reply. */
    const struct problem *problems;
    int64_t retry_after_s;

    /* The dispatcher's own. */
    enum { STAGE_NEW, STAGE_HANDLED, STAGE_COMMITTED, STAGE_ANSWERED } stage;
    request_step *next_step;
    enum lane lane;
    struct worker *worker;
    struct cleanup *cleanups;
    size_t entry_room;
    bool failed;
    struct error err;
};

/* Ends this step, and has `step` run next on another lane. Returns true. */
bool request_continue(struct request *request, enum lane lane, request_step *step);

/* Has `close` called when the request ends. On failure it is called at once. */
MUST_USE bool request_own(struct request *request, void (*close)(struct request *, void *),
                          void *owned, struct error *err);
void request_close(struct request *request);

/* The body as JSON, which the request owns. */
MUST_USE json_t *request_json(struct request *request, struct error *err);
/* The same for one part of a form. */
MUST_USE json_t *request_json_of(struct request *request, struct body *body, struct error *err);
/* The body as JSON, faster and read-only. */
MUST_USE bool request_view(struct request *request, struct view *root, struct error *err);
/* The body, as an object with these fields. */
MUST_USE bool request_fields(struct request *request, const struct field *fields,
                             struct error *err);

/* Reads a whole number from a path part or a query value. *value stays if text is NULL. */
MUST_USE bool request_integer(const char *name, const char *text, int64_t min, int64_t max,
                              int64_t *value, struct error *err);

/* Whose patients the caller asks about. NULL is everyone's for the role audit, and for any other
 * becomes the caller's own client, which is all that it may name. */
MUST_USE bool request_client_scope(const struct request *request, const char **client,
                                   struct error *err);

/* For long jobs: fails once the caller has left, the deadline has passed or the daemon is stopping.
 */
MUST_USE bool request_check_awaited(const struct request *request, struct error *err);

/* A read-only connection. Not on the event loop. */
MUST_USE struct database *request_database(struct request *request, struct error *err);

/* A version by its number or VERSION_ACTIVE, with an error that says what there is instead. */
MUST_USE struct version *request_version(struct request *request, const char *model, int64_t number,
                                         struct error *err);
/* The version's model, held until the request ends. On the event loop, one that is not compiled
 * gives ERR_NOT_FOUND: continue on LANE_SLOW. */
MUST_USE const struct model *request_model(struct request *request, struct version *version,
                                           struct error *err);

/* Adds an entry under the route's action and the caller's key; the first carries the idempotency
 * key. It stays where it is only until the next is added. */
MUST_USE struct entry *request_add_entry(struct request *request, const char *status,
                                         struct error *err);

/* Starts a JSON reply. The dispatcher checks the buffer afterwards. */
struct writer *reply_json(struct request *request, unsigned status);

/* Makes the reply a file in the data folder, for one that may be too long to hold in memory. */
MUST_USE bool reply_open_file(struct request *request, struct error *err);

/* Moves the text to the end of that file. */
MUST_USE bool reply_spool(struct request *request, struct buffer *text, struct error *err);
