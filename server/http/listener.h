/* The listening socket. */
#pragma once

#include "core/base/error.h"

struct listener {
    int socket;
    char address[80]; /* HOST:PORT, with the port that was really bound */
};

/* `address` is HOST:PORT or [IPV6]:PORT; port 0 takes a free one. Unless `may_expose`, only a
 * loopback address is accepted. */
MUST_USE bool listener_open(struct listener *listener, const char *address, bool may_expose,
                            struct error *err);
