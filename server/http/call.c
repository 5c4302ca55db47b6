#include "server/http/call.h"

#include "server/http/form.h"
#include "server/http/framing.h"
#include "server/program/clock.h"

#include <sys/stat.h>

enum {
    IDLE_TIMEOUT_MS = 75 * SECOND_MS,
    LONGEST_PARKING_US = 20000,
    SLOWEST_US_PER_BYTE = 10, /* a large body earns time at 100 kB a second */
};

/* A client that is still sending sees a broken pipe in place of an early reply, so this much of a
 * refused body is read and dropped first. */
#define MAX_DROPPED_BYTES MIB(16)
#define LONG_REPLY_BYTES MIB(1) /* which even a client that reads needs time for */
#define REQUEST_MEMORY_BYTES MIB(1024)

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

static struct call *call_open(struct server *server, struct MHD_Connection *handle,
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

void call_close(struct call *call)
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

bool call_advance(struct call *call)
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
    if (call->state == WAITING || (call->state == READING && !call_advance(call)))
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

enum MHD_Result call_on_request(void *context, struct MHD_Connection *handle, const char *path,
                                const char *method, const char *version, const char *bytes,
                                size_t *size, void **slot)
{
    (void)version;
    struct call *call = *slot;
    if (!call) {
        *slot = call = call_open(context, handle, path, method);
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

void call_on_completed(void *context, struct MHD_Connection *handle, void **slot,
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
        call_close(call);
}

void call_resume(struct call *call)
{
    if (call->state != WAITING)
        return;
    call->state = WOKEN;
    set_parked(call, false);
    if (call->suspended)
        MHD_resume_connection(call->handle);
    call->suspended = false;
}
