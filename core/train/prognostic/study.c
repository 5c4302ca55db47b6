#include "core/train/prognostic/study.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/train/columns.h"
#include "core/train/prognostic/facts.h"
#include "core/train/prognostic/merge.h"

#include <math.h>
#include <strings.h>

struct reading {
    struct training *training;
    const struct prognostic_sources *sources;
    struct prognostic_study *study;
    struct expression_file *files;
    struct fact_reader facts;
};

static bool read_file(void *context, size_t index, size_t worker, struct error *err)
{
    const struct reading *reading = context;
    const char *path = reading->sources->matrices[index].path;
    (void)worker;
    return expression_read(path, &reading->files[index], err) || fail_in_file(err, path);
}

static bool read_gene_column(const struct frame *frame, size_t gene, struct prognostic_study *study,
                             struct error *err)
{
    size_t column;
    const double *values = frame_find(frame, study->genes[gene], &column, err)
                               ? frame_numbers(frame, column, &study->arena, err)
                               : NULL;
    for (size_t row = 0; values && row < frame->row_count; row++) {
        if (fabs(values[row]) > LOG2_LIMIT)
            return table_fail(frame->table, frame->lines[row], column, err,
                              "is beyond %d, so it is not log2 expression", LOG2_LIMIT);
        matrix_column(&study->expression, gene)[row] = values[row];
    }
    return values;
}

static bool read_gene_columns(const struct prognostic_sources *sources,
                              struct prognostic_study *study, struct error *err)
{
    size_t count = 0;
    while (sources->genes && sources->genes[count])
        count++;
    if (!count || !sources->samples)
        return fail(err, ERR_INVALID, "",
                    "give an expression matrix, or --samples with --genes among its columns");
    study->genes = study->probes = (const char **)sources->genes;
    study->samples = facts_sample_ids(sources->samples, &study->arena, err);
    bool read = study->samples && MATRIX_NEW(&study->arena, study->expression,
                                             sources->samples->row_count, count, err);
    for (size_t gene = 0; read && gene < count; gene++)
        read = read_gene_column(sources->samples, gene, study, err);
    return read;
}

/* Until a column says otherwise, each file is a batch, named like the file up to a dot. */
static bool name_batches_by_file(const struct reading *reading, struct error *err)
{
    const char **names = reading->facts.batch_names;
    const char *column = reading->sources->columns[FACT_BATCH];
    for (size_t sample = 0; sample < reading->study->expression.rows; sample++)
        names[sample] = "all";
    if (column)
        return true;
    for (size_t f = 0; f < reading->sources->matrix_count; f++) {
        const char *path = reading->sources->matrices[f].path, *slash = strrchr(path, '/');
        const char *file = slash ? slash + 1 : path;
        const char *name = arena_copy(&reading->study->arena, file, strcspn(file, "."), err);
        if (!name)
            return false;
        for (const char **other = reading->facts.batch_names; f && other < names; other++)
            if (strcasecmp(*other, name) == 0)
                return fail(err, ERR_INVALID, "",
                            "two expression files are named %s: rename one, or give --batch", name);
        for (size_t i = 0; i < reading->files[f].sample_count; i++)
            *names++ = name;
    }
    return true;
}

static bool is_used(const struct prognostic_sources *sources, enum fact fact)
{
    if (fact <= FACT_TISSUE)
        return true;
    return sources->outcome.outcome && (fact >= FACT_TIME || !sources->columns[fact] ||
                                        strcmp(sources->columns[fact], "none") != 0);
}

static bool prepare_facts(struct reading *reading, struct error *err)
{
    struct prognostic_study *study = reading->study;
    struct fact_reader *facts = &reading->facts;
    const size_t samples = study->expression.rows;
    *facts = (struct fact_reader){reading->sources, study};
    for (enum fact fact = 0; fact < FACT_COUNT; fact++) {
        if (is_used(reading->sources, fact) &&
            !ARENA_NEW(&study->arena, study->facts[fact], samples, err))
            return false;
        for (size_t sample = 0; study->facts[fact] && sample < samples; sample++)
            study->facts[fact][sample] = fact == FACT_TISSUE ? TISSUE_TUMOUR : NAN;
    }
    if (!name_index_make(study->samples, samples, &study->arena, &facts->by_sample, err))
        return false;
    for (size_t sample = 0; reading->sources->matrix_count && sample < samples; sample++)
        if (name_index_next(&facts->by_sample, sample) != NAME_ABSENT)
            return fail(err, ERR_INVALID, "", "a sample id is in the expression files twice");
    return ARENA_NEW(&study->arena, facts->batch_names, samples, err) &&
           ARENA_NEW(&study->arena, facts->listed, samples, err) &&
           name_batches_by_file(reading, err);
}

static bool read_characteristics(const struct reading *reading, size_t f, struct error *err)
{
    const struct buffer *csv = &reading->files[f].characteristics;
    const char *path = reading->sources->matrices[f].path;
    if (!csv->size)
        return fail(err, ERR_INVALID, "", "%s says nothing of its samples: give --samples", path);
    struct frame *frame = frame_open((struct table_source){.bytes = csv->data, .size = csv->size},
                                     reading->sources->table, NULL, err);
    const bool read = frame && facts_read(&reading->facts, frame, err);
    frame_close(frame);
    return read || fail(
                       err, err->code, "", "%s, where each sample's column counts as a line: %s",
                       path, (struct error[]) { *err } -> detail);
}

static bool read_facts(const struct reading *reading, struct error *err)
{
    const struct prognostic_sources *sources = reading->sources;
    if (sources->samples)
        return facts_read(&reading->facts, sources->samples, err);
    const bool needed =
        sources->outcome.outcome || sources->columns[FACT_BATCH] || sources->columns[FACT_TISSUE];
    for (size_t f = 0; needed && f < sources->matrix_count; f++)
        if (!read_characteristics(reading, f, err))
            return false;
    for (size_t sample = 0; !needed && sample < reading->study->expression.rows; sample++)
        reading->facts.listed[sample] = true;
    return true;
}

static bool takes_part(const struct reading *reading, size_t sample)
{
    const struct prognostic_study *study = reading->study;
    for (size_t gene = 0; !reading->sources->matrix_count && gene < study->expression.columns;
         gene++)
        if (isnan(matrix_column(&study->expression, gene)[sample]))
            return false;
    return reading->facts.listed[sample] && reading->facts.batch_names[sample] &&
           !isnan(study->facts[FACT_TISSUE][sample]);
}

static bool number_batches(const struct reading *reading, struct error *err)
{
    struct prognostic_study *study = reading->study;
    const size_t samples = study->expression.rows;
    const char **names;
    size_t *of_sample, count = 0, left_out = 0;
    if (!ARENA_NEW(&study->arena, names, PREDICTOR_MAX_LEVELS + 1, err) ||
        !ARENA_NEW(&study->arena, of_sample, samples, err))
        return false;
    for (size_t sample = 0; sample < samples; sample++) {
        if (!takes_part(reading, sample)) {
            study->facts[FACT_TISSUE][sample] = NAN;
            left_out++;
            continue;
        }
        const char *name = reading->facts.batch_names[sample];
        while (of_sample[sample] < count &&
               !text_matches(name, strlen(name), names[of_sample[sample]]))
            of_sample[sample]++;
        if (of_sample[sample] == PREDICTOR_MAX_LEVELS)
            return fail(err, ERR_TOO_LARGE, "", "there may be at most %d batches",
                        PREDICTOR_MAX_LEVELS);
        if (of_sample[sample] == count)
            names[count++] = name;
        study->facts[FACT_BATCH][sample] = (double)of_sample[sample];
    }
    study->batches = (struct batches){of_sample, names, count};
    if (left_out)
        training_note(reading->training,
                      "%zu of %zu samples were left out for lack of a row, a batch, a tissue or a "
                      "gene's value.",
                      left_out, samples);
    return true;
}

static bool read_study(struct reading *reading, struct error *err)
{
    const struct prognostic_sources *sources = reading->sources;
    struct prognostic_study *study = reading->study;
    struct training *training = reading->training;
    training_progress(training, "reading expression", 0, 1);
    if (!clinical_open(training, fact_names[FACT_AGE], &study->arena, &study->age, err) ||
        !clinical_open(training, fact_names[FACT_STAGE], &study->arena, &study->stage, err) ||
        !parallel_for(sources->matrix_count, training->threads, read_file, reading, err) ||
        !(sources->matrix_count ? expression_merge(sources, reading->files, study, err)
                                : read_gene_columns(sources, study, err)))
        return false;
    if (study->unshared_probes || study->sparse_probes || study->filled_values)
        training_note(training,
                      "%zu probes were left out for not being in every file, and %zu for lacking "
                      "over 10%% of a file's values. %zu missing values became their probe's mean.",
                      study->unshared_probes, study->sparse_probes, study->filled_values);
    return prepare_facts(reading, err) && read_facts(reading, err) && number_batches(reading, err);
}

bool prognostic_study_read(struct training *training, const struct prognostic_sources *sources,
                           struct prognostic_study *study, struct error *err)
{
    struct reading reading = {training, sources, study};
    *study = (struct prognostic_study){.arena.budget = ARENA_UNLIMITED};
    const bool read = ARENA_NEW(&study->arena, reading.files, sources->matrix_count, err) &&
                      read_study(&reading, err);
    for (size_t f = 0; reading.files && f < sources->matrix_count; f++)
        expression_close(&reading.files[f]);
    return read;
}

void prognostic_study_close(struct prognostic_study *study)
{
    arena_close(&study->arena);
}

size_t *study_tumours(const struct prognostic_study *study, struct arena *arena, size_t *count,
                      struct error *err)
{
    size_t *tumours;
    *count = 0;
    if (!ARENA_NEW(arena, tumours, study->expression.rows, err))
        return NULL;
    for (size_t sample = 0; sample < study->expression.rows; sample++)
        if (study->facts[FACT_TISSUE][sample] == TISSUE_TUMOUR)
            tumours[(*count)++] = sample;
    return tumours;
}

void study_note_constant(struct training *training, const struct prognostic_study *study,
                         const struct combat *combat, const char *became)
{
    size_t count = 0, first = 0;
    for (size_t probe = study->expression.columns; probe-- > 0;) {
        count += combat->constant_in[probe] != NULL;
        first = combat->constant_in[probe] ? probe : first;
    }
    if (count)
        training_note(training,
                      "Probes that are constant in a batch %s: %zu, such as %.60s in batch %.60s.",
                      became, count, study->probes[first], combat->constant_in[first]);
}
