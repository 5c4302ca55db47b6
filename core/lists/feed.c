#include "core/lists/feed.h"

#include "core/base/number.h"
#include "core/base/place.h"
#include "core/base/text.h"

#include <math.h>

bool feed_has_name(const struct feed *feed, const char *name)
{
    const size_t length = strlen(name);
    if (feed->column_name)
        return text_matches(name, length, feed->column_name);
    for (const char *const *other = feed->input ? feed->input->other_names : feed->other_names;
         other && *other; other++)
        if (text_matches(name, length, *other))
            return true;
    return text_matches(name, length, feed->name);
}

static enum cell_number parse_number(const struct mapping *mapping, struct cell cell,
                                     double *number)
{
    if (mapping->table)
        return table_parse_number(mapping->table, cell, number);
    return number_parse(cell.text, cell.length, number) ? CELL_NUMBER : CELL_NOT_NUMBER;
}

/* Codes match as numbers, since 1 is often saved as 1.0, and as they are written, since an option's
 * 99,9 is no number outside its file. */
static bool respell(const struct mapping *mapping, const struct respelling *respelling,
                    struct cell cell, double *value)
{
    double number;
    if (!respelling)
        return false;
    const bool is_number = parse_number(mapping, cell, &number) == CELL_NUMBER;
    for (; respelling; respelling = respelling->next) {
        if (is_number ? number == respelling->written_number ||
                            strcmp(cell.text, respelling->written) == 0
                      : text_matches(cell.text, cell.length, respelling->written)) {
            *value = respelling->value;
            return true;
        }
    }
    return false;
}

/* Asked only of what the input has refused, since a category may have a level of such a name. */
static bool says_unknown(struct cell cell)
{
    static const char *const words[] = {"unknown", "not known", "missing", "don't know"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_matches(cell.text, cell.length, words[i]))
            return true;
    return cell_is_missing(cell);
}

bool feed_value(const struct mapping *mapping, const struct feed *feed, struct cell cell,
                double *value, struct error *why)
{
    const struct input *input = feed->input;
    if (respell(mapping, feed->respellings, cell, value) ||
        respell(mapping, mapping->missing, cell, value))
        return true;
    *value = NAN;
    if (!cell.length || (input->type != INPUT_CATEGORY && cell_is_missing(cell)))
        return true;
    double number;
    const bool is_word = input->type == INPUT_CATEGORY || (cell.text[0] | ' ') >= 'a';
    const enum cell_number kind = is_word ? CELL_NOT_NUMBER : parse_number(mapping, cell, &number);
    if (kind == CELL_AMBIGUOUS)
        return fail(why, ERR_INVALID, "", "%s", table_ambiguous_number);
    if (kind == CELL_NUMBER)
        return input_from_number(input, number, value, why);
    if (input_from_text(input, cell.text, cell.length, value, why))
        return true;
    *value = NAN;
    return says_unknown(cell);
}

void feed_set(const struct feed *feed, double value, struct patient *patient)
{
    if (isnan(value))
        patient_set_unknown(patient, feed->input);
    else
        patient_set(patient, feed->input, value);
}

bool refuse_reference(const struct feed *feed, const char *detail, struct patient *patient,
                      struct error *err)
{
    struct error problem;
    error_set(&problem, ERR_INVALID, "", "%s", detail);
    pointer_add_key(&problem, feed->name, strlen(feed->name));
    return patient_add_problem(patient, &problem, err);
}

static bool read_reference(const struct feed *feed, struct cell cell, const char **kept,
                           struct patient *patient, struct error *err)
{
    if (cell.length <= REFERENCE_MAX_BYTES)
        return !cell.length || (*kept = arena_copy(patient->arena, cell.text, cell.length, err));
    const char *detail =
        arena_print(patient->arena, err, "may be at most %d bytes", REFERENCE_MAX_BYTES);
    return detail && refuse_reference(feed, detail, patient, err);
}

bool feed_read(const struct mapping *mapping, const struct feed *feed, struct cell cell,
               struct patient *patient, struct error *err)
{
    struct error why;
    double value;
    if (!feed->input)
        return read_reference(
            feed, cell, feed == &mapping->feeds[FEED_SUBJECT] ? &patient->subject : &patient->user,
            patient, err);
    if (!feed_value(mapping, feed, cell, &value, &why))
        return patient_refuse(patient, feed->name, why.detail, err);
    feed_set(feed, value, patient);
    return true;
}

bool refuse_row(struct patient *patient, const char *reason, struct error *err)
{
    for (size_t i = 0; i < patient->model->fact_count; i++)
        patient->facts[i].state = FACT_REFUSED; /* so that each is not also called missing */
    struct error problem;
    error_set(&problem, ERR_INVALID, "", "the row %s", reason);
    return patient_add_problem(patient, &problem, err);
}
