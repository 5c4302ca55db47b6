/* POST /v1/assess: every model that applies to one patient, side by side. */
#pragma once

#include "server/api/request.h"

request_step assess_post;
bool assess_repeat(struct request *request, const struct entry *original, struct error *err);
