/* The door to libmicrohttpd: one event loop that reads requests, hands them to an application and
 * sends its replies. A request that waits for another thread holds no thread of its own. */
#pragma once

#include "server/http/exchange.h"

/* All of these run on the event loop, and must not block. */
struct application {
    /* The head has arrived. Sets max_body_bytes, or the refusal. */
    void (*admit)(void *context, struct exchange *exchange);
    /* The body has arrived, or was refused. True if the reply is ready. After false, the exchange
     * is the application's until it calls server_wake, and this is then called again. */
    bool (*serve)(void *context, struct exchange *exchange);
    /* Writes the reply for an exchange whose work outran the deadline, or that ran out of memory.
     * The exchange may be in use on another thread: only its head may be read. */
    void (*give_up)(void *context, const struct exchange *exchange, struct reply *reply);
    void (*release)(void *context, struct exchange *exchange);
    void (*end_turn)(void *context);
    void *context;
};

struct server_settings {
    int listener;                          /* which the server closes */
    const char *certificate, *private_key; /* PEM, or NULL for plain HTTP */
    const char *spool_folder;
    int64_t request_timeout_ms, drain_timeout_ms;
};

/* Call before any thread starts, so that the loop alone receives SIGTERM and SIGINT. */
void server_claim_signals(void);

MUST_USE struct server *server_open(const struct server_settings *settings,
                                    const struct application *application, struct error *err);

/* Serves until a signal, and then until every request that was accepted has its reply. */
void server_run(struct server *server);
void server_close(struct server *server);

/* On any thread. */
void server_wake(struct exchange *exchange);
bool server_is_draining(const struct server *server);
size_t server_connection_count(const struct server *server);
