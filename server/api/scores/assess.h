/* POST /v1/assess: every model that applies to one patient, side by side. */
#pragma once

#include "server/api/request.h"

request_step assess_post;
bool assess_repeat(struct request *request, const struct entry *original, struct error *err);

#define ACTION_ASSESS "assess"

/* The id of the entry with the reasons of the assessment that gave this result, or an empty text if
 * there is none. */
MUST_USE bool assess_find_reasons(struct request *request, const struct entry *result,
                                  char id[ENTRY_ID_BYTES], struct error *err);
