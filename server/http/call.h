/* One request on its way through libmicrohttpd: its head, its body, the wait for the application
 * and its reply. Private to this folder, and on the event loop only. */
#pragma once

#include "server/http/connections.h"
#include "server/http/server.h"

#include <microhttpd.h>
#include <pthread.h>

enum { MAX_HEAD_BYTES = 8192, SPARE_ARENAS = 128 };

struct call {
    struct exchange exchange; /* first, so that each leads to the other */
    struct server *server;
    struct connection *connection; /* NULL once the library has finished with the request */
    struct MHD_Connection *handle;
    enum { READING, WAITING, WOKEN, REPLIED } state;
    bool deferred; /* the application has it */
    bool suspended, parked;
    bool timed_out, must_close;
    struct form *form;
    uint64_t received_bytes, dropped_bytes;
    struct call *next_woken;
};

struct server {
    struct server_settings settings;
    struct application application;
    struct MHD_Daemon *daemon;
    struct connections connections;
    atomic_size_t connection_count;
    size_t connection_limit, deferred_count, parked_count;
    bool progressed; /* in this turn of the loop */
    struct arena spare_arenas[SPARE_ARENAS];
    size_t spare_count;
    int wake_signal, stop_signal;
    pthread_mutex_t woken_lock;
    struct call *woken;
    atomic_bool draining;
    int64_t now_us, drain_started_us;
};

static inline void allow_time(struct server *server, struct connection *connection,
                              int64_t timeout_ms)
{
    connection->deadline_us = server->now_us + timeout_ms * 1000;
    connection_note_activity(connection);
}

static inline struct connection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* The library's callbacks. Their context is the server. */
enum MHD_Result call_on_request(void *context, struct MHD_Connection *handle, const char *path,
                                const char *method, const char *version, const char *bytes,
                                size_t *size, void **slot);
void call_on_completed(void *context, struct MHD_Connection *handle, void **slot,
                       enum MHD_RequestTerminationCode reason);

/* Lets the application go on with the request. True if the reply is ready. */
bool call_advance(struct call *call);

/* Has the library come back to a call that was waiting, for its reply. */
void call_resume(struct call *call);

/* Only once both the library and the application have finished with it. */
void call_close(struct call *call);
