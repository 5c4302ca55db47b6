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
    bool is_served;    /* that request was admitted, and is not just waiting to be read */
    int quiet_sweeps;
};

/* Those that were last active longest ago come first. Start from {0}. */
struct connections {
    struct connection *first, *last;
    size_t count;
};

/* Raises the process's limit on open files, and returns how many connections it allows. */
size_t connections_raise_limit(void);

void connections_add(struct connections *connections, struct connection *connection);
void connections_remove(struct connections *connections, struct connection *connection);
void connections_move_last(struct connections *connections, struct connection *connection);

/* Whether the client has hung up. */
bool connection_is_closed(const struct connection *connection);

static inline void connection_note_activity(struct connection *connection)
{
    connection->quiet_sweeps = 0;
}

/* The library misses a hang-up that arrives together with the last bytes. Ask at each sweep. */
bool connection_left_unnoticed(struct connection *connection);

/* Cuts the client off. The library then finds the socket closed, and removes the connection. */
void connection_cut(struct connection *connection);

/* Of the connections that are not being served, cuts the one that was active longest ago. */
void connections_cut_idlest(const struct connections *connections);
