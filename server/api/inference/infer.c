/* A few rows share the event loop's commit, like any score. A longer batch is cut into chunks that
 * two threads score and commit in turn, so that the audit log is never kept from single scores for
 * long, and one chunk is being written while the next is scored. */
#include "server/api/inference/inference.h"

#include "core/base/number.h"
#include "core/base/parallel.h"
#include "server/api/inference/columns.h"
#include "server/api/inference/tensors.h"
#include "server/store/changes.h"

/* A row takes microseconds, or up to milliseconds if something in it is unknown. */
enum { LOOP_ROWS = 8, QUICK_ROWS = 256, BATCH_THREADS = 2 };

struct chunk {
    struct buffer *data; /* each column's elements, as JSON without the brackets */
    size_t statuses[STATUS_INVALID + 1];
};

struct inference {
    struct request *request;
    struct version *version;
    const struct model *model;
    const char *id;
    struct tensors tensors;
    struct columns columns;
    struct chunk *chunks;
    size_t chunk_count;
    struct error first_problem;
};

static struct writer column_writer(struct buffer *data)
{
    return (struct writer){data, .needs_comma = data->size > 0};
}

static void note_row(struct inference *inference, struct chunk *chunk, const struct scoring *row)
{
    for (size_t i = 0; i < inference->columns.count; i++) {
        struct writer writer = column_writer(&chunk->data[i]);
        column_write(&writer, &inference->columns.items[i], row);
    }
    if (chunk->statuses[row->result.status]++ || row->result.status != STATUS_INVALID ||
        chunk != inference->chunks)
        return;
    struct buffer text = {0};
    problems_describe(&text, row->patient.problems);
    fail(&inference->first_problem, ERR_INVALID, "", "%s", buffer_string(&text));
    buffer_close(&text);
}

/* Scores the chunk into a commit, whose entries are in `arena`. */
static bool score_chunk(struct inference *inference, size_t index, struct commit *commit,
                        struct arena *arena, struct error *err)
{
    const struct request *request = inference->request;
    const size_t left = inference->tensors.rows - index * CHUNK_ROWS;
    commit->entry_count = left < CHUNK_ROWS ? left : CHUNK_ROWS;
    struct arena row_arena = {.budget = MIB(256)};
    struct buffer scratch = {0};
    bool scored = ARENA_NEW(arena, commit->entries, commit->entry_count, err);
    for (size_t i = 0; scored && i < commit->entry_count; i++) {
        struct scoring row = {inference->version};
        commit->entries[i] = entry_by(request->key, request->route->action, NULL);
        arena_reset(&row_arena);
        scored =
            request_check_awaited(request, err) &&
            patient_open(&row.patient, inference->model, &row_arena, err) &&
            tensors_next_row(&inference->tensors, index, &row.patient, err) &&
            score_patient(&row.patient, &row.result, err) &&
            scoring_seal(request->service->store, &row, &commit->entries[i], &scratch, arena, err);
        if (scored)
            note_row(inference, &inference->chunks[index], &row);
    }
    buffer_close(&scratch);
    arena_close(&row_arena);
    return scored;
}

static void note_ids(const struct columns *columns, struct chunk *chunk,
                     const struct commit *commit)
{
    for (size_t i = 0; i < columns->count; i++) {
        struct writer writer = column_writer(&chunk->data[i]);
        for (size_t row = 0; columns->items[i].kind == COLUMN_ID && row < commit->entry_count;
             row++) {
            char id[ENTRY_ID_BYTES];
            entry_id(&commit->entries[row], id);
            write_text(&writer, NULL, id);
        }
    }
}

static size_t count_rows(const struct inference *inference, enum status status)
{
    size_t count = 0;
    for (size_t i = 0; i < inference->chunk_count; i++)
        count += inference->chunks[i].statuses[status];
    return count;
}

static void write_column(struct writer *writer, const struct inference *inference, size_t index)
{
    const struct column *column = &inference->columns.items[index];
    write_object(writer, NULL);
    write_text(writer, "name", column->name);
    write_text(writer, "datatype", column_datatype(column));
    write_numbers(writer, "shape", &(double){(double)inference->tensors.rows}, 1);
    if (column->kind == COLUMN_OUTPUT) {
        const struct output *output = &inference->model->outputs[column->output];
        write_object(writer, "parameters");
        write_text(writer, "type", output_type_names[output->type]);
        if (output->horizon_years > 0)
            write_number(writer, "horizon_years", output->horizon_years);
        write_object_end(writer);
    }
    write_array(writer, "data");
    for (size_t i = 0; i < inference->chunk_count; i++) {
        struct buffer *data = &inference->chunks[i].data[index];
        write_raw(writer, NULL, data->data, data->size);
        writer->out->failed |= data->failed;
        buffer_close(data);
    }
    write_array_end(writer);
    write_object_end(writer);
}

static bool reply_with_columns(struct request *request, struct error *err)
{
    const struct inference *inference = request->state;
    if (count_rows(inference, STATUS_INVALID) == inference->tensors.rows)
        return fail(err, ERR_INVALID, "", "%s%s",
                    inference->tensors.rows > 1 ? "no row is valid; in the first, " : "",
                    inference->first_problem.detail);
    char version[NUMBER_TEXT_BYTES];
    number_format((double)inference->version->name.number, version);
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "model_name", inference->model->name);
    write_text(writer, "model_version", version);
    write_text(writer, "id", inference->id);
    write_object(writer, "parameters");
    write_text(writer, "sha256", inference->model->sha256_hex);
    write_text(writer, "evidence", evidence_names[inference->model->evidence]);
    write_object_end(writer);
    write_array(writer, "outputs");
    const bool all_scored = count_rows(inference, STATUS_SCORED) == inference->tensors.rows;
    for (size_t i = 0; i < inference->columns.count; i++)
        if (inference->columns.items[i].sent == COLUMN_WANTED || !all_scored)
            write_column(writer, inference, i);
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

static bool respond(struct request *request, struct error *err)
{
    struct inference *inference = request->state;
    note_ids(&inference->columns, inference->chunks, &request->commit);
    return reply_with_columns(request, err);
}

static bool score_few(struct request *request, struct error *err)
{
    request->respond = respond;
    return score_chunk(request->state, 0, &request->commit, request->arena, err);
}

static bool commit_chunk(void *context, size_t index, size_t worker, struct error *err)
{
    (void)worker;
    struct inference *inference = context;
    struct arena arena = {.budget = MIB(256)};
    struct commit commit = {0};
    const bool committed = score_chunk(inference, index, &commit, &arena, err) &&
                           journal_commit_rows(inference->request->service->store->journal,
                                               commit.entries, commit.entry_count, err);
    if (committed)
        note_ids(&inference->columns, &inference->chunks[index], &commit);
    arena_close(&arena);
    return committed;
}

static bool score_many(struct request *request, struct error *err)
{
    struct inference *inference = request->state;
    return parallel_for(inference->chunk_count, BATCH_THREADS, commit_chunk, inference, err) &&
           reply_with_columns(request, err);
}

static void close_chunks(struct request *request, void *owned)
{
    (void)request;
    const struct inference *inference = owned;
    for (size_t i = 0; i < inference->chunk_count; i++)
        for (size_t j = 0; j < inference->columns.count; j++)
            buffer_close(&inference->chunks[i].data[j]);
}

static bool open_chunks(struct request *request, struct inference *inference, struct error *err)
{
    const size_t count = (inference->tensors.rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
    if (!ARENA_NEW(request->arena, inference->chunks, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!ARENA_NEW(request->arena, inference->chunks[i].data, inference->columns.count, err))
            return false;
    inference->chunk_count = count;
    return request_own(request, close_chunks, inference, err);
}

static bool decode(struct request *request, struct error *err)
{
    struct inference *inference = request->state;
    if (!(inference->model = request_model(request, inference->version, err)))
        return !request->worker && request_continue(request, LANE_SLOW, decode);
    struct view body;
    if (!request_view(request, &body, err) ||
        !tensors_read(&inference->tensors, view_member(body, "inputs"), inference->model,
                      request->service->vocabulary, request->arena, err) ||
        !columns_list(&inference->columns, inference->model, request->arena, err) ||
        !columns_choose(&inference->columns, view_member(body, "outputs"), request->arena, err) ||
        !open_chunks(request, inference, err))
        return false;
    const struct view id = view_member(body, "id");
    inference->id = view_type(id) <= VIEW_NULL ? "" : view_text(id);
    if (!inference->id)
        return fail(err, ERR_MALFORMED, "/id", "must be a string");
    const struct tensors *tensors = &inference->tensors;
    if (tensors->rows > (tensors->has_unknown ? LOOP_ROWS : QUICK_ROWS))
        return request_continue(request, LANE_SLOW, score_many);
    if (!request->worker && (tensors->has_unknown || tensors->rows > LOOP_ROWS))
        return request_continue(request, LANE_QUICK, score_few);
    return score_few(request, err);
}

bool inference_post(struct request *request, struct error *err)
{
    if (exchange_header(request->exchange, "Inference-Header-Content-Length"))
        return fail(err, ERR_UNSUPPORTED, "",
                    "binary tensors are not read; send JSON (binary_data=False in tritonclient)");
    struct inference *inference;
    if (!ARENA_NEW(request->arena, inference, 1, err))
        return false;
    request->state = inference;
    inference->request = request;
    inference->version =
        scoring_version(request, request->parameters[0], request->parameters[1], err);
    return inference->version && decode(request, err);
}
