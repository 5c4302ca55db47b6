/* Every call that the daemon answers. Tests hold this table and openapi.yaml to each other. */
#pragma once

#include "server/api/request.h"

/* Beside the bits of enum role. Zero admits nobody, so a row that forgets its roles is closed. */
enum { ROLES_PUBLIC = 1 << 8 };

/* Writes an error reply's content type and body. */
typedef void error_writer(struct reply *reply, const struct error *err,
                          const struct problem *problems);

struct route {
    const char *method;
    const char *path; /* spelled as in openapi.yaml */
    unsigned roles;   /* any one of them will do */
    request_step *handle;
    enum lane lane;
    uint64_t max_body_bytes;
    const char *query;  /* the parameters that it takes, separated by spaces */
    const char *action; /* in the audit log, where its refusals are then recorded too */
    /* Makes it take an Idempotency-Key: writes the reply that `original` was given. On LANE_SLOW
     * if the route is, and else on LANE_QUICK. */
    bool (*repeat)(struct request *request, const struct entry *original, struct error *err);
    error_writer *write_error;     /* if not RFC 9457 */
    bool takes_jwt;                /* from a CDS client, as well as a key */
    const char *repeatable;        /* those of `query` that may be given more than once */
    const struct form_field *form; /* if it also takes multipart/form-data */
};

extern const struct route routes[]; /* ends with {0} */

/* Sets the request's route and parameters, or fails with ERR_NOT_FOUND or ERR_METHOD. */
MUST_USE bool route_find(struct request *request, struct error *err);

/* The route's own, or that of the interface which an unknown path is under, or else the one that
 * the client asks for. `route` may be NULL. */
error_writer *route_error_writer(const struct route *route, const struct exchange *exchange);

/* The methods that the request's path takes, for an Allow header; "" if none. */
const char *route_methods(struct request *request);
