#include "core/train/prognostic/prognostic.h"

#include <math.h>
#include <strings.h>

enum { FEWEST_IN_BATCH = 3 };

static const double least_band_share = 0.1;

const char prognostic_stage_expression[] = "if(stage == 'IA', 0, if(stage <= 'IIB', 1, 3))";

double prognostic_stage_code(const struct input *stage, double level)
{
    if (isnan(level))
        return NAN;
    const char *name = stage->values[(size_t)level];
    if (strcmp(name, "IA") == 0)
        return 0;
    return strncmp(name, "III", 3) == 0 || strncmp(name, "IV", 2) == 0 ? 3 : 1;
}

static bool check_batches(struct training *training, const struct prognostic_study *study,
                          const size_t *tumours, size_t count, struct error *err)
{
    size_t sizes[PREDICTOR_MAX_LEVELS] = {0};
    for (size_t i = 0; i < count; i++)
        sizes[study->batches.of_sample[tumours[i]]]++;
    for (size_t batch = 0; study->batches.count > 1 && batch < study->batches.count; batch++) {
        const char *name = study->batches.names[batch];
        if (!sizes[batch])
            training_note(
                training,
                "Batch %.60s has no tumour to measure its effect on, so it was not adjusted.",
                name);
        else if (sizes[batch] < FEWEST_IN_BATCH)
            return fail(err, ERR_INVALID, "",
                        "batch %s has too few tumours to measure its effect: it needs %d", name,
                        FEWEST_IN_BATCH);
    }
    return true;
}

/* The tumours with every fact. Their `lines` are their samples. */
static bool gather_patients(struct training *training, const struct prognostic_sources *sources,
                            struct prognostic_model *model, struct error *err)
{
    struct prognostic_study *study = &model->study;
    struct dataset *data = &model->patients;
    struct arena *arena = &study->arena;
    double *columns[FACT_COUNT] = {0};
    uint64_t *lines;
    const size_t *tumours = study_tumours(study, arena, &data->rows, err);
    if (!tumours || !check_batches(training, study, tumours, data->rows, err) ||
        !ARENA_NEW(arena, lines, data->rows, err) ||
        !ARENA_NEW(arena, data->predictors, NAMED_FACTS, err))
        return false;
    for (enum fact fact = FACT_AGE; fact < FACT_COUNT; fact++) {
        if (study->facts[fact] && !ARENA_NEW(arena, columns[fact], data->rows, err))
            return false;
        for (size_t i = 0; columns[fact] && i < data->rows; i++) {
            const double value = study->facts[fact][lines[i] = tumours[i]];
            columns[fact][i] =
                fact == FACT_STAGE ? prognostic_stage_code(&study->stage.input, value) : value;
        }
        if (columns[fact] && fact < FACT_TIME)
            data->predictors[data->predictor_count++] =
                (struct predictor){fact_names[fact], INPUT_NUMBER, columns[fact]};
    }
    data->lines = lines;
    data->outcome_name = sources->outcome.outcome;
    data->response = (struct response){FIT_COX, columns[FACT_EVENT], columns[FACT_TIME]};
    return dataset_complete(training, data, arena, err);
}

/* Of a gene's probes, the one that is highest on average, which has the least background in it. */
static size_t find_probe(const struct prognostic_model *model, const char *gene)
{
    const struct prognostic_study *study = &model->study;
    size_t best = SIZE_MAX;
    double highest = -INFINITY;
    for (size_t probe = 0; probe < study->expression.columns; probe++) {
        if (!study->genes[probe] || strcasecmp(study->genes[probe], gene) != 0)
            continue;
        double sum = 0;
        for (size_t i = 0; i < model->patients.rows; i++)
            sum += matrix_column(&study->expression, probe)[model->screen.sample_of[i]];
        if (sum > highest) {
            highest = sum;
            best = probe;
        }
    }
    return best;
}

static bool prepare_screen(const struct prognostic_sources *sources, struct prognostic_model *model,
                           struct error *err)
{
    struct screen *screen = &model->screen;
    struct dataset *patients = &model->patients;
    struct arena *arena = &model->study.arena;
    size_t *sample_of, *fixed;
    const char **ids;
    if (!ARENA_NEW(arena, sample_of, patients->rows, err) ||
        !ARENA_NEW(arena, ids, patients->rows, err) ||
        !ARENA_NEW(arena, fixed, SCREEN_MAX_GENES, err))
        return false;
    for (size_t i = 0; i < patients->rows; i++)
        ids[i] = model->study.samples[sample_of[i] = patients->lines[i]];
    patients->samples = ids;
    *screen = (struct screen){&model->plan.screen, NULL, &model->study, patients, sample_of, fixed};
    for (const char *const *gene = sources->genes; gene && *gene; gene++) {
        if (screen->fixed_count == SCREEN_MAX_GENES)
            return fail(err, ERR_TOO_LARGE, "", "--genes may name at most %d", SCREEN_MAX_GENES);
        if ((fixed[screen->fixed_count++] = find_probe(model, *gene)) == SIZE_MAX)
            return fail(err, ERR_INVALID, "", "no probe measures the gene %s%s", *gene,
                        sources->probes ? "" : "; if the rows are probes, give --probes");
    }
    return screen->fixed_count || (screen->algebra = model->algebra = algebra_open(err));
}

static bool check_signature(struct training *training, const struct prognostic_model *model,
                            struct error *err)
{
    const struct signature *signature = &model->signature;
    const double *marks = model->plan.screen.group_months;
    for (size_t j = 0; j < signature->count; j++)
        if (signature->combat.constant_in[signature->probes[j]])
            return fail(err, ERR_INVALID, "", "%s is constant in batch %s",
                        model->study.genes[signature->probes[j]],
                        signature->combat.constant_in[signature->probes[j]]);
    if (model->screen.fixed_count)
        return true;
    if (!signature->compared[POOR_GOOD])
        return fail(err, ERR_INVALID, "",
                    "too few patients have an event before %g months, or are followed beyond %g, "
                    "to compare them: choose other --groups",
                    marks[0], marks[1]);
    study_note_constant(training, &model->study, &signature->combat, "were not screened");
    if (!signature->compared[HEALTHY_TUMOUR] && !signature->compared[NORMAL_TUMOUR])
        training_note(training, "There is too little normal or healthy tissue, so genes were "
                                "screened by outcome alone.");
    if (!signature->count)
        training_note(training, "No gene passed the screen, so the model has none.");
    return signature->count || model->patients.predictor_count ||
           fail(err, ERR_INVALID, "",
                "no gene passed the screen, and there is neither age nor stage");
}

static bool fit_cox(struct training *training, struct prognostic_model *model, struct error *err)
{
    const struct signature *signature = &model->signature;
    struct arena *arena = &model->study.arena;
    struct dataset *data = &model->data;
    *data = model->patients;
    data->predictor_count += signature->count;
    if (!ARENA_NEW(arena, data->predictors, data->predictor_count, err))
        return false;
    for (size_t j = 0; j < signature->count; j++) {
        struct predictor *gene = &data->predictors[j];
        *gene = (struct predictor){model->study.genes[signature->probes[j]], INPUT_NUMBER,
                                   (double *)signature->values[j]};
        if (!predictor_make_name_safe(gene, arena, err))
            return false;
    }
    memcpy(data->predictors + signature->count, model->patients.predictors,
           model->patients.predictor_count * sizeof *data->predictors);
    model->cox_plan = (struct regression_plan){"prognostic", .outputs = model->plan.outputs};
    if (!dataset_complete(training, data, arena, err))
        return false;
    data->rows_read = model->patients.rows_read;
    return regression_fit(training, data, &model->cox_plan, arena, &model->cox, err);
}

/* Halfway between two patients, so that no rounding moves one across and no cut is someone's own
 * index. There may be no bands. */
static bool find_bands(const struct dataset *patients, const double *index, const size_t *rows,
                       size_t count, struct arena *arena, struct band_plan *bands,
                       struct error *err)
{
    double *scores, *times;
    uint8_t *events;
    struct follow_up follow_up;
    struct ranking ranking;
    struct best_cuts best;
    if (!ARENA_NEW(arena, scores, count, err) || !ARENA_NEW(arena, times, count, err) ||
        !ARENA_NEW(arena, events, count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        scores[i] = index[rows[i]];
        times[i] = patients->response.times[rows[i]];
        events[i] = patients->events[rows[i]];
    }
    if (!follow_up_make(times, events, count, &follow_up, arena, err) ||
        !ranking_make(scores, count, &ranking, arena, err) ||
        !best_two_cuts(&follow_up, &ranking, least_band_share, &best, arena, err))
        return false;
    *bands =
        (struct band_plan){isnan(best.cuts[0]) ? 0 : 3, .names = {"low", "intermediate", "high"}};
    for (size_t i = 0; i + 1 < bands->count; i++)
        bands->cuts[i] =
            (best.cuts[i] +
             ranking.value[group_of(best.cuts[i], ranking.value, ranking.levels) - 2]) /
            2;
    return true;
}

static bool assign_bands(const struct prognostic_model *model, const double *index,
                         const size_t *rows, size_t count, struct arena *arena,
                         struct band_plan *bands, double *assigned, struct error *err)
{
    *bands = model->plan.bands;
    if (!bands->count && !find_bands(&model->patients, index, rows, count, arena, bands, err))
        return false;
    for (size_t i = 0; i < model->patients.rows; i++)
        assigned[i] = bands->count ? group_of(index[i], bands->cuts, bands->count - 1) : 1;
    return true;
}

static bool learn_clinical(const struct prognostic_model *model, struct resample *sample,
                           double *scores, struct error *err)
{
    return !model->patients.predictor_count ||
           regression_learn(&model->patients, NULL, NULL, sample, scores, err);
}

/* The user's cuts are on the scale of the final index, which a fold's is moved to by its mean. */
static bool learn(void *context, struct resample *sample, double *scores, struct error *err)
{
    const struct prognostic_model *model = context;
    const struct design *clinical = &model->patients.design;
    const size_t rows = model->patients.rows;
    const double *columns[SCREEN_MAX_GENES + NAMED_FACTS];
    const char *names[COUNT_OF(columns)];
    struct dataset data = model->patients;
    struct signature signature;
    struct band_plan bands;
    if (!screen_run(&model->screen, sample->train, sample->train_count, &sample->random,
                    sample->scratch, &signature, err))
        return false;
    data.design = (struct design){rows, signature.count + clinical->columns, columns, names};
    for (size_t j = 0; j < data.design.columns; j++) {
        columns[j] =
            j < signature.count ? signature.values[j] : clinical->values[j - signature.count];
        names[j] = j < signature.count ? model->study.genes[signature.probes[j]]
                                       : clinical->names[j - signature.count];
    }
    if (data.design.columns && !regression_learn(&data, NULL, NULL, sample, scores, err))
        return false;
    for (size_t i = 0; i < rows; i++)
        scores[i] -= model->cox.outputs.shift;
    return assign_bands(model, scores, sample->train, sample->train_count, sample->scratch, &bands,
                        scores + BY_BAND * rows, err) &&
           learn_clinical(model, sample, scores + BY_CLINICAL * rows, err);
}

static bool follow_bands(struct prognostic_model *model, struct error *err)
{
    const struct performance *by_band = &model->performance[BY_BAND];
    const struct dataset *patients = &model->patients;
    struct arena *arena = &model->study.arena;
    struct follow_up follow_up;
    uint32_t *groups;
    model->log_rank = (struct chi_square){NAN, NAN, NAN};
    if (!ARENA_NEW(arena, groups, patients->rows, err) ||
        !follow_up_make(patients->response.times, patients->events, patients->rows, &follow_up,
                        arena, err))
        return false;
    for (size_t i = 0; i < patients->rows; i++)
        groups[i] = (uint32_t)(by_band->held_out ? by_band->held_out : by_band->fitted)[i];
    model->curves = kaplan_meier(&follow_up, groups, model->bands.count, arena, err);
    return model->curves && (!by_band->held_out || log_rank(&follow_up, groups, model->bands.count,
                                                            &model->log_rank, arena, err));
}

static bool validate(struct training *training, struct prognostic_model *model,
                     struct resample *everyone, struct error *err)
{
    struct arena *arena = &model->study.arena;
    const double *index = model->cox.performance.fitted;
    double *assigned, *clinical;
    if (!ARENA_NEW(arena, assigned, model->patients.rows, err) ||
        !ARENA_NEW(arena, clinical, model->patients.rows, err) ||
        !assign_bands(model, index, everyone->train, everyone->train_count, arena, &model->bands,
                      assigned, err) ||
        !learn_clinical(model, everyone, clinical, err))
        return false;
    if (!model->bands.count)
        training_note(training,
                      "No two cuts give three groups of rising risk, so the model has no bands.");
    model->performance[BY_INDEX].fitted = index;
    model->performance[BY_BAND].fitted = assigned;
    model->performance[BY_CLINICAL].fitted = clinical;
    return performance_estimate(training, &model->patients, learn, model, MEASURE_COUNT,
                                model->performance, arena, err) &&
           (!model->bands.count || follow_bands(model, err));
}

bool prognostic_train(struct training *training, const struct prognostic_sources *sources,
                      struct prognostic_model *model, struct error *err)
{
    struct arena *arena = &model->study.arena;
    size_t *rows;
    if (!prognostic_study_read(training, sources, &model->study, err) ||
        !gather_patients(training, sources, model, err) || !prepare_screen(sources, model, err) ||
        !ARENA_NEW(arena, rows, model->patients.rows, err))
        return false;
    for (size_t i = 0; i < model->patients.rows; i++)
        rows[i] = i;
    struct resample everyone = {.train = rows,
                                .train_count = model->patients.rows,
                                .random = random_stream(training->seed, UINT64_MAX),
                                .scratch = arena};
    training_progress(training, "screening genes", 0, 1);
    return screen_run(&model->screen, rows, everyone.train_count, &everyone.random, arena,
                      &model->signature, err) &&
           check_signature(training, model, err) && fit_cox(training, model, err) &&
           validate(training, model, &everyone, err);
}

void prognostic_close(struct prognostic_model *model)
{
    prognostic_study_close(&model->study);
    algebra_close(model->algebra);
}
