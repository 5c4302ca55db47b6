#include "core/table/outcome.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const outcome_words[][2] = {
    {"0", "1"},
    {"no", "yes"},
    {"n", "y"},
    {"false", "true"},
    {"control", "case"},
    {"benign", "malignant"},
    {"alive", "dead"},
    {"living", "deceased"},
    {"negative", "positive"},
    {"censored", "event"},
    {"no cancer", "cancer"},
    {"alive", "died"},
};

static const struct time_unit {
    const char *name;
    double per_year;
} time_units[] = {{"days", 365.25}, {"weeks", 365.25 / 7}, {"months", 12}, {"years", 1}};

static bool same_value(const struct table *table, const char *text, const char *other)
{
    double a, b;
    if (table_parse_number(table, (struct cell){text, strlen(text)}, &a) == CELL_NUMBER &&
        table_parse_number(table, (struct cell){other, strlen(other)}, &b) == CELL_NUMBER)
        return a == b;
    return strcasecmp(text, other) == 0;
}

static double code_of_word(const struct table *table, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(outcome_words); i++)
        for (size_t code = 0; code < 2; code++)
            if (same_value(table, text, outcome_words[i][code]))
                return (double)code;
    return NAN;
}

static uint64_t first_line(const struct frame *frame, const struct levels *levels, size_t level)
{
    size_t row = 0;
    while (levels->of_row[row] != level)
        row++;
    return frame->lines[row];
}

static bool code_levels(const struct frame *frame, size_t column, const char *case_value,
                        const struct levels *levels, double *codes, struct error *err)
{
    const struct table *table = frame->table;
    bool has_case = !case_value;
    for (size_t i = 0; i < levels->count; i++) {
        codes[i] = case_value ? same_value(table, levels->names[i], case_value)
                              : code_of_word(table, levels->names[i]);
        has_case |= codes[i] == 1;
        if (isnan(codes[i]))
            return table_fail(
                table, first_line(frame, levels, i), column, err,
                "the outcome must be 0 or 1, or words such as yes and no; for another "
                "coding, name the value that marks a case with --case");
    }
    if (!has_case)
        return fail(err, ERR_INVALID, "", "no row has %s in column %s", case_value,
                    table_name(table, column));
    const char *other = NULL;
    for (size_t i = 0; case_value && i < levels->count; i++) {
        if (codes[i] == 0 && other && !same_value(table, levels->names[i], other))
            return table_fail(table, first_line(frame, levels, i), column, err,
                              "this is a third value, and the outcome may have only two");
        other = codes[i] == 0 ? levels->names[i] : other;
    }
    return true;
}

double *outcome_read(const struct frame *frame, size_t column, const char *case_value,
                     struct arena *arena, struct error *err)
{
    struct levels levels;
    double *codes, *outcomes;
    if (!frame_levels(frame, column, &levels, arena, err) ||
        !ARENA_NEW(arena, codes, levels.count, err) ||
        !ARENA_NEW(arena, outcomes, frame->row_count, err) ||
        !code_levels(frame, column, case_value, &levels, codes, err))
        return NULL;
    for (size_t i = 0; i < frame->row_count; i++)
        outcomes[i] = levels.of_row[i] == LEVEL_MISSING ? NAN : codes[levels.of_row[i]];
    return outcomes;
}

static const struct time_unit *find_unit(const char *heading, const char *unit, struct error *err)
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
    if (matches == 1)
        return found;
    fail(err, ERR_INVALID, "",
         "say what column %s counts, with --time-unit days, weeks, months or years", heading);
    return NULL;
}

double *outcome_read_years(const struct frame *frame, size_t column, const char *unit,
                           struct arena *arena, struct error *err)
{
    const struct time_unit *found = find_unit(table_name(frame->table, column), unit, err);
    double *times = found ? frame_numbers(frame, column, arena, err) : NULL;
    for (size_t i = 0; times && i < frame->row_count; i++) {
        if (times[i] < 0) {
            table_fail(frame->table, frame->lines[i], column, err, "a time must not be negative");
            return NULL;
        }
        times[i] /= found->per_year;
    }
    return times;
}
