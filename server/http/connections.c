#include "server/http/connections.h"

#include <poll.h>
#include <sys/socket.h>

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

bool connection_is_closed(const struct connection *connection)
{
    return poll(&(struct pollfd){connection->socket, POLLRDHUP}, 1, 0) > 0;
}

void connection_cut(struct connection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    connection->deadline_us = NO_DEADLINE;
}

void connections_cut_idlest(const struct connections *connections)
{
    struct connection *idle = connections->first;
    while (idle && (idle->call || idle->deadline_us == NO_DEADLINE))
        idle = idle->next;
    if (idle)
        connection_cut(idle);
}
