#include "server/api/audit.h"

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
