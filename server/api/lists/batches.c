#include "server/api/lists/batches.h"

#include "server/api/lists/batch.h"
#include "server/store/changes.h"

#include <inttypes.h>

/* An idempotency key whose batch is being scored. It lives on that worker's stack. */
struct batch_claim {
    struct batch_claim *next;
    const unsigned char *retry;
};

typedef bool batch_step(struct batch *batch, struct error *err);

/* Runs the step, unless another request is running one under the same key. */
static bool run_alone(struct batch *batch, batch_step *step, struct error *err)
{
    struct service *service = batch->request->service;
    struct batch_claim claim = {.retry = batch->request->commit.retry}, **link;
    if (!claim.retry)
        return step(batch, err);
    pthread_mutex_lock(&service->claiming);
    for (link = &service->claims; *link && memcmp((*link)->retry, claim.retry, LOOKUP_BYTES) != 0;)
        link = &(*link)->next;
    const bool is_free = !*link;
    if (is_free)
        *link = &claim;
    pthread_mutex_unlock(&service->claiming);
    if (!is_free)
        return fail(err, ERR_CONFLICT, "",
                    "the batch with this Idempotency-Key is still running; try again later");
    const bool done = step(batch, err);
    pthread_mutex_lock(&service->claiming);
    for (link = &service->claims; *link != &claim;)
        link = &(*link)->next;
    *link = claim.next;
    pthread_mutex_unlock(&service->claiming);
    return done;
}

static struct batch *open_batch(struct request *request, struct version *version, struct error *err)
{
    struct batch *batch;
    if (!version || !ARENA_NEW(request->arena, batch, 1, err))
        return NULL;
    batch->request = request;
    batch->version = version;
    return (batch->model = request_model(request, version, err)) ? batch : NULL;
}

static const char *format_detail(enum table_format format)
{
    return format == TABLE_CSV ? "\"format\":\"csv\"" : "\"format\":\"ndjson\"";
}

/* The names of the unused columns are the sealed part: a file with no header has a patient there.
 */
static bool seal_first(struct batch *batch, const char **unused, struct error *err)
{
    struct request *request = batch->request;
    struct entry *first = &batch->first;
    *first = entry_by(request->key, "batch", "started");
    first->version = &batch->version->name;
    if (request->commit.retry)
        first->retry = (struct bytes){request->retry, RETRY_BYTES};
    struct buffer names = {0};
    batch_unused_header(batch->source->unused, &names);
    const bool sealed =
        buffer_check(&names, err) &&
        (*unused = arena_copy(request->arena, names.data, names.size, err)) &&
        (first->detail = arena_print(request->arena, err, "{\"rows\":%" PRIu64 ",%s}",
                                     batch->source->row_count, format_detail(batch->format))) &&
        entry_seal(first, &request->service->store->secret, NULL, &names, request->arena, err);
    buffer_close(&names);
    return sealed;
}

static bool start(struct batch *batch, struct error *err)
{
    struct request *request = batch->request;
    const char *unused;
    if (!batch_read_body(batch, err) || !batch_reply_open(batch, err) ||
        !seal_first(batch, &unused, err) ||
        !batches_start(request->service->store, &batch->first, request->commit.retry,
                       &request->commit.original, err))
        return false;
    if (request->commit.original)
        return true;              /* the dispatcher goes on to batch_repeat */
    request->commit.retry = NULL; /* or a failure from here on would be taken for a retry */
    batch_row_detail(batch->first.number, batch->row_detail);
    return batch_score_rows(batch, err) && batch_reply_finish(batch, unused, err);
}

bool batch_post(struct request *request, struct error *err)
{
    struct version *version = scoring_version(request, request->parameters[0],
                                              exchange_query(request->exchange, "version"), err);
    struct batch *batch = open_batch(request, version, err);
    return batch && run_alone(batch, start, err);
}

static struct batch *reopen_batch(struct request *request, const struct entry *first,
                                  struct error *err)
{
    struct batch *batch = open_batch(
        request, versions_by_id(request->service->store->versions, first->version->id), err);
    if (!batch)
        return NULL;
    batch->first = *first;
    batch->format = strstr(first->detail, format_detail(TABLE_CSV)) ? TABLE_CSV : TABLE_NDJSON;
    batch_row_detail(first->number, batch->row_detail);
    return batch;
}

static bool find_extent(struct request *request, int64_t first_entry, struct batch_extent *extent,
                        struct error *err)
{
    struct database *database = request_database(request, err);
    return database && batches_find(database, first_entry, extent, err);
}

static bool finish_again(struct batch *batch, struct error *err)
{
    struct request *request = batch->request;
    struct bytes unused = {0};
    return (batch->first.erased ||
            secret_decrypt(&request->service->store->secret, batch->first.part, &unused,
                           request->arena, err)) &&
           batch_reply_finish(batch, (const char *)unused.data, err);
}

static bool send_again(struct batch *batch, int64_t last_entry, struct error *err)
{
    return batch_reply_open(batch, err) && batch_recall_rows(batch, last_entry, err) &&
           finish_again(batch, err);
}

/* Rows that already have an entry keep it, so a retry never records a patient twice. */
static bool resume(struct batch *batch, struct error *err)
{
    struct request *request = batch->request;
    struct store *store = request->service->store;
    struct batch_extent extent;
    if (!find_extent(request, batch->first.number, &extent, err))
        return false;
    if (extent.is_complete)
        return send_again(batch, extent.last_entry, err);
    const char *number = arena_print(request->arena, err, "%" PRId64, batch->version->name.number);
    return number && scoring_version(request, batch->version->name.model, number, err) &&
           batch_read_body(batch, err) && batch_reply_open(batch, err) &&
           batch_recall_rows(batch,
                             extent.last_entry ? extent.last_entry
                                               : journal_figures(store->journal)->entries,
                             err) &&
           batches_record(store, request->key, &batch->first, BATCH_RESUMED,
                          (int64_t)batch->tally.rows, err) &&
           batch_score_rows(batch, err) && finish_again(batch, err);
}

bool batch_repeat(struct request *request, const struct entry *original, struct error *err)
{
    struct batch_extent extent;
    struct batch *batch;
    if (!find_extent(request, original->number, &extent, err) ||
        !(batch = reopen_batch(request, original, err)))
        return false;
    return extent.is_complete ? send_again(batch, extent.last_entry, err)
                              : run_alone(batch, resume, err);
}

bool batch_get(struct request *request, struct error *err)
{
    const char *id = request->parameters[0];
    struct batch_extent extent;
    struct entry first;
    if (!find_extent(request, entry_id_number(id), &extent, err) ||
        !entries_read(request_database(request, err), request->service->store->versions,
                      entry_id_number(id), &first, request->arena, err))
        return false;
    if (!first.version || !first.detail || !scoring_may_read(request, id, &first))
        return fail(err, ERR_NOT_FOUND, "", "there is no such batch");
    if (!extent.is_complete)
        return fail(err, ERR_CONFLICT, "", "this batch %s",
                    extent.last_entry ? "was aborted, so it has no whole result: send it again"
                                      : "has not finished");
    struct batch *batch = reopen_batch(request, &first, err);
    return batch && send_again(batch, extent.last_entry, err) &&
           scoring_note_read(request, &first, err);
}
