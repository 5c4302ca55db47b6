/* A result as a RiskAssessment. Only an absolute risk goes in probability[x]; every output, that
 * one too, is in an extension as the native reply has it. */
#include "core/base/number.h"
#include "server/api/fhir/elements.h"
#include "server/api/fhir/fhir.h"
#include "server/program/clock.h"

#include "core/base/calendar.h"

#include <math.h>

#define EXTENSION "urn:oncorisk:fhir:"

enum { MIN_FIGURES = 3, MAX_FIGURES = 12, MAX_PLACES = 15 };

static const double year_ms = DAYS_A_YEAR * DAY_MS;

static void begin_extension(struct writer *writer, const char *url)
{
    write_object(writer, NULL);
    write_text(writer, "url", url);
}

static void write_code_extension(struct writer *writer, const char *url, const char *code)
{
    begin_extension(writer, url);
    write_text(writer, "valueCode", code);
    write_object_end(writer);
}

static void write_absent(struct writer *writer, const char *reason)
{
    write_array(writer, "extension");
    write_code_extension(writer, "http://hl7.org/fhir/StructureDefinition/data-absent-reason",
                         reason);
    write_array_end(writer);
}

static void write_concept(struct writer *writer, const char *key, const char *system,
                          const char *version, const char *code, const char *text)
{
    write_object(writer, key);
    write_array(writer, "coding");
    write_object(writer, NULL);
    write_text(writer, "system", system);
    write_optional_text(writer, "version", version);
    write_text(writer, "code", code);
    write_object_end(writer);
    write_array_end(writer);
    write_optional_text(writer, "text", text && *text ? text : NULL);
    write_object_end(writer);
}

static void write_subject(struct writer *writer, const char *subject)
{
    write_object(writer, "subject");
    if (!subject) {
        write_absent(writer, "unknown");
    } else if (strncmp(subject, "Patient/", strlen("Patient/")) == 0 ||
               strncmp(subject, "urn:uuid:", strlen("urn:uuid:")) == 0) {
        write_text(writer, "reference", subject);
    } else {
        write_object(writer, "identifier");
        write_text(writer, "value", subject);
        write_object_end(writer);
    }
    write_object_end(writer);
}

/* Never left out, since FHIR reads a risk with no `when` as one for life. */
static void write_when(struct writer *writer, const struct scoring *scoring, double horizon_years,
                       int64_t time_ms)
{
    const struct input *input = model_input(scoring->patient.model, "age");
    const bool in_years = input && input->unit && strcmp(input->unit, "year") == 0;
    const double age = in_years ? scoring->result.values[input->node] : NAN;
    if (horizon_years > 0 && !isnan(age)) {
        write_range(writer, "whenRange", (struct span){age, age + horizon_years}, "a");
        return;
    }
    write_object(writer, "whenPeriod");
    if (horizon_years > 0) {
        write_time(writer, "start", time_ms);
        write_time(writer, "end", time_ms + (int64_t)(horizon_years * year_ms));
    } else {
        write_absent(writer, "not-applicable");
    }
    write_object_end(writer);
}

static void write_value_extensions(struct writer *writer, const struct output *output,
                                   struct span value)
{
    write_array(writer, "extension");
    write_code_extension(writer, EXTENSION "type", output_type_names[output->type]);
    begin_extension(writer, EXTENSION "value");
    if (value.low == value.high)
        write_number(writer, "valueDecimal", value.low);
    else
        write_range(writer, "valueRange", value, NULL);
    write_object_end(writer);
    if (output->horizon_years > 0) {
        begin_extension(writer, EXTENSION "horizon-years");
        write_number(writer, "valueDecimal", output->horizon_years);
        write_object_end(writer);
    }
    write_array_end(writer);
}

static double to_figures(double value, int figures, double (*rounding)(double))
{
    const double places = value == 0 ? 0 : figures - 1 - floor(log10(fabs(value)));
    const double scale = pow(10, fmin(fmax(places, 0), MAX_PLACES)), scaled = value * scale;
    /* The noise of binary arithmetic is not to be rounded outwards. */
    return (fabs(scaled - round(scaled)) < 1e-9 ? round(scaled) : rounding(scaled)) / scale + 0.0;
}

static bool crosses_a_cut(const struct model *model, const struct output *output, double value,
                          double shown)
{
    const struct bands *bands = &model->bands;
    for (size_t i = 0; bands->of == output->node && i + 1 < bands->count; i++)
        if ((shown >= bands->cuts[i] - 1e-14 * fabs(bands->cuts[i])) != (value >= bands->cuts[i]))
            return true;
    return false;
}

static void append_rounded(struct buffer *text, const struct model *model,
                           const struct output *output, double value, double (*rounding)(double))
{
    const bool is_chance = output->type == OUTPUT_ABSOLUTE_RISK || output->type == OUTPUT_SURVIVAL;
    const double factor = is_chance ? 100 : 1;
    int figures = MIN_FIGURES;
    double shown;
    do
        shown = to_figures(factor * value, figures++, rounding);
    while (figures <= MAX_FIGURES && crosses_a_cut(model, output, value, shown / factor));
    buffer_number(text, shown);
    buffer_text(text, is_chance ? "%" : "");
}

void risk_describe(struct buffer *text, const struct model *model, const struct output *output,
                   struct span value)
{
    if (value.low != value.high) {
        buffer_text(text, "between ");
        append_rounded(text, model, output, value.low, floor);
        buffer_text(text, " and ");
    }
    append_rounded(text, model, output, value.high, value.low == value.high ? round : ceil);
}

struct span risk_value(const struct result *result, size_t output)
{
    return result->outputs ? (struct span){result->outputs[output], result->outputs[output]}
                           : result->bounds[output];
}

static void write_rationale(struct writer *writer, const struct model *model,
                            const struct result *result, size_t index, struct buffer *text)
{
    const struct output *output = &model->outputs[index];
    text->size = 0;
    buffer_text(text, output->type == OUTPUT_ABSOLUTE_RISK ? "The risk is "
                      : output->type == OUTPUT_SURVIVAL
                          ? "The chance of survival is "
                          : "This is not a probability of disease. It is ");
    risk_describe(text, model, output, risk_value(result, index));
    if (result->outputs && result->bounds) {
        buffer_text(text, " by estimate, and in any case ");
        risk_describe(text, model, output, result->bounds[index]);
    } else if (result->outputs && output->interval_low != NODE_NONE) {
        buffer_text(text, ", and with 95% confidence ");
        risk_describe(text, model, output,
                      (struct span){result->values[output->interval_low],
                                    result->values[output->interval_high]});
    }
    buffer_byte(text, '.');
    write_text(writer, "rationale", buffer_string(text));
}

static void write_prediction(struct writer *writer, const struct scoring *scoring, size_t index,
                             int64_t time_ms, struct buffer *text)
{
    const struct model *model = scoring->patient.model;
    const struct output *output = &model->outputs[index];
    const struct span value = risk_value(&scoring->result, index);
    const bool is_risk = output->type == OUTPUT_ABSOLUTE_RISK;
    write_object(writer, NULL);
    write_value_extensions(writer, output, value);
    write_concept(writer, "outcome", "urn:oncorisk:output", NULL, output->name, output->meaning);
    if (is_risk && value.low == value.high)
        write_number(writer, "probabilityDecimal", 100 * value.low);
    else if (is_risk)
        write_range(writer, "probabilityRange", (struct span){100 * value.low, 100 * value.high},
                    "%");
    if (index == model->primary && scoring->result.band)
        write_concept(writer, "qualitativeRisk", "urn:oncorisk:band", NULL, scoring->result.band,
                      scoring->result.band);
    if (is_risk)
        write_when(writer, scoring, output->horizon_years, time_ms);
    write_rationale(writer, model, &scoring->result, index, text);
    write_object_end(writer);
}

/* FHIR forbids an empty array, so one is opened by its first item. */
static void begin_item(struct writer *writer, const char *key, bool *opened)
{
    if (!*opened)
        write_array(writer, key);
    *opened = true;
}

static void write_note(struct writer *writer, const char *text, bool *opened)
{
    if (!text || !*text)
        return;
    begin_item(writer, "note", opened);
    write_object(writer, NULL);
    write_text(writer, "text", text);
    write_object_end(writer);
}

static void write_notes(struct writer *writer, const struct scoring *scoring, struct buffer *text)
{
    const struct model *model = scoring->patient.model;
    const struct result *result = &scoring->result;
    bool opened = false;
    text->size = 0;
    if (scoring->version->withdrawn)
        buffer_print(text, "This version of the model has been withdrawn: %s",
                     scoring->version->withdrawal.reason);
    write_note(writer, buffer_string(text), &opened);
    if (result->status == STATUS_ESTIMATED)
        write_note(writer, "The result rests on an estimate of something unknown.", &opened);
    text->size = 0;
    for (size_t i = 0; i < result->ask_count; i++)
        buffer_print(text, "%s%s",
                     i ? ", " : "Unknown, and could change the result: ", result->ask[i]->name);
    write_note(writer, buffer_string(text), &opened);
    for (size_t i = 0; i < result->warning_count; i++)
        write_note(writer, result->warnings[i]->detail, &opened);
    for (const char *const *assumed = model->assumes; *assumed; assumed++)
        write_note(writer, *assumed, &opened);
    for (const struct input *input = model->inputs; input < model->inputs + model->input_count;
         input++)
        if (isnan(result->values[input->node]))
            write_note(writer, input->assumes, &opened);
    if (opened)
        write_array_end(writer);
}

static void write_basis(struct writer *writer, const struct model *model, const struct chart *chart)
{
    const struct resource *listed[CHART_MAX_FINDINGS];
    size_t count = 0;
    bool opened = false;
    for (size_t i = 0; i < chart->finding_count; i++) {
        const struct resource *source = chart->findings[i].source;
        size_t at = 0;
        while (at < count && listed[at] != source)
            at++;
        if (!source || at < count || !model_input(model, chart->findings[i].input))
            continue;
        listed[count++] = source;
        begin_item(writer, "basis", &opened);
        write_reference(writer, NULL, source);
    }
    if (opened)
        write_array_end(writer);
}

static const char *status_of(const struct scoring *scoring)
{
    if (scoring->version->withdrawn)
        return "entered-in-error";
    return scoring->result.status == STATUS_SCORED ? "final" : "preliminary";
}

void write_risk_assessment(struct writer *writer, const char *key, const struct scoring *scoring,
                           const struct entry *entry, const struct chart *chart)
{
    const struct model *model = scoring->patient.model;
    char id[ENTRY_ID_BYTES], version[NUMBER_TEXT_BYTES];
    struct buffer text = {0};
    entry_id(entry, id);
    number_format((double)scoring->version->name.number, version);
    write_object(writer, key);
    write_text(writer, "resourceType", "RiskAssessment");
    write_text(writer, "id", id);
    write_array(writer, "extension");
    write_code_extension(writer, EXTENSION "status", status_names[scoring->result.status]);
    write_code_extension(writer, EXTENSION "evidence", evidence_names[model->evidence]);
    write_code_extension(writer, EXTENSION "sha256", model->sha256_hex);
    write_array_end(writer);
    write_text(writer, "status", status_of(scoring));
    write_concept(writer, "method", "urn:oncorisk:model", version, model->name, model->title);
    write_subject(writer, scoring->patient.subject);
    write_time(writer, "occurrenceDateTime", entry->time_ms);
    if (chart)
        write_basis(writer, model, chart);
    write_array(writer, "prediction");
    write_prediction(writer, scoring, model->primary, entry->time_ms, &text);
    for (size_t i = 0; i < model->output_count; i++)
        if (i != model->primary)
            write_prediction(writer, scoring, i, entry->time_ms, &text);
    write_array_end(writer);
    write_notes(writer, scoring, &text);
    write_object_end(writer);
    writer->out->failed |= text.failed;
    buffer_close(&text);
}

bool fhir_reply_with_risk(struct request *request, const struct scoring *scoring,
                          const struct entry *entry, struct error *err)
{
    if (!scoring_has_result(request, scoring, err))
        return false;
    write_risk_assessment(reply_fhir(request), NULL, scoring, entry, NULL);
    return true;
}

bool fhir_risk_get(struct request *request, struct error *err)
{
    struct entry entry;
    struct scoring scoring;
    struct result fresh;
    return scoring_find(request, request->parameters[0], &entry, err) &&
           scoring_recall(request, &entry, &scoring, &fresh, err) &&
           fhir_reply_with_risk(request, &scoring, &entry, err) &&
           scoring_note_read(request, &entry, err);
}
