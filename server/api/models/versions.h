/* A model's versions: listing, comparing and withdrawing them. */
#pragma once

#include "server/api/request.h"

request_step versions_get, artefact_get, difference_get, withdraw_post;

/* The version that the path names. */
MUST_USE struct version *version_in_path(struct request *request, struct error *err);
/* The version of the path's model that a query parameter names, or else a VERSION_… one. */
MUST_USE struct version *version_in_query(struct request *request, const char *parameter,
                                          int64_t otherwise, struct error *err);

MUST_USE bool read_dry_run(const struct request *request, bool *dry_run, struct error *err);

void version_write(struct writer *writer, const struct version *version);

/* What changes between the two, and whether it would break callers, into the reply's open object.
 */
MUST_USE bool version_compare(struct request *request, struct version *from, const struct model *to,
                              struct error *err);
