/* Scores each row with the source, and keeps what a refit needs of it. */
#include "core/lists/samples.h"
#include "core/model/genotypes.h"
#include "core/train/refit/refit.h"

#include <math.h>

struct reading {
    struct refit *refit;
    const struct mapping *mapping;
    const struct frame *frame;
    const struct list_source *samples; /* or NULL */
    struct dataset all;                /* the outcome of every row */
    double **terms, *outcomes, *times;
    uint64_t *lines;
    size_t kept, without_outcome, without_genotypes, poorly_called, unknown, not_applicable;
    const char *lacking; /* one input that someone lacks, or NULL */
    struct arena scratch;
};

static void add_to_spreads(struct refit *refit, const double *values)
{
    const struct model *source = refit->plan.source;
    for (size_t i = 0; i < source->input_count; i++) {
        struct spread *spread = &refit->spreads[i];
        const double value = values[source->inputs[i].node];
        spread->min = fmin(spread->min, value);
        spread->max = fmax(spread->max, value);
        if (source->inputs[i].values && value < 64)
            spread->levels |= (uint64_t)1 << (int)value;
    }
    for (size_t i = 0; i < source->warnings.count; i++)
        refit->warned[i] += values[source->warnings.items[i].when] == 1;
}

static uint32_t score_node(const struct refit_plan *plan)
{
    const struct model *source = plan->source;
    if (plan->part != REFIT_CUTS)
        return source->equation.linear[0];
    return source->bands.count ? source->bands.of : source->outputs[source->primary].node;
}

static void keep_row(struct reading *reading, size_t row, const double *values)
{
    struct refit *refit = reading->refit;
    const size_t at = reading->kept;
    double sum = refit->source_scores[at] = refit->plan.as_whole
                                                ? refit_term(&refit->plan, values, 0)
                                                : values[score_node(&refit->plan)];
    for (size_t j = 0; j < refit->terms.columns; j++)
        sum += reading->terms[j][at] = refit_term(&refit->plan, values, j);
    if (!isfinite(sum)) {
        reading->unknown++;
        return;
    }
    reading->outcomes[at] = reading->all.response.values[row];
    if (reading->times)
        reading->times[at] = reading->all.response.times[row];
    reading->lines[reading->kept++] = reading->frame->lines[row];
    add_to_spreads(refit, values);
}

static bool score_cells(struct reading *reading, const struct row *cells, struct patient *patient,
                        struct result *result, struct error *err)
{
    const struct mapping *mapping = reading->mapping;
    const struct row *taken = mapping_take(mapping, cells, &reading->scratch, err);
    if (!taken || !mapping_read(mapping, taken, patient, err) ||
        (mapping_has_gaps(mapping) && !mapping_check(mapping, taken, patient, err)) ||
        !score_patient(patient, result, err))
        return false;
    if (patient->problems)
        mapping_locate(mapping, taken, patient);
    return true;
}

static bool score_sample(const struct list_source *samples, const void *sample,
                         struct patient *patient, struct result *result, struct error *err)
{
    if (!samples->read(samples->context, sample, patient, err) ||
        !score_patient(patient, result, err))
        return false;
    if (patient->problems)
        samples->locate(samples->context, sample, patient);
    return true;
}

/* Calls are imputed as they will be in use, which leaves no bounds. An estimated input does. */
static bool is_exact(const struct result *result)
{
    return result->outputs && !result->bounds;
}

/* `cells` is NULL if there are samples. */
static bool read_row(struct reading *reading, size_t row, const struct row *cells,
                     struct error *err)
{
    const struct response *response = &reading->all.response;
    if (isnan(response->values[row]) || (response->times && isnan(response->times[row]))) {
        reading->without_outcome++;
        return true;
    }
    const struct model *source = reading->refit->plan.source;
    const void *sample = cells ? NULL : samples_of_row(reading->samples, row);
    if (!cells && !sample) {
        reading->without_genotypes++;
        return true;
    }
    struct patient patient;
    struct result result;
    arena_reset(&reading->scratch);
    if (!patient_open(&patient, source, &reading->scratch, err) ||
        !(cells ? score_cells(reading, cells, &patient, &result, err)
                : score_sample(reading->samples, sample, &patient, &result, err)))
        return false;
    if (sample && patient.genotypes &&
        !account_covers(&patient.genotypes->account, source->genetics))
        reading->poorly_called++;
    else if (result.status == STATUS_INVALID)
        return fail(err, ERR_INVALID, "", "%s", patient.problems->error.detail);
    else if (is_exact(&result))
        keep_row(reading, row, result.values);
    else if (result.status == STATUS_NOT_APPLICABLE)
        reading->not_applicable++;
    else
        reading->unknown++;
    if (result.ask_count && !reading->lacking)
        reading->lacking = result.ask[0]->name;
    return true;
}

static bool make_room(struct reading *reading, struct error *err)
{
    struct refit *refit = reading->refit;
    struct arena *arena = refit->arena;
    const struct model *source = refit->plan.source;
    const size_t rows = reading->all.rows;
    const size_t count = refit->plan.part == REFIT_CUTS ? 0
                         : refit->plan.as_whole         ? 1
                                                        : source->equation.term_count;
    const char **names;
    if (!ARENA_NEW(arena, names, count, err) || !ARENA_NEW(arena, reading->terms, count, err) ||
        !ARENA_NEW(arena, reading->outcomes, rows, err) ||
        (reading->all.response.times && !ARENA_NEW(arena, reading->times, rows, err)) ||
        !ARENA_NEW(arena, reading->lines, rows, err) ||
        !ARENA_NEW(arena, refit->source_scores, rows, err) ||
        !ARENA_NEW(arena, refit->spreads, source->input_count, err) ||
        !ARENA_NEW(arena, refit->warned, source->warnings.count, err))
        return false;
    for (size_t j = 0; j < count; j++) {
        names[j] = refit->plan.as_whole ? "log_odds" : source->equation.terms[j].name;
        if (!ARENA_NEW(arena, reading->terms[j], rows, err))
            return false;
    }
    for (size_t i = 0; i < source->input_count; i++)
        refit->spreads[i] = (struct spread){INFINITY, -INFINITY};
    refit->terms = (struct design){rows, count, (const double *const *)reading->terms, names};
    return true;
}

/* Appends as "4 lack the outcome", if there are any. */
static void add_reason(struct buffer *reasons, size_t count, const char *reason)
{
    if (count)
        buffer_print(reasons, "%s%zu %s", reasons->size ? "; " : "", count, reason);
}

static bool report_left_out(const struct reading *reading, struct error *err)
{
    const size_t rows = reading->all.rows;
    struct buffer reasons = {0};
    add_reason(&reasons, reading->without_outcome,
               reading->times ? "lack the outcome or its time" : "lack the outcome");
    add_reason(&reasons, reading->without_genotypes, "are not among the genotypes");
    add_reason(&reasons, reading->poorly_called, "have too few of the model's variants");
    add_reason(&reasons, reading->not_applicable, "are people whom the model is not for");
    add_reason(&reasons, reading->unknown, "lack an input");
    if (reading->unknown && reading->lacking)
        buffer_print(&reasons, " such as %s", reading->lacking);
    const char *text = rows ? buffer_string(&reasons) : "the file has none";
    const bool usable =
        buffer_check(&reasons, err) &&
        (reading->kept || fail(err, ERR_INVALID, "", "no row can be used: %.200s", text));
    if (usable && reading->kept < rows)
        training_note(reading->refit->training, "%zu of %zu rows were left out: %s.",
                      rows - reading->kept, rows, text);
    buffer_close(&reasons);
    return usable;
}

static bool finish(struct reading *reading, struct error *err)
{
    struct refit *refit = reading->refit;
    const size_t rows = reading->all.rows;
    if (!report_left_out(reading, err))
        return false;
    refit->terms.rows = reading->kept;
    refit->data = (struct dataset){
        reading->kept,
        rows,
        reading->lines,
        .outcome_name = reading->all.outcome_name,
        .response = {reading->all.response.family, reading->outcomes, reading->times},
    };
    return true;
}

static bool read_rows(struct reading *reading, struct table *table, struct error *err)
{
    enum { PROGRESS_ROWS = 4096 };
    for (size_t i = 0; i < reading->all.rows; i++) {
        struct row row;
        if (i % PROGRESS_ROWS == 0)
            training_progress(reading->refit->training, "scoring", i, reading->all.rows);
        if ((table && !table_next(table, &row, err)) ||
            !read_row(reading, i, table ? &row : NULL, err))
            return false;
    }
    return true;
}

bool refit_read(struct refit *refit, struct table_source file, const struct sample_files *genotypes,
                const struct mapping_options *options, const json_t *vocabulary, struct error *err)
{
    const struct outcome_columns *columns = &refit->plan.columns;
    struct mapping *mapping =
        mapping_open(refit->plan.source, options, vocabulary, refit->arena, err);
    if (!mapping)
        return false;
    struct list_source *samples = NULL;
    if (genotypes) {
        struct sample_files files = *genotypes;
        files.covariates = &file;
        if (!(samples = samples_open(&files, mapping, err)))
            return false;
    }
    /* The same options make both readings find the same rows. */
    const struct table_options table_options = mapping_table_options(mapping);
    const char *const keep[] = {columns->outcome, columns->time, NULL};
    struct frame *frame = frame_open(file, &table_options, keep, err);
    struct table *table = frame && !samples ? table_open(file, &table_options, err) : NULL;
    struct reading reading = {refit, mapping, frame, samples, .scratch.budget = ARENA_UNLIMITED};
    const bool read = frame && (samples || (table && mapping_bind(mapping, table, err))) &&
                      dataset_read_outcome(&reading.all, frame, columns, refit->arena, err) &&
                      make_room(&reading, err) && read_rows(&reading, table, err) &&
                      finish(&reading, err);
    arena_close(&reading.scratch);
    table_close(table);
    frame_close(frame);
    samples_close(samples);
    return read;
}
