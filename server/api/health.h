/* Whether the daemon is alive, and whether it can score. */
#pragma once

#include "server/api/request.h"

request_step health_get, ready_get;

/* False, with the reason, while it is shutting down or cannot write to the audit log. */
MUST_USE bool service_is_ready(const struct service *service, struct error *err);
