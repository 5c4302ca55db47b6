#include "server/api/fhir/elements.h"

#include "core/base/number.h"
#include "server/api/fhir/fhir.h"

#include <math.h>
#include <sodium.h>

#define FHIR_JSON "application/fhir+json"

static double quality_of(const char *accept, const char *media_type)
{
    const char *found = strcasestr(accept, media_type);
    if (!found)
        return 0;
    const char *weight = memmem(found, strcspn(found, ","), "q=", 2);
    double quality;
    return weight && number_parse(weight + 2, strcspn(weight + 2, ",; "), &quality) ? quality : 1;
}

bool fhir_is_preferred(const struct exchange *exchange)
{
    const char *accept = exchange_header(exchange, "Accept");
    if (!accept)
        return false;
    const double quality = quality_of(accept, FHIR_JSON);
    return quality > 0 && quality >= quality_of(accept, "application/json");
}

struct writer *reply_fhir(struct request *request)
{
    struct writer *writer = reply_json(request, 200);
    request->exchange->reply.content_type = FHIR_JSON;
    return writer;
}

void write_issue(struct writer *writer, const char *severity, const char *code, const char *text,
                 const char *about)
{
    write_object(writer, NULL);
    write_text(writer, "severity", severity);
    write_text(writer, "code", code);
    write_object(writer, "details");
    write_text(writer, "text", text);
    write_object_end(writer);
    write_optional_text(writer, "diagnostics", about);
    write_object_end(writer);
}

static const char *issue_type(enum error_code code)
{
    static const char *const types[] = {
        [ERR_MALFORMED] = "structure",
        [ERR_INVALID] = "invalid",
        [ERR_NOT_APPLICABLE] = "business-rule",
        [ERR_UNSUPPORTED] = "not-supported",
        [ERR_TOO_LARGE] = "too-long",
        [ERR_NOT_FOUND] = "not-found",
        [ERR_GONE] = "deleted",
        [ERR_CONFLICT] = "conflict",
        [ERR_PRECONDITION] = "required",
        [ERR_UNAUTHENTICATED] = "login",
        [ERR_FORBIDDEN] = "forbidden",
        [ERR_METHOD] = "not-supported",
        [ERR_RATE_LIMITED] = "throttled",
    };
    return code < COUNT_OF(types) && types[code] ? types[code] : "transient";
}

void fhir_error(struct reply *reply, const struct error *err, const struct problem *problems)
{
    const struct problem only = {.error = *err};
    struct writer writer = {&reply->body};
    reply->content_type = FHIR_JSON;
    write_object(&writer, NULL);
    write_text(&writer, "resourceType", "OperationOutcome");
    write_array(&writer, "issue");
    for (const struct problem *problem = problems ? problems : &only; problem;
         problem = problem->next) {
        char text[sizeof *err + 2];
        error_describe(&problem->error, text, sizeof text);
        write_issue(&writer, "error", issue_type(problem->error.code), text, NULL);
    }
    write_array_end(&writer);
    write_object_end(&writer);
}

static void write_limit(struct writer *writer, const char *key, double value, const char *unit)
{
    if (!isfinite(value))
        return;
    write_object(writer, key);
    write_number(writer, "value", value);
    if (unit) {
        write_text(writer, "unit", strcmp(unit, "a") == 0 ? "years" : unit);
        write_text(writer, "system", "http://unitsofmeasure.org");
        write_text(writer, "code", unit);
    }
    write_object_end(writer);
}

void write_range(struct writer *writer, const char *key, struct span span, const char *unit)
{
    write_object(writer, key);
    write_limit(writer, "low", span.low, unit);
    write_limit(writer, "high", span.high, unit);
    write_object_end(writer);
}

const char *resource_name(const struct resource *resource, char name[RESOURCE_NAME_BYTES])
{
    if (!resource->id)
        return resource->full_url && *resource->full_url ? resource->full_url : NULL;
    stpcpy(stpcpy(stpcpy(name, resource->type), "/"), resource->id);
    return name;
}

void write_reference(struct writer *writer, const char *key, const struct resource *resource)
{
    char room[RESOURCE_NAME_BYTES];
    const char *name = resource_name(resource, room);
    write_object(writer, key);
    write_text(writer, name ? "reference" : "display", name ? name : resource->type);
    write_object_end(writer);
}

void uuid_format(const unsigned char bytes[16], char text[UUID_TEXT_BYTES])
{
    static const size_t groups[] = {4, 2, 2, 2, 6};
    unsigned char marked[16];
    memcpy(marked, bytes, sizeof marked);
    marked[6] = (unsigned char)(0x40 | (marked[6] & 0x0f));
    marked[8] = (unsigned char)(0x80 | (marked[8] & 0x3f));
    for (size_t i = 0, done = 0; i < COUNT_OF(groups); done += groups[i++]) {
        if (i)
            text[2 * done + i - 1] = '-';
        sodium_bin2hex(text + 2 * done + i, 2 * groups[i] + 1, marked + done, groups[i]);
    }
}
