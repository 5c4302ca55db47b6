/* The checks on a request's head that libmicrohttpd 0.9.75 leaves out. */
#pragma once

#include "server/http/exchange.h"

#define LENGTH_CHUNKED UINT64_MAX

/* The length that the request declares for its body. It fails where a proxy in front could read
 * the body's end differently from us. */
MUST_USE bool framing_length(const struct exchange *exchange, uint64_t *length, struct error *err);
