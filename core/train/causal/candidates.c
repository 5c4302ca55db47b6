#include "core/train/causal/candidates.h"

#include "core/train/causal/screening.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FEATURES = 1500, MAX_CELLS = 50000000 };
enum listing { LISTED_ONLY = 1, LISTED_IGNORED = 2, LISTED_CATEGORICAL = 4 };

struct heading {
    const char *name;
    size_t column;
    unsigned listings;
};

struct reader {
    struct training *training;
    const struct frame *frame;
    const double *outcomes; /* of every row of the file */
    struct candidates *columns;
    struct arena *arena;
    struct error *err;
};

static bool is_categorical(const struct predictor *predictor)
{
    return predictor->type == INPUT_BOOLEAN || predictor->type == INPUT_CATEGORY;
}

static void omit(const struct reader *reader, const char *column, const char *reason)
{
    struct candidates *columns = reader->columns;
    columns->omissions[columns->omission_count++] = (struct omission){column, reason};
    training_note(reader->training, "'%s' was left out: %s.", column, reason);
}

static bool mark(const struct reader *reader, struct heading *headings, const char *const *names,
                 enum listing listing)
{
    for (size_t column; *names; names++) {
        if (!frame_find(reader->frame, *names, &column, reader->err))
            return false;
        headings[column].listings |= listing;
    }
    return true;
}

static void note_rare(const struct reader *reader, const struct predictor *predictor, uint64_t rare)
{
    struct buffer names = {0};
    for (; rare; rare &= rare - 1)
        buffer_print(&names, "%s%s", names.size ? ", " : "",
                     predictor->levels[__builtin_ctzll(rare)]);
    if (names.size)
        training_note(reader->training,
                      "In '%s', values with under %d rows were treated as missing: %s.",
                      predictor->name, SCREENING_LEAST_IN_CLASS, buffer_string(&names));
    buffer_close(&names);
}

static bool read_column(const struct reader *reader, const struct heading *heading)
{
    struct candidates *columns = reader->columns;
    const bool asked_for = heading->listings & LISTED_ONLY;
    const char *reason = screening_is_free_text(reader->frame, heading->column)
                             ? "it is text with too many values for a category"
                             : NULL;
    if (!asked_for && screening_names_identifier(heading->name))
        reason = "its heading is that of an identifier";
    struct predictor predictor;
    if (!reason && !predictor_read(reader->training, reader->frame, heading->name,
                                   heading->listings & LISTED_CATEGORICAL, reader->arena,
                                   &predictor, reader->err))
        return false;
    if (!reason && !asked_for)
        reason = why_serial_number(&predictor, reader->frame->row_count);
    for (size_t i = 0, kept = 0; !reason && i < reader->frame->row_count; i++)
        if (!isnan(reader->outcomes[i]))
            predictor.values[kept++] = predictor.values[i];
    const size_t rows = columns->people.rows;
    const uint64_t rare =
        !reason && is_categorical(&predictor) ? screening_blank_rare(&predictor, rows) : 0;
    reason = reason ? reason : why_uninformative(&predictor, rows);
    if (reason) {
        omit(reader, heading->name, reason);
        return true;
    }
    note_rare(reader, &predictor, predictor.levels ? rare : 0);
    columns->variables[columns->measures.count++] = predictor;
    return columns->measures.count <= SAMPLE_MAX_VARIABLES ||
           fail(reader->err, ERR_TOO_LARGE, "",
                "a graph may have %d variables: choose some with --predictors or --ignore",
                SAMPLE_MAX_VARIABLES);
}

static int compare_headings(const void *left, const void *right)
{
    return strcmp(((const struct heading *)left)->name, ((const struct heading *)right)->name);
}

static bool read_columns(const struct reader *reader, const char *outcome,
                         const struct column_choice *choice)
{
    const size_t count = reader->frame->column_count;
    struct heading *headings;
    if (!table_check_names(reader->frame->table, reader->err) ||
        !ARENA_NEW(reader->arena, headings, count, reader->err))
        return false;
    for (size_t i = 0; i < count; i++)
        headings[i] = (struct heading){table_name(reader->frame->table, i), i};
    if (!mark(reader, headings, choice->only, LISTED_ONLY) ||
        !mark(reader, headings, choice->ignored, LISTED_IGNORED) ||
        !mark(reader, headings, (const char *[]){outcome, NULL}, LISTED_IGNORED) ||
        !mark(reader, headings, choice->categorical, LISTED_CATEGORICAL))
        return false;
    qsort(headings, count, sizeof *headings, compare_headings);
    for (const struct heading *heading = headings; heading < headings + count; heading++)
        if (!(heading->listings & LISTED_IGNORED) &&
            (!choice->only[0] || heading->listings & LISTED_ONLY) && !read_column(reader, heading))
            return false;
    return true;
}

static bool list_measures(const struct reader *reader)
{
    struct candidates *columns = reader->columns;
    struct measure *measures;
    size_t features = 0;
    if (!ARENA_NEW(reader->arena, measures, columns->measures.count, reader->err))
        return false;
    for (size_t v = 0; v < columns->measures.count; v++) {
        const struct predictor *variable = &columns->variables[v];
        const uint64_t levels = predictor_spread(variable, columns->people.rows).levels;
        measures[v] = (struct measure){variable->values, is_categorical(variable)};
        features += levels ? (size_t)__builtin_popcountll(levels) - 1 : 1;
        for (size_t other = 0; other < v; other++)
            if (strcmp(columns->variables[other].name, variable->name) == 0)
                return fail(reader->err, ERR_INVALID, "",
                            "two columns both mean %s: name one in --ignore", variable->name);
    }
    columns->measures.items = measures;
    if (features > MAX_FEATURES || features * columns->people.rows > MAX_CELLS)
        return fail(reader->err, ERR_TOO_LARGE, "",
                    "%zu rows of %zu terms are too many: a graph may have %d terms, and %d rows "
                    "times terms",
                    columns->people.rows, features, MAX_FEATURES, MAX_CELLS);
    return columns->measures.count > 1 ||
           fail(reader->err, ERR_INVALID, "", "no column but the outcome can be used%s%s%s%s",
                columns->omission_count ? "; the first is '" : "",
                columns->omission_count ? columns->omissions[0].column : "",
                columns->omission_count ? "': " : "",
                columns->omission_count ? columns->omissions[0].reason : "");
}

/* Sets source[v] for each variable that another, which stays, repeats; and otherwise leaves it 0.
 */
static bool find_repeats(const struct reader *reader, size_t *source, struct arena *scratch)
{
    const struct candidates *columns = reader->columns;
    struct sample sample;
    bool fixed[SAMPLE_MAX_VARIABLES];
    if (!sample_make(columns->measures, NULL, columns->people.rows, scratch, &sample, reader->err))
        return false;
    for (size_t v = OUTCOME_VARIABLE + 1; v < sample.count; v++) {
        if (!screening_find_fixed(&sample, v, fixed, scratch, reader->err))
            return false;
        if (fixed[OUTCOME_VARIABLE])
            return fail(reader->err, ERR_INVALID, "",
                        "'%s' gives the outcome away: name it in --ignore",
                        columns->variables[v].name);
        for (size_t other = 0; !source[v] && other < sample.count; other++)
            source[other] = fixed[other] && !source[other] ? v : source[other];
    }
    return true;
}

/* Tests given a copy of a variable would cut all of that variable's edges. */
static bool drop_repeats(const struct reader *reader)
{
    struct candidates *columns = reader->columns;
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    size_t source[SAMPLE_MAX_VARIABLES] = {0}, kept = 0;
    const bool found = find_repeats(reader, source, &scratch);
    arena_close(&scratch);
    for (size_t v = 0; found && v < columns->measures.count; v++) {
        if (!source[v])
            continue;
        const char *reason = arena_print(reader->arena, reader->err, "it repeats '%s'",
                                         columns->variables[source[v]].name);
        if (!reason)
            return false;
        omit(reader, columns->variables[v].name, reason);
    }
    for (size_t v = 0; v < columns->measures.count; v++)
        if (!source[v])
            columns->variables[kept++] = columns->variables[v];
    columns->measures.count = kept;
    return found;
}

static void note_gaps(const struct reader *reader)
{
    const struct candidates *columns = reader->columns;
    size_t cells = 0, gappy = 0;
    for (size_t v = 0; v < columns->measures.count; v++) {
        const size_t before = cells;
        for (size_t i = 0; i < columns->people.rows; i++)
            cells += isnan(columns->variables[v].values[i]) != 0;
        gappy += cells > before;
    }
    if (cells)
        training_note(reader->training,
                      "Missing cells: %zu, in %zu of the columns. Each test of the graph used the "
                      "rows that had its variables.",
                      cells, gappy);
}

bool candidates_read(struct training *training, const struct frame *frame,
                     const struct outcome_columns *outcome, const struct column_choice *choice,
                     struct arena *arena, struct candidates *columns, struct error *err)
{
    *columns = (struct candidates){.measures.count = 1};
    struct dataset *people = &columns->people;
    if (!dataset_read_outcome(people, frame, outcome, arena, err))
        return false;
    const struct reader reader = {training, frame, people->response.values, columns, arena, err};
    if (!dataset_complete(training, people, arena, err) ||
        !ARENA_NEW(arena, columns->variables, frame->column_count, err) ||
        !ARENA_NEW(arena, columns->omissions, frame->column_count, err))
        return false;
    columns->variables[OUTCOME_VARIABLE] =
        (struct predictor){people->outcome_name, INPUT_BOOLEAN, (double *)people->response.values};
    if (!read_columns(&reader, outcome->outcome, choice) || !list_measures(&reader) ||
        !drop_repeats(&reader) || !list_measures(&reader))
        return false;
    note_gaps(&reader);
    return true;
}

bool candidates_dataset(struct training *training, const struct candidates *columns,
                        const size_t *chosen, size_t count, struct arena *arena,
                        struct dataset *data, struct error *err)
{
    *data = columns->people;
    data->predictor_count = count;
    if (!ARENA_NEW(arena, data->predictors, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        data->predictors[i] = columns->variables[chosen[i]];
    if (!dataset_complete(training, data, arena, err))
        return false;
    data->rows_read = columns->people.rows_read;
    return true;
}
