#include "server/api/scores/assessment.h"

#include "core/model/explain.h"

static bool list_models(struct request *request, struct assessment *assessment, struct error *err)
{
    struct version **active =
        versions_list_active(request->service->store->versions, request->arena, err);
    size_t count = 0;
    while (active && active[count])
        count++;
    *assessment = (struct assessment){0};
    if (!active || !ARENA_NEW(request->arena, assessment->scorings, count, err))
        return false;
    for (; *active; active++) {
        const struct model *model = request_model(request, *active, err);
        if (!model)
            return false;
        if (model->evidence == EVIDENCE_SYNTHETIC)
            continue;
        struct scoring *scoring = &assessment->scorings[assessment->count++];
        scoring->version = *active;
        if (!patient_open(&scoring->patient, model, request->arena, err))
            return false;
    }
    return true;
}

static bool is_known(const struct assessment *assessment, const char *name)
{
    for (size_t i = 0; i < assessment->count; i++)
        if (model_input(assessment->scorings[i].patient.model, name))
            return true;
    return false;
}

/* An input that only an uploaded model has is no mistake to the others. */
static json_t *widen_vocabulary(json_t *vocabulary, const struct assessment *assessment,
                                json_t *body)
{
    const struct place inputs = {json_object_get(body, "inputs")};
    json_t *wider = json_incref(vocabulary);
    for (struct place input = {0}; wider && place_next(&inputs, &input) && input.key;) {
        if (json_object_get(wider, input.key) || !is_known(assessment, input.key))
            continue;
        if (wider == vocabulary) {
            wider = json_copy(vocabulary);
            json_decref(vocabulary);
        }
        if (json_object_set_new(wider, input.key, json_true()) != 0) {
            json_decref(wider);
            return NULL;
        }
    }
    return wider;
}

bool assessment_read(struct request *request, json_t *body, struct assessment *assessment,
                     struct error *err)
{
    if (!list_models(request, assessment, err))
        return false;
    assessment->has_inputs = json_is_object(json_object_get(body, "inputs"));
    json_t *vocabulary = widen_vocabulary(request->service->vocabulary, assessment, body);
    bool read = vocabulary || fail_memory(err);
    for (size_t i = 0; read && i < assessment->count; i++)
        read = patient_read_request(&assessment->scorings[i].patient, body, vocabulary, err);
    json_decref(vocabulary);
    return read;
}

static bool names_field(const struct problem *problems, const char *field)
{
    while (problems && strcmp(problems->error.field, field) != 0)
        problems = problems->next;
    return problems;
}

/* Gathers, once each, the problems that are the record's own rather than one model's. One with the
 * inputs as a whole is the model's, unless there are none. */
static bool check_record(struct request *request, const struct assessment *assessment,
                         struct error *err)
{
    struct patient record = {.arena = request->arena};
    for (const struct scoring *scoring = assessment->scorings;
         scoring < assessment->scorings + assessment->count; scoring++)
        for (const struct problem *problem = scoring->patient.problems; problem;
             problem = problem->next)
            if (!scoring->version->uploaded_by && !problem_absent_input(problem) &&
                (strcmp(problem->error.field, "/inputs") != 0 || !assessment->has_inputs) &&
                !names_field(record.problems, problem->error.field) &&
                !patient_add_problem(&record, &problem->error, err))
                return false;
    request->problems = record.problems;
    if (record.problems)
        *err = record.problems->error;
    return !record.problems;
}

bool assessment_run(struct request *request, struct assessment *assessment, struct error *err)
{
    struct scoring *const end = assessment->scorings + assessment->count;
    for (struct scoring *scoring = assessment->scorings; scoring < end; scoring++)
        if (!score_patient(&scoring->patient, &scoring->result, err))
            return false;
    if (!check_record(request, assessment, err))
        return false;
    for (struct scoring *scoring = assessment->scorings; scoring < end; scoring++)
        if (scoring->result.values && !scoring_record(request, scoring, err))
            return false;
    return true;
}

void assessment_write_reason(struct writer *writer, const struct scoring *scoring)
{
    const struct problem *problems = scoring->patient.problems, *fault = problems;
    while (fault && problem_absent_input(fault))
        fault = fault->next;
    write_text(writer, "model", scoring->version->name.model);
    write_integer(writer, "version", scoring->version->name.number);
    write_text(writer, "status",
               problems && !fault ? "incomplete" : status_names[scoring->result.status]);
    if (scoring->result.exclusion)
        write_text(writer, "reason", scoring->result.exclusion->detail);
    if (fault)
        problems_write(writer, "errors", problems);
    write_array(writer, "missing");
    for (const struct problem *problem = problems; problem; problem = problem->next)
        write_optional_text(writer, NULL, problem_absent_input(problem));
    write_array_end(writer);
}
