#include "core/train/dataset.h"

#include "core/model/lexer.h"
#include "core/table/outcome.h"

#include <math.h>

bool dataset_read_outcome(struct dataset *data, const struct frame *frame,
                          const struct outcome_columns *columns, struct arena *arena,
                          struct error *err)
{
    *data =
        (struct dataset){frame->row_count, .lines = frame->lines, .outcome_name = columns->outcome,
                         .response.family = columns->time ? FIT_COX : FIT_LOGISTIC};
    size_t column;
    if (!frame_find(frame, columns->outcome, &column, err))
        return false;
    data->response.values = outcome_read(frame, column, columns->case_value, arena, err);
    if (!data->response.values || !columns->time)
        return data->response.values;
    if (frame_find(frame, columns->time, &column, err))
        data->response.times = outcome_read_years(frame, column, columns->time_unit, arena, err);
    return data->response.times;
}

/* The rows to leave out, and the column that costs the most. */
struct gaps {
    bool *incomplete;
    size_t rows, most;
    const char *worst;
};

static void find_gaps(struct gaps *gaps, const double *values, size_t rows, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; values && i < rows; i++) {
        if (isnan(values[i])) {
            count++;
            gaps->rows += !gaps->incomplete[i];
            gaps->incomplete[i] = true;
        }
    }
    if (count > gaps->most) {
        gaps->most = count;
        gaps->worst = name;
    }
}

static void *without(const bool *dropped, const void *items, size_t size, size_t rows,
                     struct arena *arena, struct error *err)
{
    char *kept = arena_alloc(arena, rows, size, err);
    for (size_t i = 0, count = 0; kept && i < rows; i++)
        if (!dropped[i])
            memcpy(kept + size * count++, (const char *)items + size * i, size);
    return kept;
}

#define CLOSE_UP(array)                                                                            \
    (!(array) || ((array) = without(dropped, (array), sizeof *(array), data->rows, arena, err)))

bool dataset_drop(struct dataset *data, const bool *dropped, struct arena *arena, struct error *err)
{
    size_t count = 0;
    for (size_t i = 0; i < data->rows; i++)
        count += dropped[i];
    data->rows_read = data->rows_read ? data->rows_read : data->rows;
    if (count == 0)
        return true;
    for (size_t i = 0; i < data->predictor_count; i++)
        if (!CLOSE_UP(data->predictors[i].values))
            return false;
    const bool closed = CLOSE_UP(data->response.values) && CLOSE_UP(data->response.times) &&
                        CLOSE_UP(data->lines) && CLOSE_UP(data->samples);
    data->rows -= count;
    return closed;
}

static bool drop_incomplete(struct training *training, struct dataset *data, struct arena *arena,
                            struct error *err)
{
    struct gaps gaps = {0};
    if (!ARENA_NEW(arena, gaps.incomplete, data->rows, err))
        return false;
    find_gaps(&gaps, data->response.values, data->rows, data->outcome_name);
    find_gaps(&gaps, data->response.times, data->rows, "the time");
    for (size_t i = 0; i < data->predictor_count; i++)
        find_gaps(&gaps, data->predictors[i].values, data->rows, data->predictors[i].name);
    if (gaps.rows && gaps.rows == data->rows)
        return fail(err, ERR_INVALID, "", "no row is complete: %zu of the %zu lack %s", gaps.most,
                    data->rows, gaps.worst);
    if (gaps.rows)
        training_note(training, "%zu of %zu rows were left out for a missing value; %zu lack %s.",
                      gaps.rows, data->rows, gaps.most, gaps.worst);
    return dataset_drop(data, gaps.incomplete, arena, err);
}

size_t dataset_information(const struct dataset *data)
{
    const size_t others = data->rows - data->event_count;
    return data->response.times || data->event_count < others ? data->event_count : others;
}

static bool count_events(struct dataset *data, struct arena *arena, struct error *err)
{
    uint8_t *events;
    if (!ARENA_NEW(arena, events, data->rows, err))
        return false;
    data->events = events;
    data->event_count = 0;
    for (size_t i = 0; i < data->rows; i++)
        data->event_count += events[i] = data->response.values[i] != 0;
    if (dataset_information(data) >= DATASET_MIN_EVENTS)
        return true;
    return fail(
        err, ERR_INVALID, "",
        "too few events: '%s' has %zu among %zu complete rows, and a model needs at least %d%s",
        data->outcome_name, data->event_count, data->rows, DATASET_MIN_EVENTS,
        data->response.times ? "" : " people with the outcome and as many without");
}

/* The design under construction. */
struct terms {
    struct arena *arena;
    struct error *err;
    const struct dataset *data;
    size_t predictor; /* the one being added */
    struct buffer spelling;
    size_t count;
    struct dataset_term *items;
    const double **values;
    const char **names;
    size_t *predictor_of;
};

/* NULL texts are failures of the arena. */
static bool add_term(struct terms *terms, const char *name, struct dataset_term term)
{
    if (terms->count == DATASET_MAX_TERMS)
        return fail(terms->err, ERR_TOO_LARGE, "", "a model may have at most %d terms",
                    DATASET_MAX_TERMS);
    const double *source = terms->data->predictors[terms->predictor].values;
    double *values = NULL;
    if (!name || !term.expression ||
        (term.indicator && !ARENA_NEW(terms->arena, values, terms->data->rows, terms->err)))
        return false;
    for (size_t i = 0; values && i < terms->data->rows; i++)
        values[i] = dataset_term_value(&term, source[i]);
    terms->items[terms->count] = term;
    terms->values[terms->count] = values ? values : source;
    terms->names[terms->count] = name;
    terms->predictor_of[terms->count++] = terms->predictor;
    return true;
}

#define PRINT(...) arena_print(terms->arena, terms->err, __VA_ARGS__)

/* A value that one person has is most often a slip of the pen, and its weight would be that
 * person's outcome. */
static bool check_levels(const struct terms *terms, const struct predictor *predictor)
{
    size_t people[PREDICTOR_MAX_LEVELS] = {0};
    for (size_t i = 0; i < terms->data->rows; i++)
        people[(size_t)predictor->values[i]]++;
    for (size_t level = 0; predictor->levels[level]; level++)
        if (people[level] == 1)
            return fail(terms->err, ERR_INVALID, "",
                        "only one complete row has %s=%s: correct it, merge it with another "
                        "value, or name it with --missing",
                        predictor->name, predictor->levels[level]);
    return true;
}

static bool add_levels(struct terms *terms, const struct predictor *predictor, uint64_t levels)
{
    while (levels &= levels - 1) {
        const int level = __builtin_ctzll(levels);
        const char *label = predictor->levels[level];
        terms->spelling.size = 0;
        spell_comparison(&terms->spelling, predictor->name, "==", label);
        const struct dataset_term term = {PRINT("%s", buffer_string(&terms->spelling)), true, level,
                                          level + 1};
        if (!buffer_check(&terms->spelling, terms->err) ||
            !add_term(terms, PRINT("%s=%s", predictor->name, label), term))
            return false;
    }
    return true;
}

static bool add_bins(struct terms *terms, const struct predictor *predictor,
                     const struct spread *spread)
{
    const char *spelled = buffer_string(&terms->spelling), *name = predictor->name;
    if (spread->min >= predictor->bins[0] ||
        spread->max < predictor->bins[predictor->bin_count - 1])
        return fail(terms->err, ERR_INVALID, "", "nobody is in the first or the last bin of '%s'",
                    name);
    for (size_t i = 0; i < predictor->bin_count; i++) {
        const bool last = i + 1 == predictor->bin_count;
        const double low = predictor->bins[i], high = last ? INFINITY : predictor->bins[i + 1];
        const char *expression =
            last ? PRINT("%s >= %.15g", spelled, low)
                 : PRINT("%s >= %.15g and %s < %.15g", spelled, low, spelled, high);
        if (!add_term(terms,
                      last ? PRINT("%s>=%.15g", name, low)
                           : PRINT("%.15g<=%s<%.15g", low, name, high),
                      (struct dataset_term){expression, true, low, high}))
            return false;
    }
    return true;
}

static bool add_predictor(struct terms *terms)
{
    const struct predictor *predictor = &terms->data->predictors[terms->predictor];
    const struct spread spread = predictor_spread(predictor, terms->data->rows);
    if (spread.min == spread.max)
        return fail(terms->err, ERR_INVALID, "",
                    "'%s' has the same value in every complete row: leave it out", predictor->name);
    for (const struct predictor *other = terms->data->predictors; other < predictor; other++)
        if (strcmp(other->name, predictor->name) == 0)
            return fail(terms->err, ERR_INVALID, "", "'%s' is listed twice", predictor->name);
    terms->spelling.size = 0;
    spell_name(&terms->spelling, predictor->name);
    if (!buffer_check(&terms->spelling, terms->err))
        return false;
    if (predictor->type == INPUT_CATEGORY)
        return check_levels(terms, predictor) && add_levels(terms, predictor, spread.levels);
    if (predictor->bin_count)
        return add_bins(terms, predictor, &spread);
    return add_term(terms, predictor->name,
                    (struct dataset_term){PRINT("%s", buffer_string(&terms->spelling))});
}

static bool make_design(struct dataset *data, struct arena *arena, struct error *err)
{
    struct terms terms = {arena, err, data};
    bool ok = ARENA_NEW(arena, terms.items, DATASET_MAX_TERMS, err) &&
              ARENA_NEW(arena, terms.values, DATASET_MAX_TERMS, err) &&
              ARENA_NEW(arena, terms.names, DATASET_MAX_TERMS, err) &&
              ARENA_NEW(arena, terms.predictor_of, DATASET_MAX_TERMS, err);
    for (; ok && terms.predictor < data->predictor_count; terms.predictor++)
        ok = add_predictor(&terms);
    buffer_close(&terms.spelling);
    data->design = (struct design){data->rows, terms.count, terms.values, terms.names};
    data->terms = terms.items;
    data->predictor_of = terms.predictor_of;
    return ok;
}

bool dataset_complete(struct training *training, struct dataset *data, struct arena *arena,
                      struct error *err)
{
    return drop_incomplete(training, data, arena, err) && count_events(data, arena, err) &&
           make_design(data, arena, err);
}

bool dataset_keep(const struct dataset *data, const bool *kept, struct arena *arena,
                  struct dataset *subset, struct error *err)
{
    *subset = *data;
    subset->predictor_count = 0;
    if (!ARENA_NEW(arena, subset->predictors, data->predictor_count, err))
        return false;
    for (size_t i = 0; i < data->predictor_count; i++)
        if (kept[i])
            subset->predictors[subset->predictor_count++] = data->predictors[i];
    return make_design(subset, arena, err);
}
