/* How often each key may call. The event loop's own. Start from (struct rates){0}. */
#pragma once

#include "core/base/buffer.h"

struct rates {
    struct buffer paid_until_us; /* int64_t, by key id */
};

struct request;

/* Counts the request, or fails with ERR_RATE_LIMITED and sets its retry_after_s. */
MUST_USE bool rates_admit(struct request *request, struct error *err);
void rates_close(struct rates *rates);
