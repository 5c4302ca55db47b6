/* Discovery, and the call itself. It works from prefetch alone: no address or token in a request is
 * ever used. */
#include "server/api/cds/cds.h"

#include "server/api/cds/cards.h"
#include "server/api/fhir/charts.h"
#include "server/program/clock.h"

#define CRITERIA_MODEL "uspstf-2021"
#define RISK_MODEL "plcom2012"
#define OF_PATIENT "?patient={{context.patientId}}"

enum { PATIENT, SMOKING, OBSERVATIONS, CONDITIONS, FAMILY, PREFETCH_COUNT };

static const struct prefetch {
    const char *key, *query;
    bool required;
} prefetches[PREFETCH_COUNT] = {
    [PATIENT] = {"patient", "Patient/{{context.patientId}}", true},
    [SMOKING] = {"smoking", "Observation" OF_PATIENT, true},
    [OBSERVATIONS] = {"observations", "Observation" OF_PATIENT},
    [CONDITIONS] = {"conditions", "Condition" OF_PATIENT},
    [FAMILY] = {"family", "FamilyMemberHistory" OF_PATIENT},
};

struct call {
    struct screening screening;
    json_t *native;
};

/* Newest first, so that a client that sends one page sends the one that counts. */
static void append_codes(struct buffer *query, bool of_smoking)
{
    const char *separator = "&_sort=-date&code=";
    for (const struct observable *row = observables; row->code.text; row++) {
        if ((row->item >= ITEM_SMOKING && row->item <= ITEM_PACK_YEARS) != of_smoking)
            continue;
        buffer_print(query, "%s%s|%s", separator, code_system_url(row->code.system),
                     row->code.text);
        separator = ",";
    }
}

bool cds_discovery_get(struct request *request, struct error *err)
{
    struct buffer query = {0};
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "services");
    write_object(writer, NULL);
    write_text(writer, "hook", "patient-view");
    write_text(writer, "id", "lung-screening");
    write_text(writer, "title", "Lung cancer screening");
    write_text(writer, "description",
               "Says whether the patient meets the USPSTF 2021 criteria for screening, with the "
               "PLCOm2012 risk, or what must be asked to tell. For research use.");
    write_text(writer, "usageRequirements",
               "Needs the prefetch keys patient and smoking. It never calls a FHIR server.");
    write_object(writer, "prefetch");
    for (size_t i = 0; i < PREFETCH_COUNT; i++) {
        query.size = 0;
        buffer_text(&query, prefetches[i].query);
        if (i == SMOKING || i == OBSERVATIONS)
            append_codes(&query, i == SMOKING);
        write_text(writer, prefetches[i].key, buffer_string(&query));
    }
    write_object_end(writer);
    write_object_end(writer);
    write_array_end(writer);
    write_object_end(writer);
    const bool written = buffer_check(&query, err);
    buffer_close(&query);
    return written;
}

static bool is_failure(struct view resource)
{
    if (!view_member_is(resource, "resourceType", "OperationOutcome"))
        return false;
    VIEW_EACH(issue, view_member(resource, "issue"))
    if (view_member_is(issue, "severity", "error") || view_member_is(issue, "severity", "fatal"))
        return true;
    return false;
}

/* Null, like an empty Bundle, says that there is no such data. Anything else that is not a
 * resource, and any OperationOutcome, says that nobody knows. */
static bool was_fetched(struct view value)
{
    const char *type = view_member_text(value, "resourceType");
    VIEW_EACH(entry, view_member(value, "entry"))
    if (is_failure(view_member(entry, "resource")))
        return false;
    return view_type(value) == VIEW_NULL || (type && strcmp(type, "OperationOutcome") != 0);
}

static bool has_next_page(struct view bundle)
{
    VIEW_EACH(link, view_member(bundle, "link"))
    if (view_member_is(link, "relation", "next"))
        return true;
    return false;
}

static bool read_prefetch(struct screening *screening, struct view prefetch, struct error *err)
{
    for (size_t i = 0; i < PREFETCH_COUNT; i++) {
        const struct view value = view_member(prefetch, prefetches[i].key);
        const bool fetched = was_fetched(value) && (i != PATIENT || view_type(value) != VIEW_NULL);
        if (!fetched && prefetches[i].required)
            return fail(err, ERR_PRECONDITION, "/prefetch",
                        "%s is absent or failed, and this service fetches nothing itself",
                        prefetches[i].key);
        if (fetched && !chart_add(&screening->chart, value, err))
            return false;
        screening->has_conditions |= fetched && i == CONDITIONS && !has_next_page(value);
    }
    return true;
}

static bool respond(struct request *request, struct error *err)
{
    (void)err;
    const struct call *call = request->state;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "cards");
    cards_write(writer, &call->screening, request->commit.entries);
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

/* Scores with the version and then goes on to `next`. What the event loop must not do, compiling a
 * model or searching for bounds, has a worker start again from `self`. */
static bool score(struct request *request, struct version *version, struct scoring *scoring,
                  request_step *self, request_step *next, struct error *err)
{
    struct call *call = request->state;
    if (!scoring->version) {
        const struct model *model = request_model(request, version, err);
        if (!model)
            return !request->worker && request_continue(request, LANE_QUICK, self);
        if (!chart_patient(request, &call->screening.chart, call->native, model, &scoring->patient,
                           err))
            return false;
        scoring->version = version;
    }
    if (!request->worker && score_may_search(&scoring->patient))
        return request_continue(request, LANE_QUICK, self);
    return scoring_run(request, scoring, err) && (!next || next(request, err));
}

static bool score_risk(struct request *request, struct error *err)
{
    struct screening *screening = &((struct call *)request->state)->screening;
    struct version *version =
        versions_find(request->service->store->versions, RISK_MODEL, VERSION_ACTIVE);
    return !(version || screening->risk.version) || !screening_wants_risk(screening) ||
           score(request, version, &screening->risk, score_risk, NULL, err);
}

static bool review_criteria(struct request *request, struct error *err)
{
    return screening_find_failures(&((struct call *)request->state)->screening, err) &&
           score_risk(request, err);
}

static bool score_criteria(struct request *request, struct error *err)
{
    struct screening *screening = &((struct call *)request->state)->screening;
    struct version *version = scoring_version(request, CRITERIA_MODEL, NULL, err);
    if (version && (screening->chart.deceased || screening->chart.lung_cancer))
        return request_add_entry(request, "done", err);
    return version &&
           score(request, version, &screening->criteria, score_criteria, review_criteria, err);
}

bool cds_screening_post(struct request *request, struct error *err)
{
    struct call *call;
    struct view body;
    if (!ARENA_NEW(request->arena, call, 1, err) || !request_view(request, &body, err))
        return false;
    request->state = call;
    const struct view context = view_member(body, "context");
    const char *patient_id = view_member_text(context, "patientId");
    const char *user = view_member_text(context, "userId");
    if (!view_member_is(body, "hook", "patient-view"))
        return fail(err, ERR_MALFORMED, "/hook", "must be patient-view");
    if (!view_member_text(body, "hookInstance"))
        return fail(err, ERR_MALFORMED, "/hookInstance", "is required");
    if (!patient_id || !user || !*user || strlen(user) > REFERENCE_MAX_BYTES)
        return fail(err, ERR_MALFORMED, "/context", "needs patientId, and userId of up to %d bytes",
                    REFERENCE_MAX_BYTES);
    struct chart *chart = &call->screening.chart;
    chart->arena = request->arena;
    chart->vocabulary = request->service->vocabulary;
    if (!read_prefetch(&call->screening, view_member(body, "prefetch"), err) ||
        !chart_read(chart, patient_id, NULL, clock_now_ms(), err) ||
        !(call->native = chart_request(request, chart, user, err)))
        return false;
    request->respond = respond;
    return score_criteria(request, err);
}
