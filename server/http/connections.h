/* The open connections, each with a deadline. libmicrohttpd's own time-out counts only silence, so
 * a client that sends a byte a second would never meet it. On the event loop only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_DEADLINE INT64_MAX

struct connection {
    struct connection *previous, *next;
    int socket;
    int64_t deadline_us;
    struct call *call; /* the request in progress, or NULL */
};

/* Those that were last active longest ago come first. Start from {0}. */
struct connections {
    struct connection *first, *last;
    size_t count;
};

void connections_add(struct connections *connections, struct connection *connection);
void connections_remove(struct connections *connections, struct connection *connection);

/* Whether the client has hung up. */
bool connection_is_closed(const struct connection *connection);

/* Cuts the client off. The library then finds the socket closed, and removes the connection. */
void connection_cut(struct connection *connection);

/* Cuts the connection that has been without a request for longest, if there is one. */
void connections_cut_idlest(const struct connections *connections);
