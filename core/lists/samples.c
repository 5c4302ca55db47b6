#include "core/lists/samples.h"

#include "core/base/parallel.h"
#include "core/genotype_files/matching.h"
#include "core/lists/feed.h"
#include "core/model/dependence.h"
#include "core/model/genotypes.h"

#include <stdlib.h>

struct sample {
    const void *covariates; /* its row, or NULL */
    bool repeated;          /* it has more than one */
};

struct samples {
    struct list_source source; /* first, so that each leads to the other */
    struct mapping *mapping;
    struct genotype_file *file;
    struct list_file *covariates;
    struct panel panel;
    const struct sample_tally *tallies;
    struct sample *items;
    const void **by_row; /* of the covariates: its item, or NULL */
    size_t taken;
    struct arena arena;
};

static bool take_sample(void *context, struct arena *arena, const void **row, struct error *err)
{
    (void)arena, (void)err;
    struct samples *samples = context;
    *row = &samples->items[samples->taken++];
    return true;
}

static bool read_covariates(const struct samples *samples, const struct sample *sample,
                            struct patient *patient, struct error *err)
{
    const struct mapping *mapping = samples->mapping;
    if (sample->repeated)
        return refuse_row(patient, "of covariates for this sample is repeated", err);
    if (sample->covariates) {
        const struct list_source *rows = &samples->covariates->source;
        return rows->read(rows->context, sample->covariates, patient, err);
    }
    for (size_t i = 0; i < mapping->feed_count; i++)
        if (mapping->feeds[i].is_constant)
            feed_set(&mapping->feeds[i], mapping->feeds[i].constant, patient);
    return true;
}

static bool read_sample(const void *context, const void *row, struct patient *patient,
                        struct error *err)
{
    const struct samples *samples = context;
    const size_t index = (size_t)((const struct sample *)row - samples->items);
    const char *name = samples->file->samples[index];
    if (!read_covariates(samples, row, patient, err) ||
        !feed_read(samples->mapping, &samples->mapping->feeds[FEED_SUBJECT],
                   (struct cell){name, strlen(name)}, patient, err))
        return false;
    if (patient->genotypes)
        return genotypes_refuse(patient, NULL, "are given twice: among the covariates too", err);
    return genotypes_set(patient, &samples->panel, &samples->tallies[index], index, false, err);
}

/* A row's message has no room for pointers, so each problem names its input or variant. */
static void locate_sample(const void *context, const void *row, struct patient *patient)
{
    static const char genetic[] = "/inputs/" GENOTYPES;
    const struct samples *samples = context;
    const struct sample *sample = row;
    for (struct problem *problem = patient->problems; problem; problem = problem->next) {
        const struct error cause = problem->error;
        const bool is_genetic = strncmp(cause.field, genetic, strlen(genetic)) == 0;
        if (!is_genetic && sample->covariates && !sample->repeated) {
            const struct list_source *rows = &samples->covariates->source;
            struct problem alone = {.error = cause};
            rows->locate(rows->context, sample->covariates, &(struct patient){.problems = &alone});
            problem->error = alone.error;
        } else if (*cause.field) {
            error_set(&problem->error, cause.code, cause.field, "%s%s: %s",
                      is_genetic || !samples->covariates ? "" : "no row of covariates gives ",
                      strrchr(cause.field, '/') + 1, cause.detail);
        }
    }
}

/* The index of the sample that a row names, or -1. */
static bool find_sample(const struct samples *samples, const json_t *indexes, const void *row,
                        struct arena *scratch, json_int_t *index, struct error *err)
{
    const struct list_source *rows = &samples->covariates->source;
    struct patient patient;
    arena_reset(scratch);
    if (!patient_open(&patient, samples->mapping->model, scratch, err) ||
        !rows->read(rows->context, row, &patient, err))
        return false;
    struct slice name = slice_of(patient.subject);
    const json_t *found = name.length ? json_object_getn(indexes, name.text, name.length) : NULL;
    while (name.length && name.text[name.length - 1] == ' ')
        name.length--;
    while (name.length && *name.text == ' ')
        name = (struct slice){name.text + 1, name.length - 1};
    if (!found && name.length)
        found = json_object_getn(indexes, name.text, name.length);
    /* A consumer's file names no one. */
    const bool only_row = samples->file->format == FORMAT_CONSUMER && rows->row_count == 1;
    *index = only_row ? 0 : found ? json_integer_value(found) : -1;
    return true;
}

static bool join_rows(struct samples *samples, const json_t *indexes, struct error *err)
{
    const struct list_source *rows = &samples->covariates->source;
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    bool read = ARENA_NEW(&samples->arena, samples->by_row, rows->row_count, err), any = false;
    for (uint64_t i = 0; read && i < rows->row_count; i++) {
        const void *row;
        json_int_t index;
        read = rows->take(rows->context, &samples->arena, &row, err) &&
               find_sample(samples, indexes, row, &scratch, &index, err);
        if (read && index >= 0) {
            samples->items[index] = (struct sample){row, samples->items[index].covariates != NULL};
            samples->by_row[i] = &samples->items[index];
            any = true;
        }
    }
    arena_close(&scratch);
    return read && (any || fail(err, ERR_INVALID, "",
                                "no row of the covariates names a sample: call the column of their "
                                "ids subject or sample, or use the option column subject=NAME"));
}

static bool join_covariates(struct samples *samples, const struct sample_files *files,
                            struct error *err)
{
    static const char *const id_names[] = {"sample", "sample_id", "IID", "#IID", NULL};
    samples->mapping->feeds[FEED_SUBJECT].other_names = id_names;
    samples->covariates =
        list_file_open(*files->covariates, TABLE_DETECT, samples->mapping, files->limits, err);
    if (!samples->covariates)
        return false;
    samples->source.unused = samples->covariates->source.unused;
    json_t *indexes = json_object();
    bool kept = indexes;
    for (size_t i = 0; kept && i < samples->file->sample_count; i++)
        kept = json_object_set_new_nocheck(indexes, samples->file->samples[i],
                                           json_integer((json_int_t)i)) == 0;
    const bool joined = kept ? join_rows(samples, indexes, err) : fail_memory(err);
    json_decref(indexes);
    return joined;
}

static bool check_needs_no_covariates(struct samples *samples, struct error *err)
{
    const struct model *model = samples->mapping->model;
    bool *required;
    if (!ARENA_NEW(&samples->arena, required, model->fact_count, err) ||
        !dependence_required(model, required, &samples->arena, err))
        return false;
    for (size_t i = 0; i < model->input_count; i++)
        if (required[i] && !samples->mapping->feeds[FEED_INPUTS + i].is_constant)
            return fail(err, ERR_INVALID, "",
                        "%s also needs %s: give a CSV of covariates, with a row for each sample",
                        model->name, model->inputs[i].name);
    return true;
}

static bool read_files(struct samples *samples, const struct sample_files *files, struct error *err)
{
    const struct model *model = samples->mapping->model;
    if (!model->genetics)
        return fail(err, ERR_INVALID, "", "%s takes no genotypes", model->name);
    if (!(samples->file = genotype_file_open(files->genotypes, &files->options, err)))
        return false;
    samples->source.row_count = samples->file->sample_count;
    return ARENA_NEW(&samples->arena, samples->items, samples->file->sample_count, err) &&
           (files->covariates ? join_covariates(samples, files, err)
                              : check_needs_no_covariates(samples, err)) &&
           panel_from_file(&samples->panel, model->genetics, samples->file, &files->options,
                           files->budget, err) &&
           (samples->tallies =
                panel_tally(&samples->panel, parallel_processors(), &samples->arena, err));
}

struct list_source *samples_open(const struct sample_files *files, struct mapping *mapping,
                                 struct error *err)
{
    struct samples *samples = malloc(sizeof *samples);
    if (!samples) {
        fail_memory(err);
        return NULL;
    }
    *samples = (struct samples){
        {samples, .take = take_sample, .read = read_sample, .locate = locate_sample},
        mapping,
        .arena.budget = files->budget,
    };
    if (read_files(samples, files, err))
        return &samples->source;
    samples_close(&samples->source);
    return NULL;
}

const void *samples_of_row(const struct list_source *source, uint64_t row)
{
    const struct samples *samples = source->context;
    return row < samples->covariates->source.row_count ? samples->by_row[row] : NULL;
}

void samples_close(struct list_source *source)
{
    struct samples *samples = (struct samples *)source;
    if (!samples)
        return;
    panel_close(&samples->panel);
    genotype_file_close(samples->file);
    list_file_close(samples->covariates);
    arena_close(&samples->arena);
    free(samples);
}
