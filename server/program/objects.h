/* Reads a file of JSON objects, one after another, without holding more than one. They may be one
 * to a line or spread over several. */
#pragma once

#include "core/base/place.h"

typedef bool object_visitor(void *context, const struct place *object, struct error *err);

/* "-" is standard input. An error says which object is at fault. */
MUST_USE bool objects_visit(const char *path, object_visitor *visit, void *context,
                            struct error *err);
