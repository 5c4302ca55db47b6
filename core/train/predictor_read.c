/* Works out what a column is: a known input, a boolean, a number or a category. */
#include "core/base/number.h"
#include "core/base/text.h"
#include "core/train/predictor.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* A column as numbers or, if it has anything else, as levels. */
struct cells {
    size_t rows;
    double *numbers;
    struct levels levels;
};

static const struct input any_boolean = {"", .type = INPUT_BOOLEAN, .max = 1};

/* Sets predictor->values if the input allows every cell, and leaves it NULL otherwise. */
static bool try_input(const struct input *input, const struct cells *cells, struct arena *arena,
                      struct predictor *predictor, struct error *err)
{
    struct error misfit;
    double *values, *of_level, value;
    if (!ARENA_NEW(arena, of_level, cells->levels.count, err))
        return false;
    for (size_t i = 0; i < cells->levels.count; i++) {
        const char *text = cells->levels.names[i];
        if (!input_from_text(input, text, strlen(text), &of_level[i], &misfit))
            return true;
    }
    for (size_t i = 0; cells->numbers && i < cells->rows; i++)
        if (!isnan(cells->numbers[i]) &&
            !input_from_number(input, cells->numbers[i], &value, &misfit))
            return true;
    values = cells->numbers;
    if (!values && !ARENA_NEW(arena, values, cells->rows, err))
        return false;
    for (size_t i = 0; i < cells->rows; i++) {
        if (!cells->numbers)
            values[i] =
                cells->levels.of_row[i] == LEVEL_MISSING ? NAN : of_level[cells->levels.of_row[i]];
        else if (!isnan(values[i]) && !input_from_number(input, values[i], &values[i], err))
            return false;
    }
    predictor->type = input->type;
    predictor->levels = input->values;
    predictor->values = values;
    return true;
}

/* The vocabulary lists an input's own name before its other names, which share its entry. */
static struct place find_standard(const json_t *vocabulary, const char *name)
{
    const struct place all = {(json_t *)vocabulary};
    const json_t *found = NULL;
    for (struct place entry = {0}; !found && place_next(&all, &entry);)
        if (text_matches(name, strlen(name), entry.key) && json_object_get(entry.json, "type"))
            found = entry.json;
    for (struct place entry = {0}; found && place_next(&all, &entry);)
        if (entry.json == found)
            return (struct place){entry.json, .key = entry.key};
    return (struct place){0};
}

/* Leaves input->name NULL if the vocabulary has no such input. */
static bool try_standard(const struct training *training, const struct cells *cells,
                         bool categorical, struct input *input, struct arena *arena,
                         struct predictor *predictor, struct error *err)
{
    const struct place standard = find_standard(training->vocabulary, predictor->name);
    if (!standard.json)
        return true;
    if (!input_read(&standard, arena, input, err))
        return false;
    if (categorical && (input->type == INPUT_NUMBER || input->type == INPUT_INTEGER)) {
        input->name = NULL;
        return true;
    }
    if (!try_input(input, cells, arena, predictor, err))
        return false;
    if (predictor->values) {
        predictor->name = input->name;
        predictor->standard = standard.json;
    }
    return true;
}

bool predictor_adopt(const struct training *training, struct predictor *predictor, size_t rows,
                     struct arena *arena, struct error *err)
{
    const struct cells cells = {rows, predictor->values};
    struct predictor trial = {predictor->name};
    struct input input;
    if (!try_standard(training, &cells, false, &input, arena, &trial, err))
        return false;
    if (trial.values)
        *predictor = trial;
    return true;
}

/* Numbers in their own order, and words in the alphabet's. */
static int compare_levels(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    double x, y;
    const bool a_number = number_parse(a, strlen(a), &x), b_number = number_parse(b, strlen(b), &y);
    if (a_number != b_number)
        return a_number ? -1 : 1;
    return a_number && x != y ? (x > y) - (x < y) : strcasecmp(a, b);
}

/* Makes levels of a numeric column, stopping at one more than a category may have. */
static bool name_numbers(struct cells *cells, struct arena *arena, struct error *err)
{
    struct levels *levels = &cells->levels;
    double seen[PREDICTOR_MAX_LEVELS + 1] = {0};
    if (!ARENA_NEW(arena, levels->names, COUNT_OF(seen) + 1, err))
        return false;
    for (size_t i = 0; i < cells->rows && levels->count < COUNT_OF(seen); i++) {
        size_t level = 0;
        while (level < levels->count && seen[level] != cells->numbers[i])
            level++;
        if (level < levels->count || isnan(cells->numbers[i]))
            continue;
        char text[NUMBER_TEXT_BYTES];
        seen[levels->count++] = cells->numbers[i];
        levels->names[level] = arena_copy(arena, text, number_format(seen[level], text), err);
        if (!levels->names[level])
            return false;
    }
    return true;
}

static bool make_category(struct cells *cells, struct arena *arena, struct predictor *predictor,
                          struct error *err)
{
    if (cells->numbers && !name_numbers(cells, arena, err))
        return false;
    const size_t count = cells->levels.count;
    if (count > PREDICTOR_MAX_LEVELS)
        return fail(err, ERR_INVALID, "",
                    "'%s' has more than %d different values, too many for a category: is it an "
                    "identifier or a date?",
                    predictor->name, PREDICTOR_MAX_LEVELS);
    const char **sorted;
    if (!ARENA_NEW(arena, sorted, count + 1, err))
        return false;
    memcpy(sorted, cells->levels.names, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_levels);
    const struct input input = {"", .type = INPUT_CATEGORY, .values = sorted};
    return try_input(&input, cells, arena, predictor, err);
}

/* A few words among numbers are mistakes or codes for "missing", and must not make a category. */
static bool is_mostly_numbers(const struct frame *frame, const struct cells *cells)
{
    size_t numbers = 0, words = 0;
    for (size_t i = 0; i < cells->rows; i++) {
        if (cells->levels.of_row[i] == LEVEL_MISSING)
            continue;
        const char *text = cells->levels.names[cells->levels.of_row[i]];
        double value;
        if (table_parse_number(frame->table, (struct cell){text, strlen(text)}, &value) ==
            CELL_NOT_NUMBER)
            words++;
        else
            numbers++;
    }
    return numbers > words;
}

/* What follows the number in "12.5 mm", or NULL if the text is not like that. */
static const char *unit_of(const char *text)
{
    const size_t digits = strspn(text + (*text == '-'), "0123456789.,");
    const char *unit = text + (*text == '-') + digits;
    unit += strspn(unit, " ");
    return digits && *unit && !isdigit((unsigned char)*unit) ? unit : NULL;
}

bool levels_share_a_unit(const struct levels *levels)
{
    const char *first = levels->count > 2 ? unit_of(levels->names[0]) : NULL;
    for (size_t i = 1; first && i < levels->count; i++) {
        const char *unit = unit_of(levels->names[i]);
        if (!unit || strcasecmp(unit, first) != 0)
            return false;
    }
    return first;
}

/* Inputs share their names with a model's results. Another model's result is a usual predictor. */
static bool names_a_result(const char *name)
{
    static const char *const results[] = {
        "probability", "relative_risk", "case_control_probability", "hazard_ratio",
        "linear",      "band",          "outside_studied"};
    static const char survival[] = "survival_";
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (strcmp(name, results[i]) == 0)
            return true;
    double years;
    const size_t length = strlen(name), skipped = strlen(survival);
    return strncmp(name, survival, skipped) == 0 && name[length - 1] == 'y' &&
           number_parse(name + skipped, length - skipped - 1, &years);
}

/* An input's name goes into JSON Pointers and expressions, which give meaning to a few signs. */
bool predictor_make_name_safe(struct predictor *predictor, struct arena *arena, struct error *err)
{
    static const char signs[] = "`/~\r\n\t";
    const bool taken = names_a_result(predictor->name);
    if (!taken && !strpbrk(predictor->name, signs))
        return true;
    char *name = arena_print(arena, err, "%s%s", taken ? "input_" : "", predictor->name);
    for (char *at = name; at && (at = strpbrk(at, signs));)
        *at = '_';
    predictor->heading = predictor->name;
    predictor->name = name;
    return name;
}

/* A column that is all in another coding is its own input. One that nearly fits is the known input,
 * with mistakes or a code such as 999 that would bend the fit. */
static bool check_strays(const struct frame *frame, size_t column, const struct cells *cells,
                         const struct input *input, struct error *err)
{
    enum { ROWS_PER_STRAY = 10 };
    struct error misfit;
    size_t given = 0, strays = 0, first = 0;
    for (size_t i = 0; i < cells->rows; i++) {
        if (cells->numbers ? isnan(cells->numbers[i]) : cells->levels.of_row[i] == LEVEL_MISSING)
            continue;
        const char *text = cells->numbers ? "" : cells->levels.names[cells->levels.of_row[i]];
        double value = cells->numbers ? cells->numbers[i] : NAN;
        const bool numeric =
            cells->numbers ||
            (!input->values && table_parse_number(frame->table, (struct cell){text, strlen(text)},
                                                  &value) == CELL_NUMBER);
        given++;
        if (!(numeric ? input_from_number(input, value, &value, &misfit)
                      : input_from_text(input, text, strlen(text), &value, &misfit)) &&
            strays++ == 0)
            first = i;
    }
    return !strays || strays * ROWS_PER_STRAY > given ||
           table_fail(frame->table, frame->lines[first], column, err,
                      "%.200s; correct it, name it with --missing, or rename the column if it "
                      "means something else",
                      misfit.detail);
}

static void note_misfit(struct training *training, const struct input *input)
{
    char allowed[INPUT_DESCRIPTION_BYTES];
    training_note(training,
                  "In other models %s is %s. The training data do not fit that, so this model "
                  "declares it as they have it.",
                  input->name, input_describe(input, allowed));
}

bool predictor_read(struct training *training, const struct frame *frame, const char *name,
                    bool categorical, struct arena *arena, struct predictor *predictor,
                    struct error *err)
{
    *predictor = (struct predictor){name};
    struct cells cells = {frame->row_count};
    struct input standard = {0};
    struct error not_numbers;
    size_t column;
    if (!frame_find(frame, name, &column, err))
        return false;
    cells.numbers = frame_numbers(frame, column, arena, &not_numbers);
    if ((!cells.numbers && !frame_levels(frame, column, &cells.levels, arena, err)) ||
        !try_standard(training, &cells, categorical, &standard, arena, predictor, err))
        return false;
    if (predictor->values)
        return true;
    if (standard.name && !categorical && !check_strays(frame, column, &cells, &standard, err))
        return false;
    if (standard.name)
        note_misfit(training, &standard);
    if (!predictor_make_name_safe(predictor, arena, err) ||
        !try_input(&any_boolean, &cells, arena, predictor, err))
        return false;
    if (predictor->values)
        return true;
    if (!cells.numbers && !categorical && is_mostly_numbers(frame, &cells))
        return fail(
            err, not_numbers.code, "",
            "%.250s; correct it, name it with --missing, or list the column in --categorical",
            not_numbers.detail);
    if (!categorical && levels_share_a_unit(&cells.levels))
        return fail(
            err, ERR_INVALID, "",
            "'%s' has a unit in its cells: take it out, or list the column in --categorical", name);
    if (categorical || !cells.numbers)
        return make_category(&cells, arena, predictor, err);
    predictor->values = cells.numbers;
    return true;
}
