/* A batch's rows on their way into the audit log, and on their way back out.
 *
 * One commit follows another, so whatever stops a batch, the rows that have entries are the first
 * ones. Single scores get their turn between two commits. */
#include "server/api/lists/batch.h"

#include "server/store/changes.h"

enum { CHUNK_ROWS = 8192, RECALL_BYTES = 64 << 10 };

/* Copies text up to a row's id, and then the id. */
static void add_id(struct buffer *out, const struct buffer *text, size_t from, size_t id_offset,
                   const struct entry *entry)
{
    char id[ENTRY_ID_BYTES];
    entry_id(entry, id);
    buffer_append(out, text->data + from, id_offset - from);
    buffer_text(out, id);
}

static bool seal_row(void *context, struct chunk *chunk, const struct patient *patient,
                     const struct result *result, struct error *err)
{
    const struct batch *batch = context;
    struct entry entry = entry_by(batch->request->key, batch->first.action, NULL);
    entry.detail = batch->row_detail;
    if (!request_check_awaited(batch->request, err) ||
        !scoring_seal(batch->request->service->store,
                      &(struct scoring){batch->version, *patient, *result}, &entry, &chunk->scratch,
                      &chunk->arena, err))
        return false;
    buffer_append(&chunk->notes, &entry, sizeof entry);
    return true;
}

static bool commit_chunk(void *context, struct chunk *chunk, struct error *err)
{
    struct batch *batch = context;
    struct entry *entries = (struct entry *)chunk->notes.data;
    if (!journal_commit_rows(batch->request->service->store->journal, entries, chunk->row_count,
                             err))
        return false;
    struct buffer *out = &chunk->scratch;
    size_t from = out->size = 0;
    for (size_t i = 0; i < chunk->row_count; from = chunk->id_offsets[i++])
        add_id(out, &chunk->text, from, chunk->id_offsets[i], &entries[i]);
    buffer_append(out, chunk->text.data + from, chunk->text.size - from);
    return reply_spool(batch->request, out, err);
}

bool batch_score_rows(struct batch *batch, struct error *err)
{
    struct store *store = batch->request->service->store;
    const struct key *key = batch->request->key;
    const struct list_sink sink = {batch, seal_row, commit_chunk};
    if (list_score(batch->source, &batch->sheet, &sink, CHUNK_ROWS, &batch->tally, err))
        return batches_record(store, key, &batch->first, BATCH_COMPLETE, (int64_t)batch->tally.rows,
                              err);
    struct error unrecorded;
    if (!batches_record(store, key, &batch->first, BATCH_ABORTED, -1, &unrecorded))
        *err = unrecorded; /* the next start records it */
    return false;
}

struct recalling {
    struct batch *batch;
    struct arena arena;
    struct buffer row, out;
};

static bool recall_result(struct recalling *recalling, const struct entry *entry, size_t *id_offset,
                          struct error *err)
{
    struct batch *batch = recalling->batch;
    struct bytes plain;
    struct record record;
    struct result fresh;
    arena_reset(&recalling->arena);
    /* Only the words of a warning are not stored, so other rows need not be scored again. */
    if (!secret_decrypt(&batch->request->service->store->secret, entry->part, &plain,
                        &recalling->arena, err) ||
        !record_unpack(&record, batch->model, plain.data, plain.size, &recalling->arena, err) ||
        (record.result.warning_count && !record_explain(&record, &fresh, err)))
        return false;
    tally_count(&batch->tally, batch->model, &record.result);
    *id_offset = sheet_write_row(&batch->sheet, &recalling->row, &record.patient, &record.result);
    return true;
}

static bool recall_row(void *context, struct entry *entry, struct error *err)
{
    struct recalling *recalling = context;
    struct batch *batch = recalling->batch;
    struct buffer *row = &recalling->row, *out = &recalling->out;
    enum status status;
    size_t id_offset;
    if (!entry->detail || strcmp(entry->detail, batch->row_detail) != 0 ||
        !entry_result_status(entry, &status))
        return true;
    row->size = 0;
    if (entry->erased) {
        id_offset = sheet_write_erased(&batch->sheet, row);
        batch->tally.rows++;
        batch->tally.erased++;
    } else if (!recall_result(recalling, entry, &id_offset, err)) {
        return false;
    }
    if (!buffer_check(row, err) || !request_check_awaited(batch->request, err))
        return false;
    add_id(out, row, 0, id_offset, entry);
    buffer_append(out, row->data + id_offset, row->size - id_offset);
    return out->size < RECALL_BYTES || reply_spool(batch->request, out, err);
}

bool batch_recall_rows(struct batch *batch, int64_t last_entry, struct error *err)
{
    struct recalling recalling = {batch, {.budget = ARENA_UNLIMITED}};
    struct database *database = request_database(batch->request, err);
    const bool recalled =
        database &&
        entries_visit(database, batch->request->service->store->versions, batch->first.number,
                      last_entry, recall_row, &recalling, err) &&
        reply_spool(batch->request, &recalling.out, err);
    buffer_close(&recalling.row);
    buffer_close(&recalling.out);
    arena_close(&recalling.arena);
    return recalled;
}
