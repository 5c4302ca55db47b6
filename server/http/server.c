#include "server/http/server.h"

#include "server/http/call.h"
#include "server/program/clock.h"
#include "server/program/log.h"

#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    /* It holds the reply's head too, and the library drops a reply that finds no room. */
    CONNECTION_MEMORY_BYTES = MAX_HEAD_BYTES + 4096,
    SWEEP_MS = 100,
    DRAIN_UPLOAD_MS = SECOND_MS, /* for a request that is still arriving */
};

static void on_connection(void *context, struct MHD_Connection *handle, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    struct server *server = context;
    struct connection *connection = *slot;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        /* Past its limit the library leaves new clients unanswered, so room is made before that. */
        if (server->connections.count >= server->connection_limit * 7 / 8)
            connections_cut_idlest(&server->connections);
        *slot = connection = calloc(1, sizeof *connection);
        if (!connection)
            return;
        connection->socket =
            MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        allow_time(server, connection, server->settings.request_timeout_ms);
        connections_add(&server->connections, connection);
    } else if (connection) {
        connections_remove(&server->connections, connection);
        free(connection);
    }
    server->connection_count = server->connections.count;
}

static void *on_request_line(void *context, const char *uri, struct MHD_Connection *handle)
{
    (void)uri;
    struct server *server = context;
    struct connection *connection = connection_of(handle);
    if (connection)
        allow_time(server, connection, server->settings.request_timeout_ms);
    return NULL;
}

/* The library would decode %2F and %00 before the path is split. */
static size_t leave_escaped(void *context, struct MHD_Connection *handle, char *text)
{
    (void)context, (void)handle;
    return strlen(text);
}

void server_wake(struct exchange *exchange)
{
    struct call *call = (struct call *)exchange;
    struct server *server = call->server;
    pthread_mutex_lock(&server->woken_lock);
    call->next_woken = server->woken;
    server->woken = call;
    if (!call->next_woken)
        eventfd_write(server->wake_signal, 1);
    pthread_mutex_unlock(&server->woken_lock);
}

static void take_woken(struct server *server)
{
    eventfd_t ignored;
    eventfd_read(server->wake_signal, &ignored);
    pthread_mutex_lock(&server->woken_lock);
    struct call *call = server->woken;
    server->woken = NULL;
    pthread_mutex_unlock(&server->woken_lock);
    for (struct call *next; call; call = next) {
        next = call->next_woken;
        server->deferred_count--;
        if (!call_advance(call))
            continue;
        if (call->connection)
            call_resume(call);
        else
            call_close(call);
    }
}

/* Enforces deadlines, and returns whether any request is still in progress. */
static bool sweep(struct server *server)
{
    const int64_t drained_ms =
        server->draining ? (server->now_us - server->drain_started_us) / 1000 : -1;
    bool busy = server->deferred_count > 0;
    for (struct connection *connection = server->connections.first; connection;
         connection = connection->next) {
        struct call *call = connection->call;
        const int64_t grace_ms =
            call && call->state == READING ? DRAIN_UPLOAD_MS : server->settings.drain_timeout_ms;
        busy |= call != NULL;
        /* The library does not watch a suspended connection. */
        if (call && call->suspended && call->exchange.unhurried && connection_is_closed(connection))
            call->exchange.abandoned = true;
        if ((!call || call->state == READING) && connection_left_unnoticed(connection))
            connection->deadline_us = server->now_us;
        if (connection->deadline_us > server->now_us && drained_ms < grace_ms)
            continue;
        if (call && call->state == WAITING) {
            call->timed_out = true;
            call->exchange.abandoned = true;
            call_resume(call);
        } else {
            connection_cut(connection);
        }
    }
    return busy;
}

static void begin_drain(struct server *server)
{
    struct signalfd_siginfo signal;
    if (read(server->stop_signal, &signal, sizeof signal) < 0 || server->draining)
        return;
    server->drain_started_us = server->now_us;
    server->draining = true;
    log_message("info", "draining", NULL);
}

/* The library counts a parked request as work to do at once. To keep from spinning, the loop then
 * naps unless a body is arriving, and the wake-up that the request waits for ends the nap. */
static int patience_ms(const struct server *server)
{
    MHD_UNSIGNED_LONG_LONG library_ms;
    if (MHD_get_timeout(server->daemon, &library_ms) == MHD_YES && library_ms < SWEEP_MS)
        return library_ms == 0 && server->parked_count && !server->progressed ? 1 : (int)library_ms;
    return server->connections.count || server->draining ? SWEEP_MS : -1;
}

/* Our own loop, since the library's stalls when exactly 128 or 256 sockets are ready at once. */
void server_run(struct server *server)
{
    enum { SOCKETS, WAKE, STOP };
    struct pollfd sources[] = {
        {MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN},
        {server->wake_signal, POLLIN},
        {server->stop_signal, POLLIN},
    };
    for (int64_t swept_us = 0;;) {
        poll(sources, COUNT_OF(sources), patience_ms(server));
        server->progressed = false;
        server->now_us = clock_elapsed_us();
        if (sources[STOP].revents)
            begin_drain(server);
        if (sources[WAKE].revents)
            take_woken(server);
        if (sources[STOP].revents || server->now_us - swept_us >= SWEEP_MS * 1000) {
            swept_us = server->now_us;
            if (!sweep(server) && server->draining)
                return;
        }
        MHD_run(server->daemon);
        server->application.end_turn(server->application.context);
    }
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

void server_claim_signals(void)
{
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static bool start_daemon(struct server *server, struct error *err)
{
    const struct server_settings *settings = &server->settings;
    struct MHD_OptionItem tls[] = {
        {settings->certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
         (void *)settings->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)settings->private_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END},
    };
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (settings->certificate ? MHD_USE_TLS : 0), 0,
        NULL, NULL, call_on_request, server,
        /* clang-format off */
        MHD_OPTION_LISTEN_SOCKET, settings->listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)server->connection_limit,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, call_on_completed, server,
        MHD_OPTION_ARRAY, tls,
        /* clang-format on */
        MHD_OPTION_END);
    return server->daemon ||
           fail(err, ERR_INVALID, "", "cannot start the HTTP server%s",
                settings->certificate
                    ? ": the TLS certificate and key must be PEM files that belong together"
                    : "");
}

struct server *server_open(const struct server_settings *settings,
                           const struct application *application, struct error *err)
{
    struct server *server = calloc(1, sizeof *server);
    if (!server) {
        fail_memory(err);
        return NULL;
    }
    const sigset_t signals = stop_signals();
    server->settings = *settings;
    server->application = *application;
    server->connection_limit = connections_raise_limit();
    server->wake_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    server->stop_signal = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    pthread_mutex_init(&server->woken_lock, NULL);
    if (server->wake_signal < 0 || server->stop_signal < 0)
        fail_errno(err, "start", "the event loop");
    else if (start_daemon(server, err))
        return server;
    server_close(server);
    return NULL;
}

/* The library aborts if a connection is still suspended, and server_run leaves none. */
void server_close(struct server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    while (server->spare_count)
        arena_close(&server->spare_arenas[--server->spare_count]);
    close(server->wake_signal);
    close(server->stop_signal);
    free(server);
}

bool server_is_draining(const struct server *server)
{
    return server->draining;
}

size_t server_connection_count(const struct server *server)
{
    return server->connection_count;
}
