#include "core/fhir/reading.h"

#include "core/base/calendar.h"

enum { ID_MAX_BYTES = 64 };

static const struct reader {
    const char *type, *patient_key;
    resource_reader *read;
} readers[] = {
    {"Observation", "subject", observation_read},
    {"Condition", "subject", condition_read},
    {"FamilyMemberHistory", "patient", relative_read},
};

static const struct reader *reader_of(const char *type)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (strcmp(type, readers[i].type) == 0)
            return &readers[i];
    return NULL;
}

static bool add(struct chart *chart, struct view json, const char *full_url, struct error *err)
{
    const char *type = view_member_text(json, "resourceType");
    if (type && strcmp(type, "Bundle") == 0) {
        VIEW_EACH(entry, view_member(json, "entry"))
        if (!add(chart, view_member(entry, "resource"), view_member_text(entry, "fullUrl"), err))
            return false;
        return true;
    }
    if (!type || (!reader_of(type) && strcmp(type, "Patient") != 0))
        return true;
    struct resource *resource;
    if (!ARENA_NEW(chart->arena, resource, 1, err))
        return false;
    *resource = (struct resource){NULL, json, type, view_member_text(json, "id"), full_url};
    if (resource->id && (!*resource->id || strlen(resource->id) > ID_MAX_BYTES))
        return fail(err, ERR_INVALID, "", "the id of a %s must be 1 to %d bytes", type,
                    ID_MAX_BYTES);
    *(chart->last ? &chart->last->next : &chart->resources) = resource;
    chart->last = resource;
    return true;
}

bool chart_add(struct chart *chart, struct view json, struct error *err)
{
    return add(chart, json, NULL, err);
}

static bool is_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static bool find_patient(struct chart *chart, const char *id, struct error *err)
{
    for (const struct resource *at = chart->resources; at; at = at->next) {
        if (strcmp(at->type, "Patient") != 0 || (id && !is_equal(at->id, id)))
            continue;
        if (chart->patient && !is_equal(at->id, chart->patient->id))
            return fail(err, ERR_INVALID, "",
                        "there are several Patients; say which in the parameter `patient`");
        chart->patient = chart->patient ? chart->patient : at;
    }
    return chart->patient ||
           fail(err, ERR_INVALID, "", "there is no Patient%s", id ? " with the id asked for" : "");
}

static bool refers_to(const char *reference, const struct resource *patient)
{
    static const char type[] = "Patient/";
    const char *version = strstr(reference, "/_history/"), *url = patient->full_url;
    const size_t length = version ? (size_t)(version - reference) : strlen(reference);
    if (url && strlen(url) == length && memcmp(url, reference, length) == 0)
        return true;
    const size_t relative = strlen(type) + (patient->id ? strlen(patient->id) : 0);
    if (!patient->id || length < relative)
        return false;
    const char *tail = reference + length - relative;
    /* The same id on another server is another person. */
    const bool same_server = tail == reference || (!url && tail[-1] == '/');
    return same_server && memcmp(tail, type, strlen(type)) == 0 &&
           memcmp(tail + strlen(type), patient->id, relative - strlen(type)) == 0;
}

static bool read_resource(struct reading *reading, struct error *err)
{
    const struct resource *resource = reading->resource;
    const struct reader *reader = reader_of(resource->type);
    if (!reader)
        return true;
    const char *about =
        view_member_text(view_member(resource->json, reader->patient_key), "reference");
    if (!about || !refers_to(about, reading->chart->patient))
        reading_note(reading, "Resources that do not refer to this patient were left out.");
    else if (view_type(view_member(resource->json, "modifierExtension")) > VIEW_NULL)
        reading_note(reading, "Resources with a modifier extension were left out.");
    else
        return reader->read(reading, err);
    return true;
}

bool chart_read(struct chart *chart, const char *patient_id, const char *date, int64_t now_ms,
                struct error *err)
{
    /* Where the record is kept, it may already be tomorrow. */
    chart->as_of = (struct period){now_ms, now_ms + DAY_MS};
    if (date && (!period_parse(date, &chart->as_of) || chart->as_of.first_ms > now_ms + DAY_MS ||
                 chart->as_of.last_ms - chart->as_of.first_ms >= DAY_MS))
        return fail(err, ERR_INVALID, "", "`date` must be a day, such as 2024-03-18, up to today");
    if (!find_patient(chart, patient_id, err) ||
        !ARENA_NEW(chart->arena, chart->findings, CHART_MAX_FINDINGS, err))
        return false;
    for (; chart->finding_count < ITEM_COUNT; chart->finding_count++)
        chart->findings[chart->finding_count].input = items[chart->finding_count].input;
    struct reading reading = {chart, chart->patient, .last_smoking = UNDATED};
    if (!person_read(&reading, err))
        return false;
    for (reading.resource = chart->resources; reading.resource;
         reading.resource = reading.resource->next)
        if (!read_resource(&reading, err))
            return false;
    observations_settle(&reading);
    conditions_settle(&reading);
    return true;
}

static json_t *finding_json(const struct finding *finding, const char *const *words)
{
    const double value = finding->span.low;
    if (finding->word)
        return json_string(finding->word);
    if (!finding->source || value != finding->span.high)
        return json_null();
    if (finding->type == INPUT_BOOLEAN)
        return json_boolean(value != 0);
    return words ? json_string(words[(size_t)value]) : json_real(value);
}

json_t *chart_inputs(const struct chart *chart, struct error *err)
{
    json_t *inputs = json_object();
    for (size_t i = 0; inputs && i < chart->finding_count; i++) {
        const struct finding *finding = &chart->findings[i];
        json_t *value = finding_json(finding, i < ITEM_COUNT ? items[i].words : NULL);
        if (json_is_null(value) && i < ITEM_COUNT && items[i].ingredient)
            continue;
        if (json_object_set_new_nocheck(inputs, finding->input, value) != 0) {
            json_decref(inputs);
            inputs = NULL;
        }
    }
    if (!inputs)
        fail_memory(err);
    return inputs;
}

/* The model numbers the values of a category in its own order. */
static struct span words_span(const struct input *input, const char *const *words, struct span span)
{
    struct span found = {INFINITY, -INFINITY};
    for (size_t i = 0; words[i]; i++) {
        struct error unlisted;
        double value;
        if ((double)i < span.low || (double)i > span.high)
            continue;
        if (!input_from_text(input, words[i], strlen(words[i]), &value, &unlisted))
            return ANY_VALUE;
        found = (struct span){fmin(found.low, value), fmax(found.high, value)};
    }
    return found;
}

void chart_narrow(const struct chart *chart, struct patient *patient)
{
    for (size_t i = 0; i < chart->finding_count; i++) {
        const struct finding *finding = &chart->findings[i];
        const bool open = finding->source && finding->span.low < finding->span.high;
        const struct input *input = open ? model_input(patient->model, finding->input) : NULL;
        struct fact *fact = input ? &patient->facts[input - patient->model->inputs] : NULL;
        const char *const *words = i < ITEM_COUNT ? items[i].words : NULL;
        if (!fact || fact->state != FACT_UNKNOWN || (input->type == INPUT_CATEGORY) != !!words)
            continue;
        struct span span = words ? words_span(input, words, finding->span) : finding->span;
        if (input->type != INPUT_NUMBER)
            span = (struct span){ceil(span.low), floor(span.high)};
        span = (struct span){fmax(span.low, fact->span.low), fmin(span.high, fact->span.high)};
        if (span.low <= span.high)
            fact->span = span;
    }
}
