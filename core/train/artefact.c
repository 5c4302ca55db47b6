#include "core/train/artefact.h"

#include "core/base/document.h"
#include "core/model/lexer.h"
#include "core/model/model.h"

#include <math.h>

void artefact_begin(struct writer *writer, const struct training *training, const char *kind,
                    const char *method, const char *outcome)
{
    write_object(writer, NULL);
    write_integer(writer, "format", 1);
    write_text(writer, "name", training->name);
    write_optional_text(writer, "title", training->title);
    write_text(writer, "kind", kind);
    write_object(writer, "about");
    write_optional_text(writer, "outcome", training->outcome ? training->outcome : outcome);
    write_text(writer, "population",
               training->population ? training->population
                                    : "People like those in the site's training data.");
    write_text(writer, "evidence",
               evidence_names[training->synthetic ? EVIDENCE_SYNTHETIC : EVIDENCE_LOCAL]);
    write_object(writer, "training");
    write_text(writer, "method", method);
    write_text(writer, "release", ONCORISK_VERSION);
    write_object(writer, "data_sha256");
    for (size_t i = 0; i < training->file_count; i++)
        write_hex(writer, training->files[i].role, training->files[i].sha256,
                  sizeof training->files[i].sha256);
    write_object_end(writer);
    write_integer(writer, "seed", (int64_t)training->seed);
    write_integer(writer, "folds", (int64_t)training->folds);
    if (training->bootstraps)
        write_integer(writer, "bootstraps", (int64_t)training->bootstraps);
}

void artefact_end_about(struct writer *writer, const struct training *training)
{
    write_object_end(writer);
    write_array(writer, "notes");
    for (const char *note = NULL; (note = training_next_note(training, note));)
        write_text(writer, NULL, note);
    write_array_end(writer);
    write_object_end(writer);
    writer->out->failed |= training->notes.failed;
}

/* Such a patient would otherwise be scored as the reference category. */
static void write_unseen_levels(struct writer *writer, const struct predictor *predictor,
                                const struct spread *spread)
{
    struct buffer when = {0}, detail = {0};
    for (size_t level = 0; predictor->levels && predictor->levels[level]; level++) {
        if (spread->levels >> level & 1)
            continue;
        buffer_text(&when, when.size ? " or " : "");
        spell_comparison(&when, predictor->name, "==", predictor->levels[level]);
        if (!detail.size)
            buffer_print(&detail, "The model was trained on nobody whose %s is %s", predictor->name,
                         predictor->levels[level]);
        else
            buffer_print(&detail, " or %s", predictor->levels[level]);
    }
    if (when.size) {
        buffer_byte(&detail, '.');
        write_object(writer, NULL);
        write_text(writer, "when", buffer_string(&when));
        write_text(writer, "input", predictor->name);
        write_text(writer, "detail", buffer_string(&detail));
        write_object_end(writer);
    }
    writer->out->failed |= when.failed || detail.failed;
    buffer_close(&when);
    buffer_close(&detail);
}

void artefact_write_inputs(struct writer *writer, const struct predictor *predictors, size_t count,
                           size_t rows, struct spread *spreads)
{
    write_object(writer, "inputs");
    for (size_t i = 0; i < count; i++) {
        spreads[i] = predictor_spread(&predictors[i], rows);
        predictor_write_declaration(writer, &predictors[i], &spreads[i]);
    }
    write_object_end(writer);
    write_array(writer, "not_applicable");
    for (size_t i = 0; i < count; i++)
        write_unseen_levels(writer, &predictors[i], &spreads[i]);
    write_array_end(writer);
}

void artefact_write_term(struct writer *writer, const char *name, const char *value, double weight)
{
    write_object(writer, NULL);
    write_text(writer, "name", name);
    write_text(writer, "value", value);
    write_number(writer, "weight", weight);
    write_object_end(writer);
}

void artefact_begin_output(struct writer *writer, const char *name, const char *type,
                           const char *value, const char *meaning_format, ...)
{
    struct error meaning;
    va_list arguments;
    va_start(arguments, meaning_format);
    error_format(&meaning, ERR_INVALID, "", meaning_format, arguments);
    va_end(arguments);
    write_object(writer, name);
    write_text(writer, "type", type);
    write_text(writer, "meaning", meaning.detail);
    write_optional_text(writer, "value", value);
}

void artefact_write_expected(struct writer *writer, const char *const *names, const double *values,
                             size_t count)
{
    double largest = 1;
    write_object(writer, "outputs");
    for (size_t i = 0; i < count; i++) {
        write_number(writer, names[i], values[i]);
        largest = fmax(largest, fabs(values[i]));
    }
    write_object_end(writer);
    write_number(writer, "tolerance", 1 / pow(10, 9 - floor(log10(largest))));
}

void artefact_write_bands(struct writer *writer, const struct band_plan *bands, const char *of)
{
    if (!bands->count)
        return;
    write_object(writer, "bands");
    write_text(writer, "of", of);
    write_numbers(writer, "cuts", bands->cuts, bands->count - 1);
    write_array(writer, "names");
    for (size_t i = 0; i < bands->count; i++)
        write_text(writer, NULL, bands->names[i]);
    write_array_end(writer);
    write_object_end(writer);
}

static bool merge(json_t *target, json_t *patch)
{
    const char *key;
    json_t *value;
    json_object_foreach (patch, key, value) {
        json_t *existing = json_object_get(target, key);
        if (json_is_null(value))
            json_object_del(target, key);
        else if (json_is_object(value) && json_is_object(existing)
                     ? !merge(existing, value)
                     : json_object_set(target, key, value) != 0)
            return false;
    }
    return true;
}

static bool apply_patch(struct buffer *text, const char *patch_text, struct error *err)
{
    json_t *document = document_parse(text->data, text->size, SIZE_MAX, err);
    json_t *patch = document ? document_parse(patch_text, strlen(patch_text), SIZE_MAX, err) : NULL;
    const bool merged = patch && (merge(document, patch) || fail_memory(err));
    if (merged) {
        text->size = 0;
        write_json(&(struct writer){text, .pretty = true}, NULL, document);
    }
    json_decref(patch);
    json_decref(document);
    return merged && buffer_check(text, err);
}

bool artefact_amend(struct buffer *text, const char *patch, struct error *err)
{
    if (!buffer_check(text, err) || (patch && !apply_patch(text, patch, err)))
        return false;
    struct error cause;
    struct model *model = model_open(text->data, text->size, &cause);
    const bool loaded = model;
    model_close(model);
    return loaded || fail(err, cause.code, "", "the trained model cannot be served: %.80s %.250s",
                          cause.field, cause.detail);
}

bool artefact_finish(struct writer *writer, const char *patch, struct error *err)
{
    write_object_end(writer);
    return artefact_amend(writer->out, patch, err);
}
