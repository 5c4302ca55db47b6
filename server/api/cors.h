/* Lets the web origins on the allow-list call from a browser. */
#pragma once

#include "server/api/request.h"

bool cors_is_preflight(const struct exchange *exchange);

/* Answers a preflight, which carries no key. */
request_step cors_preflight;

/* For every reply, errors included. */
void cors_add_headers(const struct settings *settings, const struct exchange *exchange,
                      struct reply *reply);
