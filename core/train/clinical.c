#include "core/train/clinical.h"

#include <math.h>

bool clinical_open(const struct training *training, const char *name, struct arena *arena,
                   struct clinical_input *clinical, struct error *err)
{
    const struct place declaration = {json_object_get(training->vocabulary, name), .key = name};
    if (!input_read(&declaration, arena, &clinical->input, err))
        return false;
    clinical->predictor = (struct predictor){
        name, clinical->input.type, .levels = clinical->input.values, .standard = declaration.json};
    return true;
}

bool clinical_read(const struct input *input, const struct table *table, const char *text,
                   uint64_t line, size_t column, double *value, struct error *err)
{
    *value = NAN;
    if (!text)
        return true;
    const struct cell cell = {text, strlen(text)};
    struct error cause;
    double number;
    if (input->type == INPUT_NUMBER && !table_number(table, cell, line, column, &number, err))
        return false;
    return (input->type == INPUT_NUMBER
                ? input_from_number(input, number, value, &cause)
                : input_from_text(input, cell.text, cell.length, value, &cause)) ||
           table_fail(table, line, column, err, "%s", cause.detail);
}
