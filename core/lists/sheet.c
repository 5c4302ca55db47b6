#include "core/lists/sheet.h"

#include "core/model/explain.h"
#include "core/table/csv_cell.h"

static const char erased_message[] = "This row's patient data has been erased.";

/* In the order written, with the outputs after `status` and their bounds after `band`. */
static const char *const fixed_columns[] = {"subject",  "status",  "band",     "ask",
                                            "question", "message", "warnings", "id",
                                            "model",    "version", "evidence"};
enum { BEFORE_OUTPUTS = 2, BEFORE_BOUNDS = 3 };

static void add_cell(struct buffer *out, const char *text)
{
    csv_write_cell(out, text);
    buffer_byte(out, ',');
}

static void add_number(struct buffer *out, const double *number)
{
    if (number)
        buffer_number(out, *number);
    buffer_byte(out, ',');
}

bool sheet_open(struct sheet *sheet, const struct model *model, enum table_format format,
                int64_t version, struct arena *arena, struct error *err)
{
    struct buffer ending = {0};
    if (format == TABLE_CSV) {
        buffer_byte(&ending, ',');
        add_cell(&ending, model->name);
        add_number(&ending, version ? &(double){(double)version} : NULL);
        csv_write_cell(&ending, evidence_names[model->evidence]);
    } else {
        struct writer writer = {&ending, .needs_comma = true, .depth = 1};
        buffer_text(&ending, version ? "\"" : "");
        write_text(&writer, "model", model->name);
        if (version)
            write_integer(&writer, "version", version);
        write_text(&writer, "evidence", evidence_names[model->evidence]);
        write_object_end(&writer);
    }
    buffer_byte(&ending, '\n');
    *sheet = (struct sheet){model, format};
    const bool opened = buffer_check(&ending, err) &&
                        (sheet->ending = arena_copy(arena, ending.data, ending.size, err));
    buffer_close(&ending);
    return opened;
}

static const char *prefix_for(const struct output *output)
{
    for (size_t i = 0; i < COUNT_OF(fixed_columns); i++)
        if (strcmp(output->name, fixed_columns[i]) == 0)
            return "output_";
    return "";
}

void sheet_write_header(const struct sheet *sheet, struct buffer *out)
{
    const struct output *const outputs = sheet->model->outputs;
    for (size_t i = 0; sheet->format == TABLE_CSV && i < COUNT_OF(fixed_columns); i++) {
        for (size_t j = 0; i == BEFORE_OUTPUTS && j < sheet->model->output_count; j++)
            buffer_print(out, "%s%s,", prefix_for(&outputs[j]), outputs[j].name);
        for (size_t j = 0; i == BEFORE_BOUNDS && j < sheet->model->output_count; j++)
            buffer_print(out, "%s_low,%s_high,", outputs[j].name, outputs[j].name);
        buffer_print(out, "%s%c", fixed_columns[i], i + 1 < COUNT_OF(fixed_columns) ? ',' : '\n');
    }
}

/* Why there is no result or, if there is one, what to beware of. NULL if there is nothing to say.
 */
static const char *message_of(const struct patient *patient, const struct result *result,
                              struct buffer *joined)
{
    if (result->exclusion)
        return result->exclusion->detail;
    if (result->warning_count == 1)
        return result->warnings[0]->detail;
    for (const struct problem *problem = patient->problems; problem; problem = problem->next) {
        buffer_text(joined, joined->size ? "; " : "");
        buffer_text(joined, problem->error.detail);
    }
    for (size_t i = 0; i < result->warning_count; i++) {
        buffer_text(joined, i ? " " : "");
        buffer_text(joined, result->warnings[i]->detail);
    }
    return joined->size ? buffer_string(joined) : NULL;
}

static const char *question_of(const struct result *result)
{
    return result->ask_count ? result->ask[0]->question : NULL;
}

static void add_warning_codes(struct buffer *out, const struct result *result)
{
    if (result->warning_count < 2) {
        add_cell(out, result->warning_count ? result->warnings[0]->code : NULL);
        return;
    }
    struct buffer codes = {0};
    for (size_t i = 0; i < result->warning_count; i++) {
        buffer_text(&codes, i ? " " : "");
        buffer_text(&codes, result->warnings[i]->code);
    }
    add_cell(out, buffer_string(&codes));
    out->failed |= codes.failed;
    buffer_close(&codes);
}

static void write_csv(struct buffer *out, const struct patient *patient,
                      const struct result *result, const char *status, const char *message)
{
    const size_t output_count = patient->model->output_count;
    add_cell(out, patient->subject);
    buffer_text(out, status);
    buffer_byte(out, ',');
    for (size_t i = 0; i < output_count; i++)
        add_number(out, result->outputs ? &result->outputs[i] : NULL);
    add_cell(out, result->band);
    for (size_t i = 0; i < output_count; i++) {
        add_number(out, result->bounds ? &result->bounds[i].low : NULL);
        add_number(out, result->bounds ? &result->bounds[i].high : NULL);
    }
    for (size_t i = 0; i < result->ask_count; i++) {
        buffer_text(out, i ? " " : "");
        buffer_text(out, result->ask[i]->name);
    }
    buffer_byte(out, ',');
    add_cell(out, question_of(result));
    add_cell(out, message);
    add_warning_codes(out, result);
}

static void write_ndjson(struct buffer *out, const struct patient *patient,
                         const struct result *result, const char *status, const char *message)
{
    struct writer writer = {out};
    write_object(&writer, NULL);
    write_text(&writer, "subject", patient->subject);
    write_text(&writer, "status", status);
    outputs_write(&writer, patient->model, result);
    write_text(&writer, "band", result->band);
    if (result->bounds)
        bounds_write(&writer, patient->model, result);
    write_optional_text(&writer, "question", question_of(result));
    write_optional_text(&writer, "message", message);
    warnings_write(&writer, result);
}

static size_t write_row(const struct sheet *sheet, struct buffer *out,
                        const struct patient *patient, const struct result *result,
                        const char *status, const char *message)
{
    (sheet->format == TABLE_CSV ? write_csv : write_ndjson)(out, patient, result, status, message);
    if (sheet->ending[0] == '"')
        buffer_text(out, ",\"id\":\"");
    const size_t id_offset = out->size;
    buffer_text(out, sheet->ending);
    return id_offset;
}

size_t sheet_write_row(const struct sheet *sheet, struct buffer *out, const struct patient *patient,
                       const struct result *result)
{
    struct buffer joined = {0};
    const size_t id_offset = write_row(sheet, out, patient, result, status_names[result->status],
                                       message_of(patient, result, &joined));
    out->failed |= joined.failed;
    buffer_close(&joined);
    return id_offset;
}

size_t sheet_write_erased(const struct sheet *sheet, struct buffer *out)
{
    return write_row(sheet, out, &(struct patient){sheet->model}, &(struct result){0}, "erased",
                     erased_message);
}

void tally_count(struct tally *tally, const struct model *model, const struct result *result)
{
    tally->rows++;
    tally->statuses[result->status]++;
    tally->to_ask += result->ask_count > 0;
    for (size_t i = 0; result->band && i < model->bands.count; i++)
        tally->bands[i] += model->bands.names[i] == result->band;
}

void tally_add(struct tally *tally, const struct tally *more)
{
    tally->rows += more->rows;
    tally->erased += more->erased;
    tally->to_ask += more->to_ask;
    for (size_t i = 0; i < COUNT_OF(tally->statuses); i++)
        tally->statuses[i] += more->statuses[i];
    for (size_t i = 0; i < COUNT_OF(tally->bands); i++)
        tally->bands[i] += more->bands[i];
}
