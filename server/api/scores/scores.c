#include "server/api/scores/scores.h"

#include "core/genotype_files/patient_file.h"
#include "core/model/explain.h"
#include "server/api/fhir/fhir.h"
#include "server/api/genotype_body.h"
#include "server/api/scores/scoring.h"

static bool reply_with_score(struct request *request, const struct scoring *scoring,
                             const struct entry *entry, struct error *err)
{
    if (fhir_is_preferred(request->exchange))
        return fhir_reply_with_risk(request, scoring, entry, err);
    if (!scoring_has_result(request, scoring, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    scoring_write(writer, scoring, entry);
    write_object_end(writer);
    return true;
}

static bool respond(struct request *request, struct error *err)
{
    const struct patient *patient = &((const struct scoring *)request->state)->patient;
    if (patient->genotype_options.list && !request->worker)
        return request_continue(request, LANE_SLOW, respond); /* it can have millions of rows */
    return reply_with_score(request, request->state, request->commit.entries, err);
}

static bool score(struct request *request, struct error *err)
{
    request->respond = respond;
    return scoring_run(request, request->state, err);
}

static bool read_json(struct request *request, struct patient *patient, struct error *err)
{
    json_t *json = request_json(request, err);
    return json && patient_read_request(patient, json, request->service->vocabulary, err);
}

static bool read_form(struct request *request, struct patient *patient, struct error *err)
{
    struct body *part = exchange_part(request->exchange, "request");
    struct genotype_source source;
    json_t *json = NULL;
    const bool read =
        (!part || (json = request_json_of(request, part, err))) &&
        genotype_body_find(request, &source, err) &&
        patient_read_with_file(patient, json, request->service->vocabulary, source, err);
    genotype_body_discard(request);
    return read;
}

static bool decode(struct request *request, struct error *err)
{
    struct scoring *scoring = request->state;
    const struct model *model = request_model(request, scoring->version, err);
    if (!model)
        return !request->worker && request_continue(request, LANE_SLOW, decode);
    if (!patient_open(&scoring->patient, model, request->arena, err) ||
        !(request->exchange->form_fields ? read_form : read_json)(request, &scoring->patient, err))
        return false;
    if (!request->worker && score_may_search(&scoring->patient))
        return request_continue(request, LANE_QUICK, score);
    return score(request, err);
}

bool score_post(struct request *request, struct error *err)
{
    struct scoring *scoring;
    if (!ARENA_NEW(request->arena, scoring, 1, err))
        return false;
    request->state = scoring;
    scoring->version = scoring_version(request, request->parameters[0],
                                       exchange_query(request->exchange, "version"), err);
    return scoring->version && decode(request, err);
}

bool score_repeat(struct request *request, const struct entry *original, struct error *err)
{
    struct scoring scoring;
    struct result fresh;
    return scoring_recall(request, original, &scoring, &fresh, err) &&
           reply_with_score(request, &scoring, original, err);
}

void score_write_past(struct writer *writer, const struct scoring *scoring,
                      const struct entry *entry)
{
    write_object(writer, NULL);
    scoring_write(writer, scoring, entry);
    write_text(writer, "client", entry->client);
    inputs_write(writer, "inputs", &scoring->patient);
    write_object_end(writer);
}

bool score_get(struct request *request, struct error *err)
{
    struct entry entry;
    struct scoring scoring;
    struct result fresh;
    if (fhir_is_preferred(request->exchange))
        return fhir_risk_get(request, err);
    if (!scoring_find(request, request->parameters[0], &entry, err) ||
        !scoring_recall(request, &entry, &scoring, &fresh, err))
        return false;
    score_write_past(reply_json(request, 200), &scoring, &entry);
    return scoring_note_read(request, &entry, err);
}
