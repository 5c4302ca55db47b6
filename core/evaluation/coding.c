#include "core/evaluation/coding.h"

#include "core/base/number.h"

#include <strings.h>

static bool same_value(const char *first, const char *second)
{
    double numbers[2];
    return strcasecmp(first, second) == 0 ||
           (number_parse(first, strlen(first), &numbers[0]) &&
            number_parse(second, strlen(second), &numbers[1]) && numbers[0] == numbers[1]);
}

bool outcome_from_text(const char *text, uint8_t *outcome)
{
    static const char *const pairs[][2] = {
        {"0", "1"},
        {"no", "yes"},
        {"false", "true"},
        {"n", "y"},
        {"control", "case"},
        {"benign", "malignant"},
        {"negative", "positive"},
        {"censored", "event"},
        {"alive", "dead"},
        {"living", "deceased"},
        {"0:living", "1:deceased"},
        {"no cancer", "cancer"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        for (*outcome = 0; *outcome < 2; ++*outcome)
            if (same_value(text, pairs[i][*outcome]))
                return true;
    return false;
}

bool labels_index(struct labels *labels, const char *text, size_t most, uint8_t *index,
                  struct arena *arena, struct error *err)
{
    for (*index = 0; *index < labels->count; ++*index)
        if (strcasecmp(text, labels->names[*index]) == 0)
            return true;
    if (labels->count == most)
        return fail(err, ERR_TOO_LARGE, "", "has more than %zu different values", most);
    labels->names[labels->count++] = arena_copy(arena, text, strlen(text), err);
    return labels->names[*index];
}

static bool interpret(struct outcome_coder *coder, const char *text, uint64_t line, uint8_t *code,
                      struct error *err)
{
    const struct study *study = coder->study;
    const struct cell cell = {text, strlen(text)};
    char plain[NUMBER_TEXT_BYTES];
    double number;
    *code = CODE_MISSING;
    if (table_is_missing(coder->table, cell) || strcasecmp(text, "unknown") == 0)
        return true;
    if (table_parse_number(coder->table, cell, &number) == CELL_NUMBER) {
        number_format(number, plain);
        text = plain;
    }
    if (!study->case_value)
        return outcome_from_text(text, code) ||
               table_fail(coder->table, line, coder->column, err,
                          "an outcome must be 0 or 1, or a word such as yes or no. If it is coded "
                          "otherwise, as 1 and 2 are, say which value is a case with %scase",
                          study->option_mark);
    *code = same_value(text, study->case_value);
    if (!*code && !coder->control)
        return (coder->control = arena_copy(coder->arena, text, strlen(text), err));
    return *code || same_value(text, coder->control) ||
           table_fail(coder->table, line, coder->column, err,
                      "the outcome has more than one value besides that of %scase",
                      study->option_mark);
}

bool outcome_code(struct outcome_coder *coder, const struct row *row, uint8_t *code,
                  struct error *err)
{
    const char *text = row->cells[coder->column].text;
    const size_t known = coder->seen.count;
    uint8_t index;
    if (!coder->study->case_value && (text[0] | 1) == '1' && !text[1]) {
        *code = text[0] == '1';
        return true;
    }
    if (!labels_index(&coder->seen, text, LABELS_MAX, &index, coder->arena, err) ||
        (index == known && !interpret(coder, text, row->line, &coder->codes[index], err)))
        return false;
    *code = coder->codes[index];
    return true;
}
