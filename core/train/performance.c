#include "core/train/performance.h"

#include "core/stats/concordance.h"
#include "core/stats/roc.h"

#include <math.h>
#include <stdatomic.h>

struct study {
    const struct training *training;
    const struct dataset *data;
    learner *learn;
    void *context;
    size_t models;
    struct performance *performance;
    double *optimism; /* by replicate, then model */
    atomic_size_t done;
};

static bool measure(const struct scored_rows *rows, struct estimate *estimate, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct roc roc;
    const bool ok =
        rows->times
            ? harrell_c(rows->scores, rows->times, rows->events, rows->count, estimate, &arena, err)
            : roc_make(rows->scores, rows->events, rows->count, &roc, &arena, err);
    if (ok && !rows->times)
        *estimate = roc_auc(&roc);
    arena_close(&arena);
    return ok;
}

bool performance_measure(const struct dataset *data, const double *scores,
                         struct estimate *estimate, struct error *err)
{
    return measure(&(struct scored_rows){scores, data->response.times, data->events, data->rows},
                   estimate, err);
}

bool performance_training_rows(const struct dataset *data, const double *scores,
                               const struct resample *sample, struct scored_rows *rows,
                               struct error *err)
{
    const size_t count = sample->train_count;
    double *drawn, *times = NULL;
    uint8_t *events;
    if (!ARENA_NEW(sample->scratch, drawn, count, err) ||
        !ARENA_NEW(sample->scratch, events, count, err) ||
        (data->response.times && !ARENA_NEW(sample->scratch, times, count, err)))
        return false;
    for (size_t i = 0; i < count; i++) {
        drawn[i] = scores[sample->train[i]];
        events[i] = data->events[sample->train[i]];
        if (times)
            times[i] = data->response.times[sample->train[i]];
    }
    *rows = (struct scored_rows){drawn, times, events, count};
    return true;
}

static double *learn_from(const struct study *study, struct resample *sample, struct error *err)
{
    double *scores;
    return ARENA_NEW(sample->scratch, scores, study->models * study->data->rows, err) &&
                   study->learn(study->context, sample, scores, err)
               ? scores
               : NULL;
}

static bool run_fold(void *context, struct resample *sample, struct error *err)
{
    struct study *study = context;
    const double *scores = learn_from(study, sample, err);
    for (size_t model = 0; scores && model < study->models; model++)
        for (const size_t *row = sample->test; row < sample->test + sample->test_count; row++)
            study->performance[model].held_out[*row] = scores[model * study->data->rows + *row];
    training_progress(study->training, "cross-validation", ++study->done, study->training->folds);
    return scores;
}

/* Optimism is how much better a model does on its own sample than on the original people. */
static bool run_replicate(void *context, struct resample *sample, struct error *err)
{
    struct study *study = context;
    const double *scores = learn_from(study, sample, err);
    for (size_t model = 0; scores && model < study->models; model++) {
        const double *own = scores + model * study->data->rows;
        struct estimate on_sample, on_all;
        struct scored_rows drawn;
        if (!performance_training_rows(study->data, own, sample, &drawn, err) ||
            !measure(&drawn, &on_sample, err) ||
            !performance_measure(study->data, own, &on_all, err))
            return false;
        study->optimism[sample->index * study->models + model] = on_sample.value - on_all.value;
    }
    training_progress(study->training, "bootstrap", ++study->done, study->training->bootstraps);
    return scores;
}

static bool resample(struct study *study, enum resampling_scheme scheme, size_t repeats,
                     resampling_task *task, struct error *err)
{
    const struct training *training = study->training;
    const struct resampling plan = {scheme,           study->data->rows, study->data->events,
                                    repeats,          training->folds,   .seed = training->seed,
                                    training->threads};
    study->done = 0;
    return resampling_run(&plan, task, study, err);
}

static bool cross_validate(struct study *study, struct arena *arena, struct error *err)
{
    struct performance *end = study->performance + study->models;
    for (struct performance *model = study->performance; model < end; model++)
        if (!ARENA_NEW(arena, model->held_out, study->data->rows, err))
            return false;
    if (!resample(study, RESAMPLE_FOLDS, 1, run_fold, err))
        return false;
    for (struct performance *model = study->performance; model < end; model++)
        if (!performance_measure(study->data, model->held_out, &model->cross_validated, err))
            return false;
    return true;
}

static bool correct(struct study *study, struct arena *arena, struct error *err)
{
    const size_t replicates = study->training->bootstraps;
    if (!ARENA_NEW(arena, study->optimism, replicates * study->models, err) ||
        !resample(study, RESAMPLE_BOOTSTRAP, replicates, run_replicate, err))
        return false;
    for (size_t model = 0; model < study->models; model++) {
        double optimism = 0;
        for (size_t i = 0; i < replicates; i++)
            optimism += study->optimism[i * study->models + model] / (double)replicates;
        study->performance[model].corrected = study->performance[model].apparent.value - optimism;
    }
    return true;
}

bool performance_estimate(const struct training *training, const struct dataset *data,
                          learner *learn, void *context, size_t models,
                          struct performance *performance, struct arena *arena, struct error *err)
{
    struct study study = {training, data, learn, context, models, performance};
    for (struct performance *model = performance; model < performance + models; model++) {
        model->cross_validated = estimate_point(NAN);
        model->corrected = NAN;
        model->held_out = NULL;
        if (!performance_measure(data, model->fitted, &model->apparent, err))
            return false;
    }
    return (!training->folds || cross_validate(&study, arena, err)) &&
           (!training->bootstraps || correct(&study, arena, err));
}

void performance_write(struct writer *writer, const struct dataset *data,
                       const struct performance *performance)
{
    write_text(writer, "metric", data->response.times ? "harrell_c" : "auc");
    write_estimate(writer, "apparent", performance->apparent);
    if (performance->held_out)
        write_estimate(writer, "cross_validated", performance->cross_validated);
    if (!isnan(performance->corrected))
        write_number(writer, "bootstrap_corrected", performance->corrected);
}
