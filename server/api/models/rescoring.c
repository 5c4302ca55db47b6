#include "server/api/models/rescoring.h"

#include "core/base/parallel.h"
#include "server/api/scores/scoring.h"

enum { PAGE_ENTRIES = 4096, TASK_ENTRIES = 64, MAX_THREADS = 8 };
#define PAGE_BYTES MIB(8)

struct row {
    struct bytes part; /* none if it is erased */
    struct rescored result;
};

/* Each on cache lines of its own. */
struct scratch {
    struct arena patient, page;
    char padding[96];
};

struct sweep {
    struct request *request;
    struct rescoring *rescoring;
    struct transfer transfer;

    struct row *rows;
    size_t row_count, page_bytes;
    int64_t next_entry;
    struct arena page;
    struct scratch scratch[MAX_THREADS];
};

static bool keep_text(struct arena *arena, const char *text, const char **kept, struct error *err)
{
    *kept = NULL;
    return !text || (*kept = arena_copy(arena, text, strlen(text), err));
}

/* Entries that find the page full are left for the next. */
static bool copy_entry(void *context, struct entry *entry, struct error *err)
{
    struct sweep *sweep = context;
    enum status status;
    if (sweep->page_bytes > PAGE_BYTES) {
        if (entry->number < sweep->next_entry)
            sweep->next_entry = entry->number;
        return true;
    }
    if (entry->version != &sweep->rescoring->from->name || !entry_result_status(entry, &status) ||
        status == STATUS_INVALID)
        return true;
    struct row *row = &sweep->rows[sweep->row_count++];
    row->part = (struct bytes){NULL, entry->part.size};
    sweep->page_bytes += entry->part.size;
    if (!entry->erased && !(row->part.data = (const void *)arena_copy(
                                &sweep->page, entry->part.data, entry->part.size, err)))
        return false;
    if (!sweep->rescoring->visit)
        return true;
    entry_id(entry, row->result.id);
    row->result.time_ms = entry->time_ms;
    row->result.subject = row->result.user = NULL;
    return keep_text(&sweep->page, entry->client, &row->result.client, err);
}

static bool rescore_row(const struct sweep *sweep, struct row *row, struct scratch *scratch,
                        struct error *err)
{
    struct rescored *result = &row->result;
    struct bytes plain;
    struct record record;
    if (!row->part.data) {
        result->shift.kind = SHIFT_ERASED;
        return true;
    }
    arena_reset(&scratch->patient);
    if (!secret_decrypt(&sweep->request->service->store->secret, row->part, &plain,
                        &scratch->patient, err) ||
        !record_unpack(&record, sweep->transfer.from, plain.data, plain.size, &scratch->patient,
                       err) ||
        !shift_find(&sweep->transfer, &record, &result->shift, err))
        return false;
    return !sweep->rescoring->visit || result->shift.kind == SHIFT_NONE ||
           (keep_text(&scratch->page, record.patient.subject, &result->subject, err) &&
            keep_text(&scratch->page, record.patient.user, &result->user, err));
}

static bool rescore_rows(void *context, size_t task, size_t worker, struct error *err)
{
    struct sweep *sweep = context;
    for (size_t i = task * TASK_ENTRIES; i < (task + 1) * TASK_ENTRIES && i < sweep->row_count; i++)
        if (!request_check_awaited(sweep->request, err) ||
            !rescore_row(sweep, &sweep->rows[i], &sweep->scratch[worker], err))
            return false;
    return true;
}

static bool read_page(struct sweep *sweep, struct database *database, struct error *err)
{
    const int64_t first = sweep->next_entry, left = sweep->rescoring->last_entry - first + 1;
    sweep->next_entry += left < PAGE_ENTRIES ? left : PAGE_ENTRIES;
    sweep->row_count = sweep->page_bytes = 0;
    arena_reset(&sweep->page);
    for (size_t i = 0; i < MAX_THREADS; i++)
        arena_reset(&sweep->scratch[i].page);
    return entries_visit(database, sweep->request->service->store->versions, first,
                         sweep->next_entry - 1, copy_entry, sweep, err);
}

/* In the log's order, so that the sums are the same on any number of threads. */
static bool report_page(const struct sweep *sweep, struct error *err)
{
    const struct rescoring *rescoring = sweep->rescoring;
    for (const struct row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
        impact_add(rescoring->impact, &row->result.shift);
        if (rescoring->visit && row->result.shift.kind != SHIFT_NONE &&
            !rescoring->visit(rescoring->context, &row->result, err))
            return false;
    }
    return true;
}

static bool run_pages(struct sweep *sweep, struct database *database, struct error *err)
{
    const size_t processors = parallel_processors();
    while (sweep->next_entry <= sweep->rescoring->last_entry)
        if (!request_check_awaited(sweep->request, err) || !read_page(sweep, database, err) ||
            !parallel_for((sweep->row_count + TASK_ENTRIES - 1) / TASK_ENTRIES,
                          processors < MAX_THREADS ? processors : MAX_THREADS, rescore_rows, sweep,
                          err) ||
            !report_page(sweep, err))
            return false;
    return true;
}

bool rescoring_run(struct request *request, struct rescoring *rescoring, struct error *err)
{
    const struct arena empty = {.budget = ARENA_UNLIMITED};
    struct sweep sweep = {request, rescoring, .next_entry = 1, .page = empty};
    const struct model *from = request_model(request, rescoring->from, err);
    const struct model *to = from ? request_model(request, rescoring->to, err) : NULL;
    struct database *database = to ? request_database(request, err) : NULL;
    if (!database || !transfer_open(&sweep.transfer, from, to, request->arena, err) ||
        !(rescoring->impact = impact_open(&sweep.transfer, request->arena, err)) ||
        !ARENA_NEW(request->arena, sweep.rows, PAGE_ENTRIES, err))
        return false;
    rescoring->last_entry = journal_figures(request->service->store->journal)->entries;
    for (size_t i = 0; i < MAX_THREADS; i++)
        sweep.scratch[i] = (struct scratch){empty, empty};
    const bool done = run_pages(&sweep, database, err);
    arena_close(&sweep.page);
    for (size_t i = 0; i < MAX_THREADS; i++) {
        arena_close(&sweep.scratch[i].patient);
        arena_close(&sweep.scratch[i].page);
    }
    return done;
}
