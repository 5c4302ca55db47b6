/* Decides from a request's head alone whether its body is worth reading. */
#pragma once

#include "server/api/routes.h"

/* Finds the route and checks the key against it. */
MUST_USE bool admission_check(struct request *request, struct error *err);

/* Reads the Idempotency-Key, if the route takes one and there is one. Needs the whole body. */
MUST_USE bool admission_read_retry(struct request *request, struct error *err);
