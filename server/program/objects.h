/* Reads a file of JSON objects, one after another, without holding more than one.
 *
 * "-" is standard input. An error says which object is at fault. */
#pragma once

#include "core/base/place.h"
#include "core/base/view.h"

/* The objects may be one to a line, or spread over several. */
typedef bool object_visitor(void *context, const struct place *object, struct error *err);
MUST_USE bool objects_visit(const char *path, object_visitor *visit, void *context,
                            struct error *err);

/* Several times faster, for objects that are one to a line of up to 1 MiB. */
typedef bool line_visitor(void *context, struct view object, struct error *err);
MUST_USE bool objects_visit_lines(const char *path, line_visitor *visit, void *context,
                                  struct error *err);
