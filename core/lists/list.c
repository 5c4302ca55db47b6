/* Each thread takes a chunk, scores it, and waits for its turn to deliver it. */
#include "core/lists/list.h"

#include "core/base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_THREADS = 8, CHUNK_SOURCE_BYTES = 4 << 20 };

struct run {
    const struct list_source *source;
    const struct sheet *sheet;
    const struct list_sink *sink;
    size_t chunk_rows;
    struct tally *tally;
    atomic_bool failed;

    pthread_mutex_t taking;
    uint64_t rows_taken, chunks_taken;

    pthread_mutex_t delivering;
    pthread_cond_t delivered;
    uint64_t chunks_delivered;
};

struct hand {
    struct chunk chunk;
    uint64_t turn;
    const void **rows;
    size_t *id_offsets;
    struct tally tally;
    struct arena lasting, of_rows, of_patient;
};

static bool take_chunk(struct run *run, struct hand *hand, struct error *err)
{
    const struct list_source *source = run->source;
    size_t count = 0;
    bool taken = true;
    arena_reset(&hand->of_rows);
    pthread_mutex_lock(&run->taking);
    while (taken && !run->failed && count < run->chunk_rows &&
           run->rows_taken < source->row_count &&
           ARENA_UNLIMITED - hand->of_rows.budget < CHUNK_SOURCE_BYTES) {
        taken = source->take(source->context, &hand->of_rows, &hand->rows[count++], err);
        run->rows_taken++;
    }
    if (!taken)
        run->failed = true;
    hand->turn = run->chunks_taken++;
    pthread_mutex_unlock(&run->taking);
    hand->chunk.row_count = count;
    return taken;
}

static bool score_row(const struct run *run, struct hand *hand, size_t index, struct error *err)
{
    const struct list_source *source = run->source;
    const struct list_sink *sink = run->sink;
    struct patient patient;
    struct result result;
    arena_reset(&hand->of_patient);
    if (!patient_open(&patient, run->sheet->model, &hand->of_patient, err) ||
        !source->read(source->context, hand->rows[index], &patient, err) ||
        !score_patient(&patient, &result, err))
        return false;
    if (patient.problems && source->locate)
        source->locate(source->context, hand->rows[index], &patient);
    tally_count(&hand->tally, patient.model, &result);
    hand->id_offsets[index] = sheet_write_row(run->sheet, &hand->chunk.text, &patient, &result);
    return !sink->note || sink->note(sink->context, &hand->chunk, &patient, &result, err);
}

static bool score_chunk(const struct run *run, struct hand *hand, struct error *err)
{
    struct chunk *chunk = &hand->chunk;
    chunk->text.size = chunk->notes.size = chunk->scratch.size = 0;
    arena_reset(&chunk->arena);
    hand->tally = (struct tally){0};
    for (size_t i = 0; i < chunk->row_count && !run->failed; i++)
        if (!score_row(run, hand, i, err))
            return false;
    return buffer_check(&chunk->text, err) && buffer_check(&chunk->notes, err);
}

static bool deliver_chunk(struct run *run, struct hand *hand, struct error *err)
{
    bool delivered = true;
    pthread_mutex_lock(&run->delivering);
    while (!run->failed && run->chunks_delivered != hand->turn)
        pthread_cond_wait(&run->delivered, &run->delivering);
    pthread_mutex_unlock(&run->delivering);
    if (!run->failed && (delivered = run->sink->deliver(run->sink->context, &hand->chunk, err)))
        tally_add(run->tally, &hand->tally);
    return delivered;
}

static void end_turn(struct run *run, bool succeeded)
{
    pthread_mutex_lock(&run->delivering);
    if (succeeded)
        run->chunks_delivered++;
    else
        run->failed = true;
    pthread_mutex_unlock(&run->delivering);
    pthread_cond_broadcast(&run->delivered);
}

static bool work(void *context, size_t index, size_t worker, struct error *err)
{
    (void)index, (void)worker;
    struct run *run = context;
    struct hand hand = {0};
    hand.lasting = hand.of_rows = hand.of_patient = hand.chunk.arena =
        (struct arena){.budget = ARENA_UNLIMITED};
    bool going = ARENA_NEW(&hand.lasting, hand.rows, run->chunk_rows, err) &&
                 ARENA_NEW(&hand.lasting, hand.id_offsets, run->chunk_rows, err);
    hand.chunk.id_offsets = hand.id_offsets;
    while (going && (going = take_chunk(run, &hand, err)) && hand.chunk.row_count &&
           (going = score_chunk(run, &hand, err) && deliver_chunk(run, &hand, err)))
        end_turn(run, true);
    if (!going)
        end_turn(run, false);
    buffer_close(&hand.chunk.text);
    buffer_close(&hand.chunk.notes);
    buffer_close(&hand.chunk.scratch);
    arena_close(&hand.chunk.arena);
    arena_close(&hand.of_patient);
    arena_close(&hand.of_rows);
    arena_close(&hand.lasting);
    return going;
}

static bool skip_rows(const struct list_source *source, uint64_t count, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    bool taken = true;
    for (const void *row; taken && count--; arena_reset(&arena))
        taken = source->take(source->context, &arena, &row, err);
    arena_close(&arena);
    return taken;
}

bool list_score(const struct list_source *source, const struct sheet *sheet,
                const struct list_sink *sink, size_t chunk_rows, struct tally *tally,
                struct error *err)
{
    struct run run = {source,
                      sheet,
                      sink,
                      chunk_rows,
                      tally,
                      .taking = PTHREAD_MUTEX_INITIALIZER,
                      .rows_taken = tally->rows,
                      .delivering = PTHREAD_MUTEX_INITIALIZER,
                      .delivered = PTHREAD_COND_INITIALIZER};
    /* One more than the processors, since one of them is often waiting to deliver. */
    size_t threads = source->row_count - tally->rows > chunk_rows ? parallel_processors() + 1 : 1;
    if (threads > MAX_THREADS)
        threads = MAX_THREADS;
    return skip_rows(source, tally->rows, err) && parallel_for(threads, threads, work, &run, err);
}
