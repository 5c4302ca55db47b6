/* The pieces that FHIR replies are made of. */
#pragma once

#include "core/fhir/chart.h"
#include "server/api/scores/scoring.h"

enum { UUID_TEXT_BYTES = 37 };

struct writer *reply_fhir(struct request *request);

/* `chart`, which may be NULL, gives the resources that the result is based on. */
void write_risk_assessment(struct writer *writer, const char *key, const struct scoring *scoring,
                           const struct entry *entry, const struct chart *chart);

/* An output of a result that has some: one number at both ends, or its bounds. */
struct span risk_value(const struct result *result, size_t output);
/* Appends it as in "1.75%" or "between 0.2 and 3": to three figures, or more where three would
 * cross a band's cut. Bounds are rounded outwards. */
void risk_describe(struct buffer *text, const struct model *model, const struct output *output,
                   struct span value);

/* One of an OperationOutcome's issues. `about` names a resource or a model, or is NULL. */
void write_issue(struct writer *writer, const char *severity, const char *code, const char *text,
                 const char *about);

/* A Range, with no limit where the span has none. `unit` is a UCUM code, or NULL. */
void write_range(struct writer *writer, const char *key, struct span span, const char *unit);

enum { RESOURCE_NAME_BYTES = 96 };
/* "Type/id", or else its full URL, or NULL. */
const char *resource_name(const struct resource *resource, char name[RESOURCE_NAME_BYTES]);
void write_reference(struct writer *writer, const char *key, const struct resource *resource);

/* The bytes, but for the six bits that mark a UUID as being of version 4. */
void uuid_format(const unsigned char bytes[16], char text[UUID_TEXT_BYTES]);
