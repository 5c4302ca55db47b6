#include "server/http/server.h"

#include "server/http/connections.h"
#include "server/http/form.h"
#include "server/http/framing.h"
#include "server/program/clock.h"
#include "server/program/log.h"

#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_HEAD_BYTES = 8192,
    /* It holds the reply's head too, and the library drops a reply that finds no room. */
    CONNECTION_MEMORY_BYTES = MAX_HEAD_BYTES + 4096,
    IDLE_TIMEOUT_MS = 75 * SECOND_MS,
    SWEEP_MS = 100,
    LONGEST_PARKING_US = 20000,
    SPARE_ARENAS = 128,
    DRAIN_UPLOAD_MS = SECOND_MS, /* for a request that is still arriving */
    SLOWEST_US_PER_BYTE = 10,    /* a large body earns time at 100 kB a second */
};

/* A client that is still sending sees a broken pipe in place of an early reply, so this much of a
 * refused body is read and dropped first. */
#define MAX_DROPPED_BYTES MIB(16)
#define LONG_REPLY_BYTES MIB(1) /* which even a client that reads needs time for */
#define REQUEST_MEMORY_BYTES MIB(1024)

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

static void allow_time(struct server *server, struct connection *connection, int64_t timeout_ms)
{
    connection->deadline_us = server->now_us + timeout_ms * 1000;
    connection_note_activity(connection);
}

static struct connection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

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

struct copying {
    struct exchange *exchange;
    struct pair *pairs;
    size_t count;
};

static enum MHD_Result copy_pair(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    struct copying *copying = context;
    struct exchange *exchange = copying->exchange;
    const char *texts[] = {name, value ? value : ""};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const size_t length = strlen(texts[i]);
        texts[i] = kind == MHD_HEADER_KIND
                       ? arena_copy(&exchange->arena, texts[i], length, &exchange->refusal)
                       : exchange_decode(exchange, texts[i], length, &exchange->refusal);
        if (!texts[i])
            return MHD_NO;
    }
    copying->pairs[copying->count++] = (struct pair){texts[0], texts[1]};
    return MHD_YES;
}

static const struct pair *copy_pairs(struct call *call, enum MHD_ValueKind kind, size_t *count)
{
    struct copying copying = {&call->exchange};
    const size_t total = (size_t)MHD_get_connection_values(call->handle, kind, NULL, NULL);
    if (ARENA_NEW(&call->exchange.arena, copying.pairs, total, &call->exchange.refusal))
        MHD_get_connection_values(call->handle, kind, copy_pair, &copying);
    *count = copying.count;
    return copying.pairs;
}

static struct call *open_call(struct server *server, struct MHD_Connection *handle,
                              const char *path, const char *method)
{
    struct arena arena = server->spare_count ? server->spare_arenas[--server->spare_count]
                                             : (struct arena){.budget = REQUEST_MEMORY_BYTES};
    struct connection *connection = connection_of(handle);
    struct call *call;
    struct error err;
    if (!connection || !ARENA_NEW(&arena, call, 1, &err) ||
        !(path = arena_copy(&arena, path, strlen(path), &err)) ||
        !(method = arena_copy(&arena, method, strlen(method), &err))) {
        arena_close(&arena);
        return NULL;
    }
    struct exchange *exchange = &call->exchange;
    exchange->method = method;
    exchange->path = path;
    exchange->arena = arena;
    exchange->body.file = exchange->reply.file = -1;
    exchange->started_us = server->now_us;
    call->server = server;
    call->handle = handle;
    call->connection = connection;
    connection->call = call;
    connection->is_served = true;
    connections_move_last(&server->connections, connection);
    exchange->headers = copy_pairs(call, MHD_HEADER_KIND, &exchange->header_count);
    exchange->query = copy_pairs(call, MHD_GET_ARGUMENT_KIND, &exchange->query_count);
    return call;
}

static void close_call(struct call *call)
{
    struct server *server = call->server;
    form_close(call->form);
    server->application.release(server->application.context, &call->exchange);
    exchange_close(&call->exchange);
    struct arena arena = call->exchange.arena; /* which the call itself lies in */
    if (server->spare_count < SPARE_ARENAS) {
        arena_reset(&arena);
        server->spare_arenas[server->spare_count++] = arena;
    } else {
        arena_close(&arena);
    }
}

static enum MHD_Result send_reply(struct call *call, struct reply *reply)
{
    struct stat file;
    if (reply->file >= 0 && fstat(reply->file, &file) != 0)
        return MHD_NO;
    const size_t size = reply->file >= 0 ? (size_t)file.st_size : reply->body.size;
    struct MHD_Response *response =
        reply->file >= 0
            ? MHD_create_response_from_fd64(size, reply->file)
            : MHD_create_response_from_buffer(size, reply->body.data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        return MHD_NO;
    if (reply->file >= 0)
        reply->file = -1;
    else
        reply->body = (struct buffer){0};
    if (reply->content_type)
        reply_header(reply, "Content-Type", reply->content_type);
    if (call->must_close || call->server->draining)
        reply_header(reply, "Connection", "close");
    bool whole = true;
    for (size_t i = 0; i < reply->header_count; i++)
        whole &= MHD_add_response_header(response, reply->headers[i].name,
                                         reply->headers[i].value) == MHD_YES;
    const enum MHD_Result queued =
        whole ? MHD_queue_response(call->handle, reply->status, response) : MHD_NO;
    MHD_destroy_response(response);
    call->state = REPLIED;
    call->connection->is_served = size > LONG_REPLY_BYTES;
    allow_time(call->server, call->connection, call->server->settings.request_timeout_ms);
    call->connection->deadline_us += (int64_t)size * SLOWEST_US_PER_BYTE;
    return queued;
}

static enum MHD_Result give_up(struct call *call)
{
    const struct application *application = &call->server->application;
    struct reply reply = {.file = -1};
    application->give_up(application->context, &call->exchange, &reply);
    const enum MHD_Result sent = reply.body.failed ? MHD_NO : send_reply(call, &reply);
    reply_clear(&reply);
    return sent;
}

/* Lets the application go on with the request. True if the reply is ready. */
static bool advance(struct call *call)
{
    struct server *server = call->server;
    const bool ready = server->application.serve(server->application.context, &call->exchange);
    call->deferred = !ready;
    server->deferred_count += !ready;
    return ready;
}

/* A request that is given no reply is parked: the library offers it again at every turn. For a
 * short wait that is cheaper than suspending it, which takes three more system calls. */
static void set_parked(struct call *call, bool parked)
{
    call->server->parked_count += (size_t)parked - call->parked;
    call->parked = parked;
}

static enum MHD_Result wait_for_application(struct call *call)
{
    const struct server *server = call->server;
    call->state = WAITING;
    if (call->exchange.unhurried)
        call->connection->deadline_us = NO_DEADLINE;
    set_parked(call, !call->exchange.unhurried && !call->must_close &&
                         server->now_us - call->exchange.started_us < LONGEST_PARKING_US);
    call->suspended = !call->parked;
    if (call->suspended)
        MHD_suspend_connection(call->handle);
    return MHD_YES;
}

static enum MHD_Result answer(struct call *call)
{
    form_close(call->form);
    if (call->state == WAITING || (call->state == READING && !advance(call)))
        return wait_for_application(call);
    if (call->state == REPLIED)
        return MHD_YES;
    if (call->timed_out || !call->exchange.reply.status || call->exchange.reply.body.failed)
        return give_up(call);
    return send_reply(call, &call->exchange.reply);
}

static void refuse_size(struct exchange *exchange)
{
    if (exchange->max_body_bytes)
        fail(&exchange->refusal, ERR_TOO_LARGE, "", "the body may be at most %llu bytes here",
             (unsigned long long)exchange->max_body_bytes);
    else
        fail(&exchange->refusal, ERR_TOO_LARGE, "", "this call takes no body");
}

/* A reply to the head alone closes the connection, so it is only for refusals that cannot wait. */
static enum MHD_Result on_head(struct call *call)
{
    struct exchange *exchange = &call->exchange;
    const struct application *application = &call->server->application;
    uint64_t length;
    call->must_close = !framing_length(exchange, &length, &exchange->refusal);
    if (MHD_get_connection_info(call->handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size > MAX_HEAD_BYTES)
        call->must_close =
            !fail(&exchange->refusal, ERR_TOO_LARGE, "",
                  "the request line and headers may be at most %d bytes", MAX_HEAD_BYTES);
    application->admit(application->context, exchange);
    const bool declared = length != LENGTH_CHUNKED;
    if (!exchange->refusal.code && declared && length > exchange->max_body_bytes)
        refuse_size(exchange);
    if (!exchange->refusal.code && exchange->form_fields)
        call->form = form_open(exchange, call->handle, call->server->settings.spool_folder);
    call->connection->is_served = !exchange->refusal.code;
    if (exchange->refusal.code && length)
        call->must_close |=
            (declared && length > MAX_DROPPED_BYTES) || exchange_header(exchange, "Expect");
    return call->must_close ? answer(call) : MHD_YES;
}

static enum MHD_Result on_body(struct call *call, const char *bytes, size_t size)
{
    struct exchange *exchange = &call->exchange;
    if (!exchange->refusal.code && (call->received_bytes += size) > exchange->max_body_bytes)
        refuse_size(exchange);
    if (!exchange->refusal.code &&
        (call->form ? form_add(call->form, bytes, size)
                    : body_append(&exchange->body, bytes, size, call->server->settings.spool_folder,
                                  &exchange->refusal))) {
        if (call->connection->deadline_us != NO_DEADLINE)
            call->connection->deadline_us += (int64_t)size * SLOWEST_US_PER_BYTE;
        return MHD_YES;
    }
    call->dropped_bytes += size;
    return call->dropped_bytes <= MAX_DROPPED_BYTES ? MHD_YES : MHD_NO;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *size, void **slot)
{
    (void)version;
    struct call *call = *slot;
    if (!call) {
        *slot = call = open_call(context, handle, path, method);
        return call ? on_head(call) : MHD_NO;
    }
    if (*size == 0 || call->state != READING)
        return answer(call);
    call->server->progressed = true;
    connection_note_activity(call->connection);
    const size_t taken = *size;
    *size = 0;
    return on_body(call, bytes, taken);
}

static void on_completed(void *context, struct MHD_Connection *handle, void **slot,
                         enum MHD_RequestTerminationCode reason)
{
    (void)handle, (void)reason;
    struct server *server = context;
    struct call *call = *slot;
    if (!call)
        return;
    struct connection *connection = call->connection;
    connection->call = NULL;
    allow_time(server, connection, IDLE_TIMEOUT_MS);
    connection->is_served = false;
    connections_move_last(&server->connections, connection);
    set_parked(call, false);
    call->connection = NULL;
    call->exchange.abandoned = true;
    if (!call->deferred)
        close_call(call);
}

static void resume(struct call *call)
{
    if (call->state != WAITING)
        return;
    call->state = WOKEN;
    set_parked(call, false);
    if (call->suspended)
        MHD_resume_connection(call->handle);
    call->suspended = false;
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
        if (!advance(call))
            continue;
        if (call->connection)
            resume(call);
        else
            close_call(call);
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
            resume(call);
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
        NULL, NULL, on_request, server,
        /* clang-format off */
        MHD_OPTION_LISTEN_SOCKET, settings->listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)server->connection_limit,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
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
