#include "core/evaluation/reading.h"

#include "core/model/explain.h"
#include "core/stats/kappa.h"
#include "core/table/outcome.h"

#include <math.h>
#include <strings.h>

enum { OUTCOMES, TIMES, SUBGROUPS, VALUES, BANDS = VALUES + 2 };
enum { NO_OUTCOME, NO_TIME, NO_SCORE, REASONS_A_SCORE = 3 };
enum { CODE_MISSING = UINT8_MAX };

struct reader {
    struct reading *reading;
    const struct study *study;
    const struct cohort_file *file;
    struct table *table;
    struct outcome_coder outcome;
    size_t time_column, by_column, score_columns[2];
    struct mapping *mappings[2];
    struct arena row_arena;
};

/* One row's values. A score is NaN if the row has been left out. */
struct observation {
    uint8_t outcome, subgroup;
    double time, values[2], bands[2];
    const struct result *results[2]; /* of models */
};

static bool leave_out(struct reader *reader, size_t reason, const char *predicate, const char *name,
                      uint64_t line, struct error *err)
{
    struct left_out *left_out = &reader->reading->left_out[reason];
    if (left_out->count++)
        return true;
    left_out->first_line = line;
    left_out->reason = arena_print(&reader->reading->arena, err, "%s %s", name, predicate);
    return left_out->reason;
}

static bool leave_out_unscored(struct reader *reader, size_t score, const struct row *row,
                               struct patient *patient, const struct result *result,
                               struct error *err)
{
    static const char *const reasons[REASONS_A_SCORE] = {"has only bounds, as an input is unknown",
                                                         "does not apply", "refuses an input"};
    const size_t kind = result->status - STATUS_BOUNDED;
    const size_t reason = NO_SCORE + score * REASONS_A_SCORE + kind;
    struct left_out *left_out = &reader->reading->left_out[reason];
    if (!left_out->count && result->status != STATUS_BOUNDED) {
        struct error why;
        mapping_locate(reader->mappings[score], row, patient);
        result_error(patient, result, &why);
        left_out->example =
            arena_copy(&reader->reading->arena, why.detail, strlen(why.detail), err);
        if (!left_out->example)
            return false;
    }
    return leave_out(reader, reason, reasons[kind],
                     reader->reading->observations.scores[score].label, row->line, err);
}

static bool count_warning(struct reading *reading, size_t score, const struct rule *rule,
                          struct error *err)
{
    for (struct warned *warned = reading->warned; warned < reading->warned + READING_MAX_WARNINGS;
         warned++) {
        if (!warned->count) {
            *warned = (struct warned){arena_print(&reading->arena, err, "%s", rule->code), NULL,
                                      score, 1};
            return warned->code &&
                   (warned->detail = arena_print(&reading->arena, err, "%s", rule->detail));
        }
        if (warned->score == score && strcmp(warned->detail, rule->detail) == 0) {
            warned->count++;
            break;
        }
    }
    return true;
}

static bool score_row(struct reader *reader, size_t score, const struct row *row,
                      struct observation *observation, struct error *err)
{
    const struct model *model = reader->reading->observations.scores[score].source.model;
    const struct mapping *mapping = reader->mappings[score];
    struct patient patient;
    struct result *result;
    const struct row *taken = mapping_take(mapping, row, &reader->row_arena, err);
    if (!taken || !ARENA_NEW(&reader->row_arena, result, 1, err) ||
        !patient_open(&patient, model, &reader->row_arena, err) ||
        !mapping_read(mapping, taken, &patient, err) ||
        (mapping_has_gaps(mapping) && !mapping_check(mapping, taken, &patient, err)) ||
        !score_patient(&patient, result, err))
        return false;
    if (!result->outputs) {
        observation->values[score] = NAN;
        return leave_out_unscored(reader, score, taken, &patient, result, err);
    }
    observation->values[score] = result_risk(model, result);
    observation->bands[score] = (double)result_band(model, result);
    observation->results[score] = result;
    return true;
}

/* `if_missing` is the label of a blank cell, or NULL for CODE_MISSING. */
static bool read_label(struct reader *reader, const struct row *row, size_t column,
                       struct labels *labels, size_t most, const char *if_missing, uint8_t *index,
                       struct error *err)
{
    const struct cell cell = row->cells[column];
    const char *text = table_is_missing(reader->table, cell) ? if_missing : cell.text;
    *index = CODE_MISSING;
    if (!text)
        return true;
    for (*index = 0; *index < labels->count; ++*index)
        if (strcasecmp(text, labels->names[*index]) == 0)
            return true;
    if (labels->count == most)
        return table_fail(reader->table, row->line, column, err,
                          "has more than %zu different values", most);
    return (labels->names[labels->count++] =
                arena_copy(&reader->reading->arena, text, strlen(text), err));
}

static bool read_class(struct reader *reader, const struct row *row, size_t column, uint8_t *index,
                       struct error *err)
{
    return read_label(reader, row, column, &reader->reading->observations.classes,
                      KAPPA_MAX_CLASSES, NULL, index, err);
}

static bool read_outcome(struct reader *reader, const struct row *row, uint8_t *outcome,
                         struct error *err)
{
    const size_t column = reader->outcome.column;
    double code;
    if (reader->study->predicted)
        return read_class(reader, row, column, outcome, err);
    if (!outcome_code(&reader->outcome, row->cells[column], row->line, &code, err))
        return false;
    *outcome = isnan(code) ? CODE_MISSING : code == 1;
    return true;
}

static bool read_score(struct reader *reader, size_t score, const struct row *row,
                       struct observation *observation, struct error *err)
{
    if (reader->mappings[score])
        return score_row(reader, score, row, observation, err);
    const size_t column = reader->score_columns[score];
    double *value = &observation->values[score];
    uint8_t index;
    if (reader->study->predicted) {
        if (!read_class(reader, row, column, &index, err))
            return false;
        *value = index == CODE_MISSING ? NAN : (double)index;
    } else if (!table_number(reader->table, row->cells[column], row->line, column, value, err)) {
        return false;
    }
    if (reader->study->declared_probability && (*value < 0 || *value > 1))
        return table_fail(reader->table, row->line, column, err,
                          "a probability must be from 0 to 1");
    return !isnan(*value) || leave_out(reader, NO_SCORE + score * REASONS_A_SCORE, "is missing",
                                       table_name(reader->table, column), row->line, err);
}

static bool read_time(const struct reader *reader, const struct row *row, double *time,
                      struct error *err)
{
    const size_t column = reader->time_column;
    return table_number(reader->table, row->cells[column], row->line, column, time, err) &&
           (!(*time < 0) ||
            table_fail(reader->table, row->line, column, err, "a time cannot be negative"));
}

static bool count_doubts(struct reading *reading, const struct observation *observation,
                         struct error *err)
{
    bool estimated = false;
    for (size_t score = 0; score < COUNT_OF(observation->results); score++) {
        const struct result *result = observation->results[score];
        estimated |= result && result->status == STATUS_ESTIMATED;
        for (size_t i = 0; result && i < result->warning_count; i++)
            if (!count_warning(reading, score, result->warnings[i], err))
                return false;
    }
    reading->rows_estimated += estimated;
    return true;
}

static void keep(struct reader *reader, const struct observation *observation)
{
    struct observations *observations = &reader->reading->observations;
    struct buffer *columns = reader->reading->columns;
    observations->rows++;
    buffer_byte(&columns[OUTCOMES], observation->outcome);
    if (reader->study->time)
        buffer_append(&columns[TIMES], &observation->time, sizeof(double));
    if (reader->study->by)
        buffer_byte(&columns[SUBGROUPS], observation->subgroup);
    for (size_t i = 0; i < observations->score_count; i++) {
        buffer_append(&columns[VALUES + i], &observation->values[i], sizeof(double));
        if (observations->scores[i].band_count)
            buffer_append(&columns[BANDS + i], &observation->bands[i], sizeof(double));
    }
}

static bool read_row(struct reader *reader, const struct row *row, struct error *err)
{
    const struct study *study = reader->study;
    struct observations *observations = &reader->reading->observations;
    struct observation observation = {0};
    if (reader->row_arena.blocks)
        arena_reset(&reader->row_arena);
    if (++reader->reading->rows_read > study->max_rows)
        return fail(err, ERR_TOO_LARGE, "", "the cohort has more than %zu rows", study->max_rows);
    if (!read_outcome(reader, row, &observation.outcome, err) ||
        (study->time && !read_time(reader, row, &observation.time, err)))
        return false;
    if (observation.outcome == CODE_MISSING)
        return leave_out(reader, NO_OUTCOME, "is missing", study->outcome, row->line, err);
    if (isnan(observation.time))
        return leave_out(reader, NO_TIME, "is missing", study->time, row->line, err);
    for (size_t i = 0; i < observations->score_count; i++) {
        if (!read_score(reader, i, row, &observation, err))
            return false;
        if (isnan(observation.values[i]))
            return true;
    }
    if (study->by && !read_label(reader, row, reader->by_column, &observations->subgroups,
                                 LABELS_MAX, "(missing)", &observation.subgroup, err))
        return false;
    keep(reader, &observation);
    return count_doubts(reader->reading, &observation, err);
}

static bool open_mapping(struct reader *reader, size_t score, const struct model *model,
                         struct error *err)
{
    reader->mappings[score] = mapping_open(model, &reader->file->mapping, reader->file->vocabulary,
                                           &reader->reading->arena, err);
    return reader->mappings[score];
}

static bool open_table(struct reader *reader, struct error *err)
{
    const struct study *study = reader->study;
    const struct mapping_options *given = &reader->file->mapping;
    const char **expected, **missing;
    if (!ARENA_NEW(&reader->reading->arena, expected, 4, err) ||
        !ARENA_NEW(&reader->reading->arena, missing, given->missing.count + 1, err))
        return false;
    struct table_options options = {.expected = expected, .missing = missing};
    expected[0] = study->outcome;
    expected[1] = study->predicted ? study->predicted : study->score.column;
    expected[2] = study->time;
    for (size_t i = 0; i < given->missing.count; i++)
        missing[i] = given->missing.items[i];
    options.format = reader->file->format;
    options.max_bytes = reader->file->max_bytes;
    return mapping_decimal(given->decimal, &options.decimal, err) &&
           (reader->table = table_open(reader->file->source, &options, err));
}

static bool resolve_against(struct reader *reader, struct score_source *against, struct error *err)
{
    size_t column;
    if (against->model || !against->column)
        return true;
    const char *name = against->column;
    if (!table_find_optional(reader->table, name, &column, err))
        return false;
    if (column != TABLE_NO_COLUMN ||
        reader->file->find_model(reader->file->context, name, against, err))
        return true;
    const struct error why = *err;
    return fail(err, why.code == ERR_NOT_FOUND ? ERR_INVALID : why.code, "",
                "the file has no column '%.60s', and as a model: %.250s", name, why.detail);
}

static bool check_distinct(const struct reader *reader, struct error *err)
{
    const struct observations *observations = &reader->reading->observations;
    const size_t outcome = reader->outcome.column;
    const char *role = reader->study->time && reader->time_column == outcome ? "time" : NULL;
    for (size_t i = 0; i < observations->score_count; i++)
        if (!reader->mappings[i] && reader->score_columns[i] == outcome)
            role = "prediction";
    return !role ||
           fail(err, ERR_INVALID, "", "column %s is the outcome, so it cannot also be the %s",
                table_name(reader->table, outcome), role);
}

static bool bind_columns(struct reader *reader, struct error *err)
{
    const struct study *study = reader->study;
    struct observations *observations = &reader->reading->observations;
    struct table *table = reader->table;
    struct score_source sources[2] = {study->score, study->against};
    if (study->predicted)
        sources[0].column = study->predicted;
    reader->outcome = (struct outcome_coder){table, 0, study->case_value,
                                             study->option_mark[0] ? "--case" : "the option case",
                                             &reader->reading->arena};
    if (!table_find(table, study->outcome, &reader->outcome.column, err) ||
        (study->time && !table_find(table, study->time, &reader->time_column, err)) ||
        (study->by && !table_find(table, study->by, &reader->by_column, err)) ||
        !resolve_against(reader, &sources[1], err))
        return false;
    for (size_t i = 0; i < 2 && (sources[i].model || sources[i].column); i++) {
        if (!observations_add_scores(observations, sources[i], &reader->reading->arena, err))
            return false;
        if (sources[i].model
                ? !open_mapping(reader, i, sources[i].model, err) ||
                      !mapping_bind(reader->mappings[i], table, err)
                : !table_find(table, sources[i].column, &reader->score_columns[i], err))
            return false;
    }
    return true;
}

static bool finish(struct reading *reading, const struct study *study, struct error *err)
{
    struct observations *observations = &reading->observations;
    const struct buffer *columns = reading->columns;
    for (size_t i = 0; i < READING_COLUMNS; i++)
        if (!buffer_check(&columns[i], err))
            return false;
    observations->outcome = (void *)columns[OUTCOMES].data;
    observations->time = (void *)columns[TIMES].data;
    observations->subgroup = (void *)columns[SUBGROUPS].data;
    for (size_t i = 0; i < observations->score_count; i++) {
        struct scores *scores = &observations->scores[i];
        scores->values = (void *)columns[VALUES + i].data;
        scores->bands = (void *)columns[BANDS + i].data;
    }
    return observations_complete(observations, study, &reading->arena, err);
}

bool reading_run(struct reading *reading, const struct study *study, const struct cohort_file *file,
                 struct error *err)
{
    reading->arena.budget = study->memory_bytes;
    struct reader reader = {reading, study, file, .row_arena.budget = study->memory_bytes};
    struct row row;
    bool ok =
        open_table(&reader, err) && bind_columns(&reader, err) && check_distinct(&reader, err);
    while (ok && (ok = table_next(reader.table, &row, err)) && row.cells)
        ok = study_continues(study, err) && read_row(&reader, &row, err);
    table_close(reader.table);
    arena_close(&reader.row_arena);
    return ok && finish(reading, study, err);
}

void reading_close(struct reading *reading)
{
    for (size_t i = 0; i < READING_COLUMNS; i++)
        buffer_close(&reading->columns[i]);
    arena_close(&reading->arena);
}
