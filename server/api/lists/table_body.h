/* A request whose body is a table. */
#pragma once

#include "core/lists/mapping.h"
#include "server/api/request.h"

struct table_source table_source_of(const struct body *body);

/* Where the bytes are, and their format by the Content-Type. */
MUST_USE bool table_body_find(struct request *request, struct table_source *source,
                              enum table_format *format, struct error *err);

/* From the query's column, value, set, missing and decimal. */
MUST_USE bool table_body_options(struct request *request, struct mapping_options *options,
                                 struct error *err);
