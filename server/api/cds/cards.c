#include "server/api/cds/cards.h"

#include "server/api/fhir/elements.h"

#include <ctype.h>
#include <math.h>
#include <sodium.h>

enum { UUID_BYTES = 16, NUMBER_BYTES = 6 };

enum advice {
    NOTHING,
    ELIGIBLE,
    HIGH_RISK,
    HISTORY_NEEDED,
    HISTORY_OUTDATED,
    HISTORY_WRONG,
    RECORD_WRONG
};

static const struct {
    const char *summary, *detail;
} wordings[] = {
    [ELIGIBLE] = {"Eligible for lung cancer screening",
                  "Age and smoking history meet the USPSTF 2021 criteria for yearly low-dose CT. "
                  "Symptoms, life expectancy and earlier scans were not checked."},
    [HIGH_RISK] = {"Lung cancer risk is above the screening threshold",
                   "The USPSTF 2021 criteria are not shown to be met, but the risk is above the "
                   "PLCOm2012 threshold for screening."},
    [HISTORY_NEEDED] = {"Smoking history needed to decide on lung cancer screening",
                        "The record does not settle whether the USPSTF 2021 criteria are met."},
    [HISTORY_OUTDATED] = {"Smoking history needs updating for lung cancer screening",
                          "The patient has smoked for over a year since the amount was recorded. "
                          "It was then too low for screening, and may no longer be."},
    [HISTORY_WRONG] = {"Smoking history needs checking for lung cancer screening",
                       "The recorded history contradicts itself or has an impossible value, so "
                       "eligibility cannot be decided."},
    [RECORD_WRONG] = {"Record needs checking to work out lung cancer risk",
                      "The USPSTF 2021 criteria are not met. The PLCOm2012 risk may still call for "
                      "screening, but the record has an impossible value, such as a height or a "
                      "weight."},
};

static const struct {
    const char *code, *display;
} override_reasons[] = {
    {"declined", "The patient declined"},
    {"already-screened", "Already being screened"},
    {"not-fit", "Not fit for treatment"},
    {"record-wrong", "The record is wrong"},
};

const char *card_override_reason(const char *code)
{
    for (size_t i = 0; code && i < COUNT_OF(override_reasons); i++)
        if (strcmp(code, override_reasons[i].code) == 0)
            return override_reasons[i].code;
    return NULL;
}

/* It opens with the entry's hash and ends with its number, so feedback needs no table of cards. */
static void write_uuid(struct writer *writer, const struct entry *entry, unsigned char variant)
{
    unsigned char bytes[UUID_BYTES];
    char text[UUID_TEXT_BYTES];
    memcpy(bytes, entry->hash, sizeof bytes);
    bytes[UUID_BYTES - NUMBER_BYTES - 1] ^= variant;
    for (int i = 0; i < NUMBER_BYTES; i++)
        bytes[UUID_BYTES - 1 - i] = (unsigned char)(entry->number >> 8 * i);
    uuid_format(bytes, text);
    write_text(writer, "uuid", text);
}

bool card_score_id(const char *uuid, char id[ENTRY_ID_BYTES])
{
    struct entry entry = {0};
    size_t size;
    if (!uuid ||
        sodium_hex2bin(entry.hash, UUID_BYTES, uuid, strlen(uuid), "-", &size, NULL) != 0 ||
        size != UUID_BYTES)
        return false;
    for (int i = UUID_BYTES - NUMBER_BYTES; i < UUID_BYTES; i++)
        entry.number = entry.number << 8 | entry.hash[i];
    entry_id(&entry, id);
    return true;
}

static bool is_in_top_band(const struct scoring *scoring)
{
    const struct bands *bands = scoring->result.band ? &scoring->patient.model->bands : NULL;
    return bands && scoring->result.band == bands->names[bands->count - 1];
}

/* A date that is only a year or a month leaves a span of up to a year, for which its ends speak. */
static double fact_at_end(const struct patient *patient, size_t input, bool high)
{
    const struct fact *fact = &patient->facts[input];
    const bool is_near = fact->state == FACT_UNKNOWN &&
                         patient->model->inputs[input].type == INPUT_NUMBER &&
                         fact->span.high - fact->span.low <= 1;
    if (fact->state != FACT_GIVEN && !is_near)
        return NAN;
    return high ? fact->span.high : fact->span.low;
}

static const double *evaluate_at_end(const struct patient *patient, bool high, struct error *err)
{
    const struct model *model = patient->model;
    double *facts, *values;
    if (!ARENA_NEW(patient->arena, facts, model->fact_count, err) ||
        !ARENA_NEW(patient->arena, values, model->graph.count, err))
        return NULL;
    for (size_t i = 0; i < model->fact_count; i++)
        facts[i] = i < model->input_count ? fact_at_end(patient, i, high) : NAN;
    graph_evaluate(&model->graph, facts, values);
    return values;
}

static bool is_age_refused(const struct screening *screening)
{
    const struct patient *patient = &screening->criteria.patient;
    const struct finding *age = &screening->chart.findings[ITEM_AGE];
    const struct input *input = model_input(patient->model, "age");
    for (const struct problem *problem = patient->problems; problem; problem = problem->next)
        if (strcmp(problem->error.field, "/inputs/age") == 0)
            return true;
    return input && age->source && (age->span.high < input->min || age->span.low > input->max);
}

/* The result's own warnings will not do: it has none if it is invalid, and none about a span. */
bool screening_find_failures(struct screening *screening, struct error *err)
{
    const struct patient *patient = &screening->criteria.patient;
    const struct rules *rules = &patient->model->warnings;
    const double *low = evaluate_at_end(patient, false, err);
    const double *high = low ? evaluate_at_end(patient, true, err) : NULL;
    if (!high)
        return false;
    screening->failed.age = is_age_refused(screening);
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (strcmp(rule->code, "criterion_failed") != 0 || low[rule->when] != 1 ||
            high[rule->when] != 1)
            continue;
        if (rule->input && strcmp(rule->input, "age") == 0)
            screening->failed.age = true;
        else if (!rule->input || strcmp(rule->input, "pack_years") != 0)
            screening->failed.history = true;
    }
    return true;
}

bool screening_wants_risk(const struct screening *screening)
{
    const struct finding *smoking = &screening->chart.findings[ITEM_SMOKING];
    return screening->criteria.result.values && !screening->failed.age && smoking->source &&
           smoking->span.low >= FORMER_SMOKER;
}

static bool has_bad_value(const struct patient *patient)
{
    const struct problem *problem = patient->problems;
    while (problem && problem_absent_input(problem))
        problem = problem->next;
    return problem;
}

static enum advice advise(const struct screening *screening)
{
    const struct result *criteria = &screening->criteria.result;
    if (!screening->criteria.version || screening->failed.age || criteria->exclusion)
        return NOTHING;
    if (criteria->status == STATUS_INVALID || screening->chart.smoking_conflict)
        return HISTORY_WRONG;
    if (is_in_top_band(&screening->criteria))
        return ELIGIBLE;
    if (is_in_top_band(&screening->risk))
        return HIGH_RISK;
    if (!criteria->band)
        return HISTORY_NEEDED;
    if (screening->chart.smoking_outdated && !screening->failed.history)
        return HISTORY_OUTDATED;
    return has_bad_value(&screening->risk.patient) ? RECORD_WRONG : NOTHING;
}

/* An artefact's words, which Markdown must not take for links or tags. */
static void append_plain(struct buffer *detail, const char *text)
{
    for (; *text; text++) {
        if (ispunct((unsigned char)*text) && !strchr(".,?'-", *text))
            buffer_byte(detail, '\\');
        buffer_byte(detail, *text);
    }
}

static void append_findings(struct buffer *detail, const struct result *result)
{
    buffer_text(detail, result->ask_count ? "\n\nAsk:" : "");
    for (size_t i = 0; i < result->ask_count; i++) {
        buffer_text(detail, "\n- ");
        append_plain(detail,
                     result->ask[i]->question ? result->ask[i]->question : result->ask[i]->name);
    }
    for (size_t i = 0; i < result->warning_count; i++) {
        buffer_text(detail, "\n\n");
        append_plain(detail, result->warnings[i]->detail);
    }
}

static void append_risk(struct buffer *detail, const struct scoring *risk)
{
    const struct model *model = risk->patient.model;
    const struct output *output = &model->outputs[model->primary];
    buffer_text(detail, "\n\n**PLCOm2012: ");
    risk_describe(detail, model, output, risk_value(&risk->result, model->primary));
    buffer_text(detail, ".** ");
    append_plain(detail, output->meaning);
    append_findings(detail, &risk->result);
}

static void write_detail(struct writer *writer, const struct screening *screening,
                         enum advice advice)
{
    struct buffer detail = {0};
    buffer_text(&detail, wordings[advice].detail);
    append_findings(&detail, &screening->criteria.result);
    if (screening->risk.result.values && advice <= HIGH_RISK)
        append_risk(&detail, &screening->risk);
    for (size_t i = 0; i < screening->chart.note_count; i++)
        buffer_print(&detail, "\n\n%s", screening->chart.notes[i].text);
    if (!screening->has_conditions)
        buffer_text(&detail,
                    "\n\nThe diagnoses were not all sent, so a known lung cancer could be missed.");
    write_text(writer, "detail", buffer_string(&detail));
    writer->out->failed |= detail.failed;
    buffer_close(&detail);
}

static void write_suggestion(struct writer *writer, const struct chart *chart,
                             const struct entry *entry)
{
    static const char visit[] = "Discuss lung cancer screening by low-dose CT";
    write_text(writer, "selectionBehavior", "at-most-one");
    write_array(writer, "suggestions");
    write_object(writer, NULL);
    write_text(writer, "label", visit);
    write_uuid(writer, entry, 1);
    write_array(writer, "actions");
    write_object(writer, NULL);
    write_text(writer, "type", "create");
    write_text(writer, "description", "Propose a visit to decide on screening with the patient");
    write_object(writer, "resource");
    write_text(writer, "resourceType", "ServiceRequest");
    write_text(writer, "status", "draft");
    write_text(writer, "intent", "proposal");
    write_object(writer, "code");
    write_text(writer, "text", visit);
    write_object_end(writer);
    write_reference(writer, "subject", chart->patient);
    write_object_end(writer);
    write_object_end(writer);
    write_array_end(writer);
    write_object_end(writer);
    write_array_end(writer);
}

static void write_override_reasons(struct writer *writer)
{
    write_array(writer, "overrideReasons");
    for (size_t i = 0; i < COUNT_OF(override_reasons); i++) {
        write_object(writer, NULL);
        write_text(writer, "system", "urn:oncorisk:override-reason");
        write_text(writer, "code", override_reasons[i].code);
        write_text(writer, "display", override_reasons[i].display);
        write_object_end(writer);
    }
    write_array_end(writer);
}

static void write_score(struct writer *writer, const struct scoring *scoring,
                        const struct entry *entry)
{
    if (!scoring->result.values)
        return;
    char id[ENTRY_ID_BYTES];
    entry_id(entry, id);
    const struct span value = risk_value(&scoring->result, scoring->patient.model->primary);
    write_object(writer, scoring->version->name.model);
    write_text(writer, "id", id);
    write_integer(writer, "version", scoring->version->name.number);
    write_text(writer, "status", status_names[scoring->result.status]);
    write_optional_text(writer, "band", scoring->result.band);
    if (scoring->result.outputs)
        write_number(writer, "value", value.low);
    else
        write_numbers(writer, "bounds", (double[]){value.low, value.high}, 2);
    write_object_end(writer);
}

void cards_write(struct writer *writer, const struct screening *screening,
                 const struct entry *entries)
{
    const enum advice advice = advise(screening);
    if (advice == NOTHING)
        return;
    write_object(writer, NULL);
    write_uuid(writer, entries, 0);
    write_text(writer, "summary", wordings[advice].summary);
    write_detail(writer, screening, advice);
    write_text(writer, "indicator", "info");
    write_object(writer, "source");
    write_text(writer, "label", "oncorisk, for research use");
    write_object_end(writer);
    if (advice <= HIGH_RISK)
        write_suggestion(writer, &screening->chart, entries);
    write_override_reasons(writer);
    if (screening->criteria.result.values) {
        write_object(writer, "extension");
        write_object(writer, "oncorisk.scores");
        write_score(writer, &screening->criteria, entries);
        write_score(writer, &screening->risk, entries + 1);
        write_object_end(writer);
        write_object_end(writer);
    }
    write_object_end(writer);
}
