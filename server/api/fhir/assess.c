/* The operation $assess: a patient's resources in, a Bundle of RiskAssessments out. */
#include "core/model/explain.h"
#include "server/api/fhir/charts.h"
#include "server/api/fhir/elements.h"
#include "server/api/fhir/fhir.h"
#include "server/api/scores/assessment.h"
#include "server/program/clock.h"

#include <math.h>

struct operation {
    struct chart chart;
    json_t *native;
    struct assessment assessment;
    const char *exclusion; /* why some models were not tried */
};

/* Each entry of the reply needs a URL of its own, and the audit entry's hash makes them unique. */
static void begin_entry(struct writer *writer, const struct entry *entry, unsigned char variant)
{
    char url[sizeof "urn:uuid:" + UUID_TEXT_BYTES];
    unsigned char bytes[16];
    memcpy(bytes, entry->hash, sizeof bytes);
    bytes[0] ^= variant;
    uuid_format(bytes, stpcpy(url, "urn:uuid:"));
    write_object(writer, NULL);
    write_text(writer, "fullUrl", url);
}

static void write_finding(struct writer *writer, const struct finding *finding, const json_t *value)
{
    write_object(writer, NULL);
    write_text(writer, "name", finding->input);
    if (json_is_null(value))
        write_range(writer, "valueRange", finding->span, NULL);
    else
        write_json(writer,
                   json_is_string(value)    ? "valueString"
                   : json_is_boolean(value) ? "valueBoolean"
                                            : "valueDecimal",
                   value);
    write_object_end(writer);
}

static void write_findings(struct writer *writer, const struct operation *operation)
{
    const struct chart *chart = &operation->chart;
    const json_t *inputs = json_object_get(operation->native, "inputs");
    write_object(writer, "resource");
    write_text(writer, "resourceType", "Parameters");
    write_array(writer, "parameter");
    write_object(writer, NULL);
    write_text(writer, "name", "date");
    write_time(writer, "valueDateTime", chart->as_of.first_ms);
    write_object_end(writer);
    for (const struct finding *at = chart->findings; at < chart->findings + chart->finding_count;
         at++) {
        const json_t *value = at->source ? json_object_get(inputs, at->input) : NULL;
        const bool has_range = at->type != INPUT_CATEGORY && at->type != INPUT_BOOLEAN &&
                               (isfinite(at->span.low) || isfinite(at->span.high));
        if (value && (!json_is_null(value) || has_range))
            write_finding(writer, at, value);
    }
    write_array_end(writer);
    write_object_end(writer);
}

static void write_reason(struct writer *writer, const struct scoring *scoring)
{
    struct buffer text = {0};
    if (scoring->result.exclusion)
        buffer_text(&text, scoring->result.exclusion->detail);
    for (const struct problem *problem = scoring->patient.problems; problem;
         problem = problem->next) {
        char line[sizeof problem->error + 2];
        const char *absent = problem_absent_input(problem);
        if (!absent)
            error_describe(&problem->error, line, sizeof line);
        buffer_text(&text, text.size ? ", " : absent ? "Needs " : "");
        buffer_text(&text, absent ? absent : line);
    }
    write_issue(writer, "information", scoring->result.exclusion ? "business-rule" : "required",
                buffer_string(&text), scoring->version->name.model);
    writer->out->failed |= text.failed;
    buffer_close(&text);
}

static bool has_issues(const struct operation *operation)
{
    bool any = operation->exclusion || operation->chart.note_count;
    for (size_t i = 0; i < operation->assessment.count; i++)
        any |= !operation->assessment.scorings[i].result.values;
    return any;
}

static void write_outcome(struct writer *writer, const struct operation *operation)
{
    const struct chart *chart = &operation->chart;
    write_object(writer, "resource");
    write_text(writer, "resourceType", "OperationOutcome");
    write_array(writer, "issue");
    if (operation->exclusion)
        write_issue(writer, "warning", "business-rule", operation->exclusion, NULL);
    for (const struct note *note = chart->notes; note < chart->notes + chart->note_count; note++) {
        char name[RESOURCE_NAME_BYTES];
        write_issue(writer, "warning", "value", note->text, resource_name(note->about, name));
    }
    for (size_t i = 0; i < operation->assessment.count; i++)
        if (!operation->assessment.scorings[i].result.values)
            write_reason(writer, &operation->assessment.scorings[i]);
    write_array_end(writer);
    write_object_end(writer);
}

static bool respond(struct request *request, struct error *err)
{
    (void)err;
    const struct operation *operation = request->state;
    const struct entry *const first = request->commit.entries, *entry = first;
    struct writer *writer = reply_fhir(request);
    write_object(writer, NULL);
    write_text(writer, "resourceType", "Bundle");
    write_text(writer, "type", "collection");
    write_array(writer, "entry");
    for (size_t i = 0; i < operation->assessment.count; i++) {
        const struct scoring *scoring = &operation->assessment.scorings[i];
        if (!scoring->result.values)
            continue;
        begin_entry(writer, entry, 0);
        write_risk_assessment(writer, "resource", scoring, entry++, &operation->chart);
        write_object_end(writer);
    }
    begin_entry(writer, first, 1);
    write_findings(writer, operation);
    write_object_end(writer);
    if (has_issues(operation)) {
        begin_entry(writer, first, 2);
        write_outcome(writer, operation);
        write_object_end(writer);
    }
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

static bool score(struct request *request, struct error *err)
{
    struct operation *operation = request->state;
    request->respond = respond;
    return assessment_run(request, &operation->assessment, err) &&
           (request->commit.entry_count || request_add_entry(request, "done", err));
}

static void drop_excluded(struct operation *operation)
{
    struct assessment *assessment = &operation->assessment;
    size_t kept = 0;
    for (size_t i = 0; i < assessment->count; i++) {
        const struct scoring *scoring = &assessment->scorings[i];
        const char *exclusion =
            chart_exclusion(&operation->chart, scoring->version, scoring->patient.model);
        if (exclusion)
            operation->exclusion = exclusion;
        else
            assessment->scorings[kept++] = *scoring;
    }
    assessment->count = kept;
}

static bool assess_with_all(struct request *request, struct error *err)
{
    struct operation *operation = request->state;
    if (!assessment_read(request, operation->native, &operation->assessment, err))
        return false;
    drop_excluded(operation);
    for (size_t i = 0; i < operation->assessment.count; i++)
        chart_narrow(&operation->chart, &operation->assessment.scorings[i].patient);
    return score(request, err);
}

static bool assess_with_one(struct request *request, struct error *err)
{
    struct operation *operation = request->state;
    struct scoring *scoring;
    if (!ARENA_NEW(request->arena, scoring, 1, err) ||
        !(scoring->version =
              scoring_version(request, exchange_query(request->exchange, "model"), NULL, err)))
        return false;
    const struct model *model = request_model(request, scoring->version, err);
    if (!model)
        return !request->worker && request_continue(request, LANE_SLOW, assess_with_one);
    if (!chart_patient(request, &operation->chart, operation->native, model, &scoring->patient,
                       err))
        return false;
    operation->assessment =
        (struct assessment){.scorings = scoring, .count = 1, .has_inputs = true};
    drop_excluded(operation);
    if (!request->worker && score_may_search(&scoring->patient))
        return request_continue(request, LANE_QUICK, score);
    return score(request, err);
}

static bool read_parameters(struct chart *chart, struct view body, const char **patient_id,
                            const char **date, struct error *err)
{
    VIEW_EACH(parameter, view_member(body, "parameter"))
    {
        const struct view resource = view_member(parameter, "resource");
        bool known = view_member_is(parameter, "name", "bundle") && resource.document;
        if (known && !chart_add(chart, resource, err))
            return false;
        if (view_member_is(parameter, "name", "patient"))
            known = (*patient_id = view_member_text(parameter, "valueId"));
        if (view_member_is(parameter, "name", "date"))
            known = (*date = view_member_text(parameter, "valueDate"));
        if (!known)
            return fail(err, ERR_INVALID, "/parameter",
                        "each must be bundle (resource), patient (valueId) or date (valueDate)");
    }
    return true;
}

static bool read_body(struct request *request, struct chart *chart, struct error *err)
{
    const char *patient_id = NULL, *date = NULL;
    struct view body;
    if (!request_view(request, &body, err))
        return false;
    const bool wrapped = view_member_is(body, "resourceType", "Parameters");
    if (!wrapped && !view_member_is(body, "resourceType", "Bundle"))
        return fail(err, ERR_INVALID, "/resourceType", "must be Bundle or Parameters");
    return (wrapped ? read_parameters(chart, body, &patient_id, &date, err)
                    : chart_add(chart, body, err)) &&
           chart_read(chart, patient_id, date, clock_now_ms(), err);
}

bool fhir_assess_post(struct request *request, struct error *err)
{
    struct operation *operation;
    if (!ARENA_NEW(request->arena, operation, 1, err))
        return false;
    request->state = operation;
    operation->chart.arena = request->arena;
    operation->chart.vocabulary = request->service->vocabulary;
    if (!read_body(request, &operation->chart, err) ||
        !(operation->native = chart_request(request, &operation->chart, NULL, err)))
        return false;
    if (exchange_query(request->exchange, "model"))
        return assess_with_one(request, err);
    return request->worker ? assess_with_all(request, err)
                           : request_continue(request, LANE_QUICK, assess_with_all);
}
