#include "server/http/listener.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PORT = 65535 };

static struct addrinfo *resolve(const char *address, struct error *err)
{
    const char *colon = strrchr(address, ':');
    const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!digits || colon == address || colon[1 + digits] ||
        strtol(colon + 1, NULL, 10) > MAX_PORT) {
        fail(err, ERR_INVALID, "", "--listen takes HOST:PORT, such as 127.0.0.1:8080");
        return NULL;
    }
    const int bracket = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int status = getaddrinfo(host, colon + 1, &hints, &found);
    if (status != 0)
        fail(err, ERR_INVALID, "", "cannot listen on %s: %s", address, gai_strerror(status));
    return status == 0 ? found : NULL;
}

static bool is_loopback(const struct addrinfo *info)
{
    const void *address = info->ai_addr;
    if (info->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool bind_socket(struct listener *listener, const struct addrinfo *info)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[INET6_ADDRSTRLEN + 16], port[8];
    listener->socket = socket(info->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener->socket < 0 ||
        setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener->socket, info->ai_addr, info->ai_addrlen) != 0 ||
        listen(listener->socket, SOMAXCONN) != 0 ||
        getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    const bool six = info->ai_family == AF_INET6;
    snprintf(listener->address, sizeof listener->address, "%s%s%s:%s", six ? "[" : "", host,
             six ? "]" : "", port);
    return true;
}

bool listener_open(struct listener *listener, const char *address, bool may_expose,
                   struct error *err)
{
    listener->socket = -1;
    struct addrinfo *info = resolve(address, err);
    if (!info)
        return false;
    const bool listening =
        may_expose || is_loopback(info)
            ? bind_socket(listener, info) || fail_errno(err, "listen on", address)
            : fail(err, ERR_INVALID, "",
                   "%s is not a loopback address, so patient data would cross the network in "
                   "the clear: give --tls-cert and --tls-key, or --behind-proxy",
                   address);
    freeaddrinfo(info);
    if (!listening && listener->socket >= 0) {
        close(listener->socket);
        listener->socket = -1;
    }
    return listening;
}
