#include "server/http/connections.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { MAX_CONNECTIONS = 16384, RESERVED_DESCRIPTORS = 128 };

/* Each connection may need a second descriptor, for a spooled body or reply. */
size_t connections_raise_limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    const size_t spare = files.rlim_cur > 2 * RESERVED_DESCRIPTORS
                             ? files.rlim_cur - RESERVED_DESCRIPTORS
                             : files.rlim_cur / 2;
    return spare * 3 / 4 < MAX_CONNECTIONS ? spare * 3 / 4 : MAX_CONNECTIONS;
}

void connections_add(struct connections *connections, struct connection *connection)
{
    connection->previous = connections->last;
    connection->next = NULL;
    *(connections->last ? &connections->last->next : &connections->first) = connection;
    connections->last = connection;
    connections->count++;
}

void connections_remove(struct connections *connections, struct connection *connection)
{
    *(connection->previous ? &connection->previous->next : &connections->first) = connection->next;
    *(connection->next ? &connection->next->previous : &connections->last) = connection->previous;
    connections->count--;
}

void connections_move_last(struct connections *connections, struct connection *connection)
{
    connections_remove(connections, connection);
    connections_add(connections, connection);
}

bool connection_is_closed(const struct connection *connection)
{
    return poll(&(struct pollfd){connection->socket, POLLRDHUP}, 1, 0) > 0;
}

/* Once is enough, after a whole sweep of silence: a later hang-up is an event of its own. */
bool connection_left_unnoticed(struct connection *connection)
{
    return connection->quiet_sweeps < 2 && ++connection->quiet_sweeps == 2 &&
           connection_is_closed(connection);
}

void connection_cut(struct connection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    connection->deadline_us = NO_DEADLINE;
}

void connections_cut_idlest(const struct connections *connections)
{
    struct connection *idle = connections->first;
    while (idle && (idle->is_served || idle->deadline_us == NO_DEADLINE))
        idle = idle->next;
    if (idle)
        connection_cut(idle);
}
