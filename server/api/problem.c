#include "server/api/problem.h"

#include "core/model/explain.h"

#include <stdio.h>

/* Without a default, so that a new code does not compile until it is mapped. */
struct problem_type problem_type_of(enum error_code code)
{
    switch (code) {
    case ERR_MALFORMED:
        return (struct problem_type){400, "malformed", "The request cannot be read"};
    case ERR_UNAUTHENTICATED:
        return (struct problem_type){401, "unauthenticated", "A valid key is required"};
    case ERR_FORBIDDEN:
        return (struct problem_type){403, "forbidden", "This key may not do that"};
    case ERR_NOT_FOUND:
        return (struct problem_type){404, "not-found", "Not found"};
    case ERR_METHOD:
        return (struct problem_type){405, "method-not-allowed", "Method not allowed"};
    case ERR_CONFLICT:
        return (struct problem_type){409, "conflict", "That conflicts with the current state"};
    case ERR_GONE:
        return (struct problem_type){410, "gone", "No longer available"};
    case ERR_PRECONDITION:
        return (struct problem_type){412, "precondition-failed", "A precondition is not met"};
    case ERR_TOO_LARGE:
        return (struct problem_type){413, "too-large", "The request is too large"};
    case ERR_UNSUPPORTED:
        return (struct problem_type){415, "unsupported-format", "That format is not read here"};
    case ERR_INVALID:
        return (struct problem_type){422, "invalid", "The request has invalid fields"};
    case ERR_NOT_APPLICABLE:
        return (struct problem_type){422, "not-applicable",
                                     "The model does not apply to this patient"};
    case ERR_RATE_LIMITED:
        return (struct problem_type){429, "rate-limited", "Too many requests"};
    case ERR_UPSTREAM:
        return (struct problem_type){502, "upstream", "Another server failed"};
    case ERR_STORAGE:
        return (struct problem_type){503, "storage", "The store cannot be used"};
    case ERR_OVERLOADED:
    case ERR_NO_MEMORY:
        break;
    }
    return (struct problem_type){503, "unavailable", "The service cannot take this now"};
}

void problem_write(struct reply *reply, const struct error *err, const struct problem *problems)
{
    const struct problem_type type = problem_type_of(err->code);
    char uri[64], detail[sizeof err->field + sizeof err->detail + 2];
    snprintf(uri, sizeof uri, "urn:oncorisk:problem:%s", type.name);
    error_describe(err, detail, sizeof detail);
    struct writer writer = {&reply->body};
    reply->content_type = "application/problem+json";
    write_object(&writer, NULL);
    write_text(&writer, "type", uri);
    write_text(&writer, "title", type.title);
    write_integer(&writer, "status", type.status);
    write_text(&writer, "detail", detail);
    if (problems || err->field[0] || type.status == 422)
        problems_write(&writer, "errors", problems ? problems : &(struct problem){.error = *err});
    write_object_end(&writer);
}
