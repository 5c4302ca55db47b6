#include "server/api/fhir/charts.h"

#include "server/api/fhir/elements.h"

static void close_json(struct request *request, void *json)
{
    (void)request;
    json_decref(json);
}

json_t *chart_request(struct request *request, const struct chart *chart, const char *user,
                      struct error *err)
{
    char name[RESOURCE_NAME_BYTES];
    json_t *inputs = chart_inputs(chart, err);
    if (!inputs)
        return NULL;
    const char *subject = resource_name(chart->patient, name);
    json_t *native = json_object();
    if (json_object_set_new_nocheck(native, "inputs", inputs) != 0 ||
        (subject && json_object_set_new_nocheck(native, "subject", json_string(subject)) != 0) ||
        (user && json_object_set_new_nocheck(native, "user", json_string(user)) != 0)) {
        json_decref(native);
        fail_memory(err);
        return NULL;
    }
    return request_own(request, close_json, native, err) ? native : NULL;
}

bool chart_patient(struct request *request, const struct chart *chart, json_t *native,
                   const struct model *model, struct patient *patient, struct error *err)
{
    if (!patient_open(patient, model, request->arena, err) ||
        !patient_read_request(patient, native, request->service->vocabulary, err))
        return false;
    chart_narrow(chart, patient);
    return true;
}

const char *chart_exclusion(const struct chart *chart, const struct version *version,
                            const struct model *model)
{
    if (chart->deceased)
        return "The patient has died. The parameter `date` assesses them as of an earlier day.";
    /* Of the shipped models, only those that ask for a stage are for people with the disease. */
    if (chart->lung_cancer && !version->uploaded_by && !model_input(model, "stage"))
        return "The patient has a diagnosis of lung cancer, and the model is for people with none.";
    return NULL;
}
