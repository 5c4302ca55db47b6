#include "server/api/scores/replay.h"

#include "core/model/explain.h"
#include "server/api/scores/scoring.h"

/* Identical means that both would be stored as the same bytes. */
static bool compare(const struct scoring *scoring, const struct result *fresh, bool *identical,
                    struct error *err)
{
    struct buffer stored = {0}, replayed = {0};
    record_pack(&stored, &scoring->patient, &scoring->result);
    record_pack(&replayed, &scoring->patient, fresh);
    const bool packed = buffer_check(&stored, err) && buffer_check(&replayed, err);
    *identical = packed && stored.size == replayed.size &&
                 memcmp(stored.data, replayed.data, stored.size) == 0;
    buffer_close(&stored);
    buffer_close(&replayed);
    return packed;
}

bool replay_post(struct request *request, struct error *err)
{
    struct entry entry;
    struct scoring scoring;
    struct result fresh;
    bool identical;
    if (!scoring_find(request, request->parameters[0], &entry, err) ||
        !scoring_recall(request, &entry, &scoring, &fresh, err))
        return false;
    if (scoring.result.status == STATUS_INVALID)
        return fail(err, ERR_CONFLICT, "",
                    "that request was refused as invalid, so there is no result to replay");
    /* A large model's calls are not kept, so its pathways' shares cannot be computed again. */
    if (!fresh.pathways)
        fresh.pathways = scoring.result.pathways;
    if (!compare(&scoring, &fresh, &identical, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_bool(writer, "identical", identical);
    write_object(writer, "original");
    scoring_write(writer, &scoring, &entry);
    write_object_end(writer);
    write_object(writer, "replayed");
    result_write(writer, &scoring.patient, &fresh);
    write_object_end(writer);
    write_object_end(writer);
    return scoring_note_read(request, &entry, err);
}
