/* An assessment is recorded as one entry that holds the reasons of the models without a result,
 * followed at once by an ordinary entry for each result. */
#include "server/api/scores/assess.h"

#include "core/base/pack.h"
#include "server/api/scores/assessment.h"

struct state {
    struct assessment assessment;
    const char *reasons; /* a JSON array */
};

static void write_result(struct writer *writer, const struct scoring *scoring,
                         const struct entry *entry)
{
    write_object(writer, NULL);
    scoring_write(writer, scoring, entry);
    write_object_end(writer);
}

static struct writer *begin_reply(struct request *request, const char *reasons)
{
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_raw(writer, "not_scored", reasons, strlen(reasons));
    write_array(writer, "results");
    return writer;
}

static bool end_reply(struct writer *writer)
{
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

static bool respond(struct request *request, struct error *err)
{
    (void)err;
    const struct state *state = request->state;
    const struct entry *entry = request->commit.entries;
    struct writer *writer = begin_reply(request, state->reasons);
    for (size_t i = 0; i < state->assessment.count; i++)
        if (state->assessment.scorings[i].result.values)
            write_result(writer, &state->assessment.scorings[i], ++entry);
    return end_reply(writer);
}

static bool seal_reasons(struct request *request, struct state *state, struct error *err)
{
    const struct assessment *assessment = &state->assessment;
    struct buffer reasons = {0}, plain = {0};
    struct writer writer = {&reasons};
    write_array(&writer, NULL);
    for (size_t i = 0; i < assessment->count; i++) {
        if (assessment->scorings[i].result.values)
            continue;
        write_object(&writer, NULL);
        assessment_write_reason(&writer, &assessment->scorings[i]);
        write_object_end(&writer);
    }
    write_array_end(&writer);
    pack_whole(&plain, request->commit.entry_count - 1);
    pack_text(&plain, buffer_string(&reasons));
    const char *subject = assessment->count ? assessment->scorings->patient.subject : NULL;
    const bool sealed =
        buffer_check(&reasons, err) &&
        (state->reasons = arena_copy(request->arena, reasons.data, reasons.size, err)) &&
        entry_seal(request->commit.entries, &request->service->store->secret, subject, &plain,
                   request->arena, err);
    buffer_close(&reasons);
    buffer_close(&plain);
    return sealed;
}

bool assess_post(struct request *request, struct error *err)
{
    struct state *state;
    json_t *body = request_json(request, err);
    if (!body || !ARENA_NEW(request->arena, state, 1, err))
        return false;
    request->state = state;
    request->respond = respond;
    return request_add_entry(request, "done", err) &&
           assessment_read(request, body, &state->assessment, err) &&
           assessment_run(request, &state->assessment, err) && seal_reasons(request, state, err);
}

static const char *open_reasons(struct request *request, const struct entry *entry,
                                int64_t *results, struct error *err)
{
    struct bytes plain;
    if (!secret_decrypt(&request->service->store->secret, entry->part, &plain, request->arena, err))
        return NULL;
    struct unpacker in = {plain.data, plain.data + plain.size, request->arena};
    *results = (int64_t)unpack_whole(&in);
    const char *reasons = unpack_bytes(&in, NULL);
    if (!reasons)
        fail_memory(err);
    return reasons;
}

bool assess_find_reasons(struct request *request, const struct entry *result,
                         char id[ENTRY_ID_BYTES], struct error *err)
{
    struct database *database = request_database(request, err);
    struct entry entry = *result;
    int64_t results;
    id[0] = '\0';
    while (entry.version && entry.time_ms == result->time_ms &&
           strcmp(entry.action, ACTION_ASSESS) == 0)
        if (!database || !entries_read(database, request->service->store->versions,
                                       entry.number - 1, &entry, request->arena, err))
            return false;
    if (!entry_is_done(&entry, ACTION_ASSESS) || !entry.part.data)
        return true;
    if (!open_reasons(request, &entry, &results, err))
        return false;
    if (entry.number + results >= result->number)
        entry_id(&entry, id);
    return true;
}

bool assess_repeat(struct request *request, const struct entry *original, struct error *err)
{
    struct store *store = request->service->store;
    struct database *database = request_database(request, err);
    int64_t results;
    const char *reasons = database ? open_reasons(request, original, &results, err) : NULL;
    if (!reasons)
        return false;
    struct writer *writer = begin_reply(request, reasons);
    for (int64_t i = 1; i <= results; i++) {
        struct entry entry;
        struct scoring scoring;
        struct result fresh;
        if (!entries_read(database, store->versions, original->number + i, &entry, request->arena,
                          err) ||
            !scoring_recall(request, &entry, &scoring, &fresh, err))
            return false;
        write_result(writer, &scoring, &entry);
    }
    return end_reply(writer);
}
