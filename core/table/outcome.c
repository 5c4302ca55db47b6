#include "core/table/outcome.h"

#include "core/base/calendar.h"
#include "core/base/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const outcome_words[][2] = {
    {"no", "yes"},           {"n", "y"},
    {"false", "true"},       {"control", "case"},
    {"benign", "malignant"}, {"alive", "dead"},
    {"living", "deceased"},  {"negative", "positive"},
    {"censored", "event"},   {"no cancer", "cancer"},
    {"alive", "died"},       {"0:living", "1:deceased"},
};

static const struct time_unit time_units[] = {
    {"days", DAYS_A_YEAR}, {"weeks", DAYS_A_YEAR / 7}, {"months", 12}, {"years", 1}};

static bool read_number(const struct table *table, const char *text, double *number)
{
    return table_parse_number(table, (struct cell){text, strlen(text)}, number) == CELL_NUMBER;
}

static bool same_value(const struct table *table, const char *text, const char *other)
{
    double a, b;
    return strcasecmp(text, other) == 0 ||
           (read_number(table, text, &a) && read_number(table, other, &b) && a == b);
}

static double code_of_word(const struct table *table, const char *text)
{
    double number;
    if (read_number(table, text, &number))
        return number == 0 || number == 1 ? fabs(number) : NAN;
    for (size_t i = 0; i < COUNT_OF(outcome_words); i++)
        for (size_t code = 0; code < 2; code++)
            if (strcasecmp(text, outcome_words[i][code]) == 0)
                return (double)code;
    return NAN;
}

static bool code_by_case(struct outcome_coder *coder, const char *text, uint64_t line, double *code,
                         struct error *err)
{
    *code = same_value(coder->table, text, coder->case_value);
    if (*code == 1)
        return true;
    if (!coder->other_value)
        return (coder->other_value = arena_copy(coder->arena, text, strlen(text), err));
    return same_value(coder->table, text, coder->other_value) ||
           table_fail(coder->table, line, coder->column, err,
                      "this is a third value beside %.40s, and the outcome may have only two",
                      coder->case_value);
}

bool outcome_code(struct outcome_coder *coder, struct cell cell, uint64_t line, double *code,
                  struct error *err)
{
    if (!coder->case_value && cell.length == 1 && (cell.text[0] == '0' || cell.text[0] == '1')) {
        *code = cell.text[0] == '1';
        return true;
    }
    *code = NAN;
    if (table_is_missing(coder->table, cell) || strcasecmp(cell.text, "unknown") == 0)
        return true;
    if (coder->case_value)
        return code_by_case(coder, cell.text, line, code, err);
    *code = code_of_word(coder->table, cell.text);
    return !isnan(*code) ||
           table_fail(
               coder->table, line, coder->column, err,
               "the outcome must be 0 or 1, or words such as yes and no%s%s",
               coder->case_option
                   ? "; for another coding, as 1 and 2 are, name the value that marks a case with "
                   : "",
               coder->case_option ? coder->case_option : "");
}

double *outcome_read(const struct frame *frame, size_t column, const char *case_value,
                     struct arena *arena, struct error *err)
{
    struct outcome_coder coder = {frame->table, column, case_value, "--case", arena};
    const char **texts = frame_texts(frame, column, arena, err);
    double *outcomes;
    bool has_case = !case_value;
    if (!texts || !ARENA_NEW(arena, outcomes, frame->row_count, err))
        return NULL;
    for (size_t i = 0; i < frame->row_count; i++) {
        const char *text = texts[i] ? texts[i] : "";
        if (!outcome_code(&coder, (struct cell){text, strlen(text)}, frame->lines[i], &outcomes[i],
                          err))
            return NULL;
        has_case |= outcomes[i] == 1;
    }
    if (has_case)
        return outcomes;
    fail(err, ERR_INVALID, "", "no row has %s in column %s", case_value,
         table_name(frame->table, column));
    return NULL;
}

const struct time_unit *outcome_time_unit(const char *heading, const char *unit)
{
    const struct time_unit *found = NULL;
    size_t matches = 0;
    for (const struct time_unit *known = time_units; known < time_units + COUNT_OF(time_units);
         known++) {
        if (unit ? text_matches(unit, strlen(unit), known->name)
                 : strcasestr(heading, known->name) != NULL) {
            found = known;
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

double *outcome_read_years(const struct frame *frame, size_t column, const char *unit,
                           struct arena *arena, struct error *err)
{
    const char *heading = table_name(frame->table, column);
    const struct time_unit *found = outcome_time_unit(heading, unit);
    if (!found) {
        fail(err, ERR_INVALID, "",
             "say what column %s counts, with --time-unit days, weeks, months or years", heading);
        return NULL;
    }
    double *times = frame_numbers(frame, column, arena, err);
    for (size_t i = 0; times && i < frame->row_count; i++) {
        if (times[i] < 0) {
            table_fail(frame->table, frame->lines[i], column, err, "a time must not be negative");
            return NULL;
        }
        times[i] /= found->per_year;
    }
    return times;
}
