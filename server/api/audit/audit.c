#include "server/api/audit/audit.h"

#include "core/base/text.h"
#include "server/api/routes.h"
#include "server/store/anchor.h"
#include "server/store/backup.h"
#include "server/store/erasure.h"
#include "server/store/schema.h"
#include "server/store/verify.h"

enum { DEFAULT_PAGE = 100, MAX_PAGE = 1000 };

static const int64_t max_number = 999999999999999;

static bool write_entry(void *writer, struct entry *entry, struct error *err)
{
    (void)err;
    entry_digest(entry);
    write_object(writer, NULL);
    entry_write(writer, entry);
    write_object_end(writer);
    return true;
}

bool audit_get(struct request *request, struct error *err)
{
    const struct exchange *exchange = request->exchange;
    struct store *store = request->service->store;
    const int64_t total = journal_figures(store->journal)->entries;
    int64_t after = 0, before = max_number, limit = DEFAULT_PAGE;
    const char *order = exchange_query(exchange, "order");
    const bool newest_first = order && strcmp(order, "newest") == 0;
    if (order && !newest_first && strcmp(order, "oldest") != 0)
        return fail(err, ERR_MALFORMED, "", "order must be oldest or newest");
    struct database *database = request_database(request, err);
    if (!database ||
        !request_integer("after", exchange_query(exchange, "after"), 0, max_number, &after, err) ||
        !request_integer("before", exchange_query(exchange, "before"), 1, max_number, &before,
                         err) ||
        !request_integer("limit", exchange_query(exchange, "limit"), 1, MAX_PAGE, &limit, err))
        return false;

    /* Numbers have no gaps, so a page is a range of them. */
    const int64_t low = after + 1, high = before <= total ? before - 1 : total;
    const bool more = high - low + 1 > limit;
    const int64_t first = newest_first ? high : low;
    const int64_t last =
        newest_first ? (more ? high - limit + 1 : low) : (more ? low + limit - 1 : high);
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "entries");
    if (low <= high &&
        !entries_visit(database, store->versions, first, last, write_entry, writer, err))
        return false;
    write_array_end(writer);
    if (more)
        write_integer(writer, "next", last);
    else
        write_null(writer, "next");
    write_integer(writer, "total", total);
    write_object_end(writer);
    return true;
}

struct export
{
    struct request *request;
    const char *action; /* or NULL for all */
    struct buffer lines;
};

static bool export_entry(void *context, struct entry *entry, struct error *err)
{
    struct export *export = context;
    if (!request_check_awaited(export->request, err))
        return false;
    if (export->action && strcmp(export->action, entry->action) != 0)
        return true;
    write_entry(&(struct writer){&export->lines}, entry, err);
    buffer_byte(&export->lines, '\n');
    return export->lines.size < KIB(64) || reply_spool(export->request, &export->lines, err);
}

/* An entry that is erased meanwhile would look tampered with, so the export goes on to include the
 * entry that logs that. */
static bool export_after(struct request *request, int64_t after, struct export *export,
                         struct error *err)
{
    struct store *store = request->service->store;
    struct database *database = request_database(request, err);
    for (int64_t last = journal_figures(store->journal)->entries; database && after < last;) {
        if (!entries_visit(database, store->versions, after + 1, last, export_entry, export, err))
            return false;
        after = last;
        pthread_mutex_lock(&store->erasing);
        last = store->last_erasure;
        pthread_mutex_unlock(&store->erasing);
    }
    return database && reply_spool(export->request, &export->lines, err);
}

/* A mistyped action must not look like one that never happened, least of all an erasure. */
static bool check_action(const char *action, struct error *err)
{
    static const char *const unrouted[] = {ACTION_EXPIRE, ACTION_RESTORE, ACTION_OTHER};
    struct nearest nearest = {.typed = action};
    bool known = !action;
    for (size_t i = 0; !known && i < COUNT_OF(unrouted); i++) {
        known = strcmp(action, unrouted[i]) == 0;
        nearest_offer(&nearest, unrouted[i]);
    }
    for (const struct route *route = routes; !known && route->method; route++) {
        if (!route->action)
            continue;
        known = strcmp(action, route->action) == 0;
        nearest_offer(&nearest, route->action);
    }
    if (!known && nearest.name)
        return fail(err, ERR_MALFORMED, "", "the log has no such action; did you mean %s?",
                    nearest.name);
    return known || fail(err, ERR_MALFORMED, "", "the log has no such action");
}

bool audit_export_get(struct request *request, struct error *err)
{
    struct exchange *exchange = request->exchange;
    struct export export = {request, exchange_query(exchange, "action")};
    int64_t after = 0;
    if (!check_action(export.action, err) ||
        !request_integer("after", exchange_query(exchange, "after"), 0, max_number, &after, err))
        return false;
    exchange->reply.status = 200;
    exchange->reply.content_type = "application/x-ndjson";
    const bool exported =
        reply_open_file(request, err) && export_after(request, after, &export, err);
    buffer_close(&export.lines);
    return exported && request_add_entry(request, "done", err);
}

bool audit_head_get(struct request *request, struct error *err)
{
    struct database *database = request_database(request, err);
    return database && anchor_write_current(reply_json(request, 200), database,
                                            &request->service->store->secret, err);
}

bool audit_verify_post(struct request *request, struct error *err)
{
    const char *path =
        arena_print(request->arena, err, "%s/" DATABASE_FILE, request->service->store->folder);
    if (!path)
        return false;
    struct chain chain = {0};
    const bool intact = verify_file(path, &chain, err);
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_bool(writer, "intact", intact);
    write_integer(writer, "entries", chain.head.number);
    write_integer(writer, "erased", chain.erased);
    write_text(writer, "fault", intact ? NULL : err->detail);
    write_object_end(writer);
    chain_close(&chain);
    return (intact || err->code == ERR_INVALID) &&
           request_add_entry(request, intact ? "done" : "failed", err);
}
