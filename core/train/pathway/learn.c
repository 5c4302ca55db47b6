#include "core/train/pathway/learn.h"

#include "core/base/parallel.h"
#include "core/stats/roc.h"
#include "core/train/pathway/sizes.h"

#include <math.h>

/* a, b and c lie on the paper's grid: 0.01 to 4, in hundredths. */
enum { COMBINATION_FOLDS = 5, GRID_ONE = 100, GRID_TOP = 400 };

struct learning {
    const struct ladder_settings *settings;
    const struct predictors *predictors;
    struct people people;
    struct learnt *learnt;
    double *outcomes[FORM_COUNT];       /* by person, as the fitter takes them */
    uint8_t *is_case;                   /* of `people` */
    struct matrix held_out[RUNG_COUNT]; /* subtype probabilities from folds that left each out */
};

static bool fit_projections(const struct learning *learning, struct people people,
                            struct arena *arena, struct projection *projections, struct error *err)
{
    struct projection_plan plan = {learning->settings->algebra, learning->predictors, people.rows,
                                   people.count, learning->settings->filter_p};
    for (size_t rung = 0; rung < RUNG_COUNT; rung++)
        for (size_t j = 0; j < PROJECTION_COUNT; j++)
            if (learning->learnt->rungs[rung].size.components[j] > plan.components)
                plan.components = learning->learnt->rungs[rung].size.components[j];
    return projections_fit(&plan, arena, projections, err);
}

/* Lenient, since the columns are ours: two sets of weights may well give one component twice. */
static bool fit_form(const struct learning *learning, const struct design *design, enum form form,
                     struct people people, struct arena *arena, struct fit *fit, struct error *err)
{
    const struct response response = {form == FORM_BINOMIAL ? FIT_LOGISTIC : FIT_MULTINOMIAL,
                                      learning->outcomes[form], .classes = DISEASE_COUNT};
    const struct fit_problem problem = {*design,      response,        people.rows,
                                        people.count, .lenient = true, .skip_covariance = true};
    return fit_model(&problem, arena, fit, err);
}

void subtype_probabilities(const struct matrix *log_odds)
{
    for (size_t row = 0; row < log_odds->rows; row++) {
        double highest = 0;
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            highest = fmax(highest, matrix_column(log_odds, k)[row]);
        double total = exp(-highest);
        for (size_t k = 0; k < SUBTYPE_COUNT; k++) {
            double *cell = &matrix_column(log_odds, k)[row];
            total += *cell = exp(*cell - highest);
        }
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            matrix_column(log_odds, k)[row] /= total;
    }
}

static bool predict_subtypes(const struct fit *fit, const struct design *design,
                             struct arena *arena, struct matrix *probabilities, struct error *err)
{
    if (!MATRIX_NEW(arena, *probabilities, design->rows, SUBTYPE_COUNT, err))
        return false;
    for (size_t k = 0; k < SUBTYPE_COUNT; k++)
        fit_predict(fit, k, design, NULL, design->rows, matrix_column(probabilities, k));
    subtype_probabilities(probabilities);
    return true;
}

static bool predict_fold(void *context, struct resample *sample, struct error *err)
{
    const struct learning *learning = context;
    struct arena *arena = sample->scratch;
    struct projection projections[PROJECTION_COUNT] = {0};
    struct split split;
    if (!people_split(learning->people, sample, arena, &split, err))
        return false;
    const struct people training = {split.train, split.train_count};
    if (!fit_projections(learning, training, arena, projections, err))
        return false;
    for (size_t rung = 0; rung < RUNG_COUNT; rung++) {
        struct design design;
        struct fit fit;
        struct matrix probabilities;
        if (!rung_design(learning->predictors, &learning->learnt->rungs[rung].size, projections, 0,
                         arena, &design, err) ||
            !fit_form(learning, &design, FORM_MULTINOMIAL, training, arena, &fit, err) ||
            !predict_subtypes(&fit, &design, arena, &probabilities, err))
            return false;
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            for (size_t i = 0; i < split.test_count; i++)
                matrix_column(&learning->held_out[rung], k)[sample->test[i]] =
                    matrix_column(&probabilities, k)[split.test[i]];
    }
    return true;
}

void subtype_score(const struct matrix *probabilities, const double combination[SUBTYPE_COUNT],
                   double *scores)
{
    for (size_t row = 0; row < probabilities->rows; row++) {
        scores[row] = 0;
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            scores[row] += combination[k] * matrix_column(probabilities, k)[row];
    }
}

struct grid_point {
    int hundredths[SUBTYPE_COUNT];
    double combination[SUBTYPE_COUNT], auc;
};

static bool measure_point(const struct learning *learning, size_t rung, struct grid_point *point,
                          struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct roc roc;
    double *scores;
    for (size_t k = 0; k < SUBTYPE_COUNT; k++)
        point->combination[k] = (double)point->hundredths[k] / GRID_ONE;
    bool measured = ARENA_NEW(&arena, scores, learning->people.count, err);
    if (measured) {
        subtype_score(&learning->held_out[rung], point->combination, scores);
        measured = roc_make(scores, learning->is_case, learning->people.count, &roc, &arena, err);
    }
    if (measured)
        point->auc = roc_auc(&roc).value;
    arena_close(&arena);
    return measured;
}

/* A compass search from equal weights: the AUC changes slowly with them, and only with their
 * ratios, so the grid's 64 million points need not be visited. */
static bool search_combination(const struct learning *learning, size_t rung, struct error *err)
{
    struct grid_point best = {{GRID_ONE, GRID_ONE, GRID_ONE}};
    if (!measure_point(learning, rung, &best, err))
        return false;
    for (int step = 64; step > 0;) {
        const double before = best.auc;
        for (int move = 0; move < 2 * SUBTYPE_COUNT; move++) {
            struct grid_point next = best;
            const int moved = next.hundredths[move / 2] += move % 2 ? step : -step;
            if (moved < 1 || moved > GRID_TOP)
                continue;
            if (!measure_point(learning, rung, &next, err))
                return false;
            best = next.auc > best.auc ? next : best;
        }
        step = best.auc > before ? step : step / 2;
    }
    memcpy(learning->learnt->rungs[rung].combination, best.combination, sizeof best.combination);
    return true;
}

static bool call_positives(const struct learning *learning, struct learnt_rung *rung,
                           enum form form, struct error *err)
{
    const struct prediction *prediction = &rung->predictions[form];
    const struct people people = learning->people;
    struct roc roc;
    double *scores;
    if (!ARENA_NEW(&rung->arena, scores, people.count, err))
        return false;
    for (size_t i = 0; i < people.count; i++)
        scores[i] = prediction->score[people.rows[i]];
    if (!roc_make(scores, learning->is_case, people.count, &roc, &rung->arena, err))
        return false;
    rung->cuts[form] = roc_nearest_corner(&roc).cut;
    for (size_t row = 0; row < rung->probabilities.rows; row++)
        prediction->positive[row] = prediction->score[row] >= rung->cuts[form];
    return true;
}

static uint8_t likeliest_disease(const struct matrix *probabilities, size_t row)
{
    double highest = 1;
    for (size_t k = 0; k < SUBTYPE_COUNT; k++)
        highest -= matrix_column(probabilities, k)[row];
    uint8_t likeliest = NO_CANCER;
    for (size_t k = 0; k < SUBTYPE_COUNT; k++) {
        if (matrix_column(probabilities, k)[row] > highest) {
            highest = matrix_column(probabilities, k)[row];
            likeliest = (uint8_t)(k + 1);
        }
    }
    return likeliest;
}

static bool fit_rung(void *context, size_t index, size_t worker, struct error *err)
{
    const struct learning *learning = context;
    struct learnt_rung *rung = &learning->learnt->rungs[index];
    struct prediction *binomial = &rung->predictions[FORM_BINOMIAL];
    struct prediction *multinomial = &rung->predictions[FORM_MULTINOMIAL];
    struct arena *arena = &rung->arena;
    struct design design;
    (void)worker;
    if (!search_combination(learning, index, err) ||
        !rung_design(learning->predictors, &rung->size, learning->learnt->projections, 0, arena,
                     &design, err))
        return false;
    for (enum form form = 0; form < FORM_COUNT; form++)
        if (!fit_form(learning, &design, form, learning->people, arena, &rung->fits[form], err) ||
            !ARENA_NEW(arena, rung->predictions[form].score, design.rows, err) ||
            !ARENA_NEW(arena, rung->predictions[form].positive, design.rows, err))
            return false;
    if (!ARENA_NEW(arena, multinomial->likeliest, design.rows, err) ||
        !predict_subtypes(&rung->fits[FORM_MULTINOMIAL], &design, arena, &rung->probabilities, err))
        return false;
    fit_predict(&rung->fits[FORM_BINOMIAL], 0, &design, NULL, design.rows, binomial->score);
    subtype_score(&rung->probabilities, rung->combination, multinomial->score);
    for (size_t row = 0; row < design.rows; row++)
        multinomial->likeliest[row] = likeliest_disease(&rung->probabilities, row);
    return call_positives(learning, rung, FORM_BINOMIAL, err) &&
           call_positives(learning, rung, FORM_MULTINOMIAL, err);
}

static bool prepare(struct learning *learning, struct error *err)
{
    const struct predictors *predictors = learning->predictors;
    const struct people people = learning->people;
    struct arena *arena = &learning->learnt->arena;
    struct rung_size sizes[RUNG_COUNT];
    if (!ARENA_NEW(arena, learning->outcomes[FORM_BINOMIAL], predictors->clinical.rows, err) ||
        !ARENA_NEW(arena, learning->outcomes[FORM_MULTINOMIAL], predictors->clinical.rows, err) ||
        !ARENA_NEW(arena, learning->is_case, people.count, err) ||
        !sizes_search(learning->settings, predictors, people, sizes, err))
        return false;
    for (size_t i = 0; i < people.count; i++) {
        const size_t row = people.rows[i];
        learning->is_case[i] = predictors->is_case[row];
        learning->outcomes[FORM_BINOMIAL][row] = predictors->is_case[row];
        learning->outcomes[FORM_MULTINOMIAL][row] = predictors->disease[row];
    }
    for (size_t rung = 0; rung < RUNG_COUNT; rung++) {
        learning->learnt->rungs[rung] =
            (struct learnt_rung){{.budget = ARENA_UNLIMITED}, sizes[rung]};
        if (!MATRIX_NEW(arena, learning->held_out[rung], people.count, SUBTYPE_COUNT, err))
            return false;
    }
    return true;
}

bool ladder_learn(const struct ladder_settings *settings, const struct predictors *predictors,
                  struct people people, struct learnt *learnt, struct error *err)
{
    struct learning learning = {settings, predictors, people, learnt};
    const struct resampling folds = {RESAMPLE_FOLDS, .repeats = 1, .folds = COMBINATION_FOLDS,
                                     .seed = settings->training->seed + 1,
                                     .threads = settings->training->threads};
    *learnt = (struct learnt){.arena.budget = ARENA_UNLIMITED};
    return prepare(&learning, err) &&
           people_resample(predictors, people, folds, predict_fold, &learning, err) &&
           fit_projections(&learning, people, &learnt->arena, learnt->projections, err) &&
           parallel_for(RUNG_COUNT, settings->training->threads, fit_rung, &learning, err);
}

void learnt_close(struct learnt *learnt)
{
    for (size_t rung = 0; rung < RUNG_COUNT; rung++)
        arena_close(&learnt->rungs[rung].arena);
    arena_close(&learnt->arena);
}
