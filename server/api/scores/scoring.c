#include "server/api/scores/scoring.h"

#include "core/model/explain.h"
#include "server/program/clock.h"

struct version *scoring_version(struct request *request, const char *model,
                                const char *version_text, struct error *err)
{
    int64_t number = VERSION_ACTIVE;
    if (!request_integer("version", version_text, 1, INT32_MAX, &number, err))
        return NULL;
    struct version *version = request_version(request, model, number, err);
    if (version && !version->ever_active && !(request->key->roles & ROLE_ADMIN)) {
        fail(err, ERR_FORBIDDEN, "", "only an admin may use a version that has never been active");
        return NULL;
    }
    return version && version_check_usable(version, err) ? version : NULL;
}

bool scoring_seal(const struct store *store, const struct scoring *scoring, struct entry *entry,
                  struct buffer *scratch, struct arena *arena, struct error *err)
{
    scratch->size = 0;
    record_pack(scratch, &scoring->patient, &scoring->result);
    entry->version = &scoring->version->name;
    entry->status = status_names[scoring->result.status];
    scoring->version->results[scoring->result.status]++;
    return entry_seal(entry, &store->secret, scoring->patient.subject, scratch, arena, err);
}

bool scoring_record(struct request *request, const struct scoring *scoring, struct error *err)
{
    struct buffer scratch = {0};
    struct entry *entry = request_add_entry(request, NULL, err);
    const bool sealed = entry && scoring_seal(request->service->store, scoring, entry, &scratch,
                                              request->arena, err);
    buffer_close(&scratch);
    return sealed;
}

bool scoring_run(struct request *request, struct scoring *scoring, struct error *err)
{
    return score_patient(&scoring->patient, &scoring->result, err) &&
           scoring_record(request, scoring, err);
}

bool scoring_has_result(struct request *request, const struct scoring *scoring, struct error *err)
{
    if (scoring->result.status != STATUS_INVALID && scoring->result.status != STATUS_NOT_APPLICABLE)
        return true;
    result_error(&scoring->patient, &scoring->result, err);
    request->problems = scoring->patient.problems;
    return false;
}

void scoring_write(struct writer *writer, const struct scoring *scoring, const struct entry *entry)
{
    char id[ENTRY_ID_BYTES];
    entry_id(entry, id);
    write_text(writer, "id", id);
    write_time(writer, "scored_at", entry->time_ms);
    write_optional_text(writer, "subject", scoring->patient.subject);
    write_optional_text(writer, "user", scoring->patient.user);
    write_text(writer, "model", scoring->version->name.model);
    write_integer(writer, "version", scoring->version->name.number);
    version_write_withdrawal(writer, scoring->version);
    result_write(writer, &scoring->patient, &scoring->result);
}

bool scoring_may_read(const struct request *request, const char *id, const struct entry *entry)
{
    char its_id[ENTRY_ID_BYTES];
    entry_id(entry, its_id);
    return strcmp(id, its_id) == 0 && entry->client &&
           (request->key->roles & ROLE_AUDIT || strcmp(entry->client, request->key->client) == 0);
}

bool scoring_find(struct request *request, const char *id, struct entry *entry, struct error *err)
{
    return scoring_find_in(request, id, entry, request->arena, err);
}

bool scoring_find_in(struct request *request, const char *id, struct entry *entry,
                     struct arena *arena, struct error *err)
{
    struct database *database = request_database(request, err);
    if (!database)
        return false;
    if (entries_read(database, request->service->store->versions, entry_id_number(id), entry, arena,
                     err)) {
        enum status status;
        if (entry_result_status(entry, &status) && scoring_may_read(request, id, entry))
            return true;
    } else if (err->code != ERR_NOT_FOUND) {
        return false;
    }
    /* The same for another client's score, so that its existence is not given away. */
    return fail(err, ERR_NOT_FOUND, "", "there is no such score");
}

bool scoring_recall(struct request *request, const struct entry *entry, struct scoring *scoring,
                    struct result *fresh, struct error *err)
{
    if (entry->erased)
        return fail(err, ERR_GONE, "", "this score's patient data has been erased");
    struct store *store = request->service->store;
    struct bytes plain;
    struct record record;
    scoring->version = versions_by_id(store->versions, entry->version->id);
    const struct model *model = request_model(request, scoring->version, err);
    if (!model || !secret_decrypt(&store->secret, entry->part, &plain, request->arena, err) ||
        !record_unpack(&record, model, plain.data, plain.size, request->arena, err) ||
        !record_explain(&record, fresh, err))
        return false;
    scoring->patient = record.patient;
    scoring->result = record.result;
    return true;
}

bool scoring_note_read(struct request *request, const struct entry *entry, struct error *err)
{
    struct entry *note = request_add_entry(request, "done", err);
    return note && (note->detail = arena_print(request->arena, err, "{\"entry\":%lld}",
                                               (long long)entry->number));
}
