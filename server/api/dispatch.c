#include "server/api/dispatch.h"

#include "server/api/admission.h"
#include "server/api/cors.h"
#include "server/api/metrics.h"
#include "server/api/problem.h"
#include "server/program/clock.h"
#include "server/program/log.h"

/* Callers without a key get one entry a minute between them, so they cannot fill the disk. */
static const int64_t stranger_interval_us = 60000000, failure_log_interval_us = 1000000;

static void allow_body(const struct route *route, struct exchange *exchange)
{
    exchange->max_body_bytes = route->max_body_bytes;
    if (!route->form || !exchange_has_type(exchange, "multipart/form-data"))
        return;
    exchange->form_fields = route->form;
    exchange->max_body_bytes = KIB(64); /* for the boundaries and the parts' headers */
    for (const struct form_field *field = route->form; field->name; field++)
        exchange->max_body_bytes += field->max_bytes;
}

static void admit(void *service, struct exchange *exchange)
{
    struct request *request;
    if (!ARENA_NEW(&exchange->arena, request, 1, &exchange->refusal))
        return;
    exchange->application = request;
    request->service = service;
    request->exchange = exchange;
    request->arena = &exchange->arena;
    if (!exchange->refusal.code && !cors_is_preflight(exchange) &&
        admission_check(request, &exchange->refusal))
        allow_body(request->route, exchange);
}

static bool start_handler(struct request *request, struct error *err)
{
    return admission_read_retry(request, err) && request->route->handle(request, err);
}

static void plan(struct request *request)
{
    const struct exchange *exchange = request->exchange;
    request->stage = STAGE_HANDLED;
    if (exchange->refusal.code) {
        request->failed = true;
        request->err = exchange->refusal;
    } else if (!request->route) {
        request_continue(request, LANE_LOOP, cors_preflight);
    } else {
        const bool too_large = request->route->lane == LANE_LOOP &&
                               (exchange->body.file >= 0 || exchange->form_fields);
        request_continue(request, too_large ? LANE_SLOW : request->route->lane, start_handler);
    }
}

static void run_next_step(struct request *request)
{
    request_step *step = request->next_step;
    request->next_step = NULL;
    request->failed = !step(request, &request->err);
}

static void run_on_worker(struct job *job, struct worker *worker)
{
    struct request *request = (struct request *)job;
    request->worker = worker;
    request->failed = !request_check_awaited(request, &request->err);
    if (!request->failed)
        run_next_step(request);
    request->worker = NULL;
    server_wake(request->exchange);
}

/* True if a worker now has the request. */
static bool run_steps(struct request *request)
{
    const struct service *service = request->service;
    while (!request->failed && request->next_step) {
        if (request->lane == LANE_LOOP) {
            run_next_step(request);
            continue;
        }
        const bool slow = request->lane == LANE_SLOW;
        request->exchange->unhurried |= slow;
        request->job.run = run_on_worker;
        if (workers_submit(slow ? service->slow_workers : service->quick_workers, &request->job,
                           &request->err))
            return true;
        request->failed = true;
    }
    return false;
}

static bool is_worth_recording(struct request *request, unsigned status)
{
    struct service *service = request->service;
    if (status == 401) {
        service->strangers++;
        const int64_t now_us = request->exchange->started_us;
        if (service->strangers_recorded_us &&
            now_us - service->strangers_recorded_us < stranger_interval_us)
            return false;
        service->strangers_recorded_us = now_us;
        return true;
    }
    return request->key && status < 500 && status != 429 &&
           (request->route->action || status == 403);
}

/* Whatever entries a failed handler had made ready are dropped for one that records the refusal. */
static void record_refusal(struct request *request)
{
    const struct problem_type type = problem_type_of(request->err.code);
    struct error ignored;
    request->commit = (struct commit){.retry = request->commit.retry};
    request->entry_room = 0;
    request->respond = NULL;
    struct entry *entry = is_worth_recording(request, type.status)
                              ? request_add_entry(request, "refused", &ignored)
                              : NULL;
    if (!entry)
        return;
    entry->retry = (struct bytes){0}; /* so that the request can be corrected under the same key */
    entry->detail = arena_print(request->arena, &ignored,
                                "{\"route\":\"%s %s\",\"problem\":\"%s\",\"count\":%lld}",
                                request->route->method, request->route->path, type.name,
                                request->key ? 1 : (long long)request->service->strangers);
    if (!request->key)
        request->service->strangers = 0;
}

static void wake_after_commit(struct commit *commit)
{
    server_wake(((struct request *)((char *)commit - offsetof(struct request, commit)))->exchange);
}

/* True if the journal now has the request. */
static bool submit_entries(struct request *request)
{
    request->stage = STAGE_COMMITTED;
    if (request->failed)
        record_refusal(request);
    struct commit *commit = &request->commit;
    commit->succeeded = commit->entry_count == 0;
    commit->done = wake_after_commit;
    return commit->entry_count &&
           journal_submit(request->service->store->journal, commit, &commit->err);
}

static bool repeat_original(struct request *request, struct error *err)
{
    struct database *database = request_database(request, err);
    struct entry original;
    if (!database || !entries_read(database, request->service->store->versions,
                                   request->commit.original, &original, request->arena, err))
        return false;
    if (original.retry.size != RETRY_BYTES ||
        memcmp(original.retry.data, request->retry, RETRY_BYTES) != 0)
        return fail(err, ERR_INVALID, "",
                    "this Idempotency-Key was used for a different request in the last 24 hours");
    reply_header(&request->exchange->reply, "Idempotent-Replayed", "true");
    return request->route->repeat(request, &original, err);
}

static void after_commit(struct request *request)
{
    request->stage = STAGE_ANSWERED;
    if (request->commit.original && request->commit.succeeded) {
        reply_clear(&request->exchange->reply);
        request->failed = false;
        request->problems = NULL;
        request_continue(request, request->route->lane == LANE_SLOW ? LANE_SLOW : LANE_QUICK,
                         repeat_original);
    } else if (!request->failed && !request->commit.succeeded) {
        request->failed = true;
        request->problems = NULL;
        request->err = request->commit.err;
    } else if (request->respond) {
        request_continue(request, LANE_LOOP, request->respond);
    }
}

static void write_error(const struct route *route, const struct exchange *exchange,
                        const struct error *err, const struct problem *problems,
                        struct reply *reply)
{
    reply_clear(reply);
    reply->status = problem_type_of(err->code).status;
    route_error_writer(route, exchange)(reply, err, problems);
}

static void add_common_headers(const struct service *service, const struct exchange *exchange,
                               struct reply *reply)
{
    reply_header(reply, "Cache-Control", "no-store");
    reply_header(reply, "X-Content-Type-Options", "nosniff");
    cors_add_headers(service->settings, exchange, reply);
}

static void reply_with_error(struct request *request)
{
    struct reply *reply = &request->exchange->reply;
    struct error ignored;
    write_error(request->route, request->exchange, &request->err, request->problems, reply);
    if (reply->status == 401)
        reply_header(reply, "WWW-Authenticate", "Bearer");
    if (reply->status == 405)
        reply_header(reply, "Allow", route_methods(request));
    if (reply->status == 429 || reply->status == 503) {
        const char *seconds =
            arena_print(request->arena, &ignored, "%lld", (long long)request->retry_after_s);
        reply_header(reply, "Retry-After", seconds && request->retry_after_s ? seconds : "1");
    }
}

/* The route's pattern is logged and never the path, which is the client's text. */
static void log_request(const struct request *request, int64_t now_us)
{
    struct service *service = request->service;
    const unsigned status = request->exchange->reply.status;
    const bool our_failure =
        status >= 500 && now_us - service->failure_logged_us >= failure_log_interval_us;
    if (!our_failure && !service->settings->log_requests)
        return;
    if (our_failure)
        service->failure_logged_us = now_us;
    struct log_line line;
    struct writer *writer = log_begin(&line, status >= 500 ? "warning" : "info", "request");
    write_text(writer, "method", request->route ? request->route->method : NULL);
    write_text(writer, "route", request->route ? request->route->path : NULL);
    write_integer(writer, "status", status);
    write_number(writer, "ms", (double)(now_us - request->exchange->started_us) / 1000);
    if (request->key)
        write_integer(writer, "key", request->key->id);
    if (request->failed)
        write_text(writer, "problem", problem_type_of(request->err.code).name);
    log_end(&line);
}

static void finish(struct request *request)
{
    struct exchange *exchange = request->exchange;
    if (request->failed || !buffer_check(&exchange->reply.body, &request->err))
        reply_with_error(request);
    add_common_headers(request->service, exchange, &exchange->reply);
    const int64_t now_us = clock_elapsed_us();
    metrics_count(request->service->metrics, request->route, exchange->reply.status,
                  now_us - exchange->started_us);
    log_request(request, now_us);
}

static bool serve(void *service, struct exchange *exchange)
{
    (void)service;
    struct request *request = exchange->application;
    if (!request)
        return true;
    if (request->stage == STAGE_NEW)
        plan(request);
    if (request->stage == STAGE_HANDLED && (run_steps(request) || submit_entries(request)))
        return false;
    if (request->stage == STAGE_COMMITTED)
        after_commit(request);
    if (run_steps(request))
        return false;
    finish(request);
    return true;
}

static void give_up(void *service, const struct exchange *exchange, struct reply *reply)
{
    const struct request *request = exchange->application;
    struct error err;
    fail(&err, ERR_OVERLOADED, "",
         "the request could not be finished in time; it may still be recorded");
    write_error(request ? request->route : NULL, exchange, &err, NULL, reply);
    reply_header(reply, "Retry-After", "1");
    add_common_headers(service, exchange, reply);
}

static void release(void *service, struct exchange *exchange)
{
    (void)service;
    if (exchange->application)
        request_close(exchange->application);
}

static void end_turn(void *service)
{
    journal_flush(((struct service *)service)->store->journal);
}

struct application dispatch_application(struct service *service)
{
    return (struct application){admit, serve, give_up, release, end_turn, service};
}
