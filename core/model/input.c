#include "core/model/input.h"

#include "core/base/number.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

const char *const input_type_names[] = {"number", "integer", "boolean", "category", NULL};

static const struct alias boolean_words[] = {
    {"true", 1}, {"false", 0}, {"yes", 1}, {"no", 0}, {"y", 1}, {"n", 0}, {"t", 1}, {"f", 0},
};

const char *input_describe(const struct input *input, char text[INPUT_DESCRIPTION_BYTES])
{
    const int room = INPUT_DESCRIPTION_BYTES;
    if (input->type == INPUT_BOOLEAN)
        return "true or false";
    int length = 0;
    if (input->type == INPUT_CATEGORY) {
        for (size_t i = 0; input->values[i] && length < room; i++)
            length += snprintf(text + length, (size_t)(room - length), "%s%s", i ? ", " : "one of ",
                               input->values[i]);
        return text;
    }
    length = snprintf(text, (size_t)room, "a %snumber from %.15g to %.15g",
                      input->type == INPUT_INTEGER ? "whole " : "", input->min, input->max);
    if (input->unit)
        snprintf(text + length, (size_t)(room - length), " (%s)", input->unit);
    return text;
}

static bool refuse(const struct input *input, struct error *err)
{
    char allowed[INPUT_DESCRIPTION_BYTES];
    return fail(err, ERR_INVALID, "", "must be %s", input_describe(input, allowed));
}

static const struct alias *find_alias(const struct alias *aliases, size_t count, const char *text,
                                      size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (text_matches(text, length, aliases[i].text))
            return &aliases[i];
    return NULL;
}

/* An exact spelling goes first, since two values may differ in nothing but case or a hyphen. */
static bool find_value(const struct input *input, const char *text, size_t length, double *value)
{
    for (int exact = 1; input->values && exact >= 0; exact--) {
        for (size_t i = 0; input->values[i]; i++) {
            const char *name = input->values[i];
            if (exact ? strlen(name) == length && memcmp(name, text, length) == 0
                      : text_matches(text, length, name)) {
                *value = (double)i;
                return true;
            }
        }
    }
    return false;
}

static bool from_word(const struct input *input, const char *text, size_t length, double *value,
                      struct error *err)
{
    if (find_value(input, text, length, value))
        return true;
    const struct alias *alias = find_alias(input->aliases, input->alias_count, text, length);
    if (alias) {
        *value = alias->value;
        return !alias->refusal || fail(err, ERR_INVALID, "", "%s", alias->refusal);
    }
    /* People repeat the field's name, as in "Stage IIIA". */
    const size_t prefix = strlen(input->name);
    if (prefix && length > prefix && strncasecmp(text, input->name, prefix) == 0)
        return from_word(input, text + prefix, length - prefix, value, err);
    return refuse(input, err);
}

bool input_from_number(const struct input *input, double number, double *value, struct error *err)
{
    if (input->type == INPUT_CATEGORY) {
        char text[NUMBER_TEXT_BYTES];
        return from_word(input, text, number_format(number, text), value, err);
    }
    *value = number + 0.0; /* which turns -0 into 0 */
    const bool whole_enough = input->type == INPUT_NUMBER || number == floor(number);
    return (number >= input->min && number <= input->max && whole_enough) || refuse(input, err);
}

bool input_from_text(const struct input *input, const char *text, size_t length, double *value,
                     struct error *err)
{
    double number;
    if (find_value(input, text, length, value))
        return true;
    if (number_parse(text, length, &number))
        return input_from_number(input, number, value, err);
    const struct alias *word =
        input->type == INPUT_BOOLEAN
            ? find_alias(boolean_words, COUNT_OF(boolean_words), text, length)
            : NULL;
    if (word)
        *value = word->value;
    return word || from_word(input, text, length, value, err);
}

bool input_from_json(const struct input *input, const json_t *json, double *value,
                     struct error *err)
{
    if (json_is_number(json))
        return input_from_number(input, json_number_value(json), value, err);
    if (json_is_string(json))
        return from_word(input, json_string_value(json), json_string_length(json), value, err);
    *value = json_is_true(json);
    return (json_is_boolean(json) && input->type == INPUT_BOOLEAN) || refuse(input, err);
}
