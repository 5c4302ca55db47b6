#include "core/train/causal/causal.h"

#include <math.h>

static size_t list_blanket(const struct discovery *discovery, size_t *members)
{
    size_t count = 0;
    for (size_t v = 0; v < discovery->pag.count; v++)
        if (discovery->blanket[v])
            members[count++] = v;
    return count;
}

static bool is_complete(const struct candidates *columns, const size_t *members, size_t count,
                        size_t row)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(columns->variables[members[i]].values[row]))
            return false;
    return true;
}

/* Fits on those of the rows that are complete, and scores everyone. A missing cell counts as its
 * column's mean, since every fold must score the same people. */
static bool score_by_blanket(const struct candidates *columns, const struct discovery *discovery,
                             const size_t *rows, size_t row_count, struct arena *arena,
                             double *scores, struct error *err)
{
    size_t members[SAMPLE_MAX_VARIABLES], *complete, complete_count = 0;
    struct measure measures[SAMPLE_MAX_VARIABLES];
    const size_t count = list_blanket(discovery, members), everyone = columns->people.rows;
    for (size_t i = 0; i < count; i++)
        measures[i] = columns->measures.items[members[i]];
    struct sample sample;
    const double **features;
    if (!sample_make((struct measures){measures, count}, NULL, everyone, arena, &sample, err) ||
        !ARENA_NEW(arena, features, sample.width, err) ||
        !ARENA_NEW(arena, complete, row_count, err))
        return false;
    for (size_t j = 0; j < sample.width; j++)
        features[j] = sample_feature(&sample, j);
    for (size_t i = 0; i < row_count; i++)
        if (is_complete(columns, members, count, rows ? rows[i] : i))
            complete[complete_count++] = rows ? rows[i] : i;
    const struct fit_problem problem = {{everyone, sample.width, features},
                                        columns->people.response,
                                        complete,
                                        complete_count,
                                        .lenient = true,
                                        .skip_covariance = true};
    struct fit fit;
    if (!fit_model(&problem, arena, &fit, err))
        return false;
    fit_predict(&fit, 0, &problem.design, NULL, everyone, scores);
    return true;
}

static bool learn(void *context, struct resample *sample, double *scores, struct error *err)
{
    const struct causal *causal = context;
    const struct candidates *columns = causal->columns;
    const struct steps_problem problem = {columns->measures,
                                          sample->train,
                                          sample->train_count,
                                          columns->people.events,
                                          random_bits(&sample->random),
                                          1};
    struct discovery discovery;
    if (!discover(&problem, OUTCOME_VARIABLE, causal->plan->settings, sample->scratch, &discovery,
                  err))
        return false;
    const bool is_fold = sample->train_count < columns->people.rows;
    if (is_fold)
        memcpy(causal->chosen_in_fold + sample->fold * columns->measures.count, discovery.blanket,
               columns->measures.count);
    return score_by_blanket(columns, &discovery, sample->train, sample->train_count,
                            sample->scratch, scores, err);
}

/* Folds are of everyone, while the final model and its apparent AUC are of its complete rows. */
static bool validate(const struct training *training, struct causal *causal, struct arena *arena,
                     struct error *err)
{
    const struct candidates *columns = causal->columns;
    const struct dataset *people = &columns->people;
    struct performance nested, *own = &causal->regression.performance;
    double *fitted;
    if (!ARENA_NEW(arena, fitted, people->rows, err) ||
        !ARENA_NEW(arena, causal->chosen_in_fold, training->folds * columns->measures.count, err) ||
        !score_by_blanket(columns, &causal->discovery, NULL, people->rows, arena, fitted, err))
        return false;
    nested.fitted = fitted;
    if (!performance_estimate(training, people, learn, causal, 1, &nested, arena, err) ||
        !performance_estimate(&(struct training){0}, &causal->data, NULL, NULL, 1, own, arena, err))
        return false;
    for (size_t row = 0, kept = 0; nested.held_out && row < people->rows; row++)
        if (is_complete(columns, causal->predictors, causal->data.predictor_count, row))
            nested.held_out[kept++] = nested.held_out[row];
    own->held_out = nested.held_out;
    own->cross_validated = nested.cross_validated;
    own->corrected = nested.corrected;
    return true;
}

size_t causal_times_chosen(const struct causal *causal, size_t folds, size_t variable)
{
    size_t times = 0;
    for (size_t fold = 0; fold < folds; fold++)
        times += causal->chosen_in_fold[fold * causal->columns->measures.count + variable];
    return times;
}

static void note_findings(struct training *training, const struct causal *causal)
{
    const char *outcome = causal->data.outcome_name;
    struct buffer list = {0};
    for (size_t i = 0; training->folds && i < causal->data.predictor_count; i++)
        buffer_print(&list, "%s%s in %zu", i ? ", " : "", causal->data.predictors[i].name,
                     causal_times_chosen(causal, training->folds, causal->predictors[i]));
    if (list.size)
        training_note(training, "Of %zu folds, the graph chose %s.", training->folds,
                      buffer_string(&list));
    buffer_close(&list);
    if (causal->data.predictor_count == 0)
        training_note(training,
                      "No predictor was found: the graph ties no variable to %s, so this model "
                      "gives everyone the same result.",
                      outcome);
    else if (training->folds && !(causal->regression.performance.cross_validated.low > 0.5))
        training_note(training, "In cross-validation the method did no better than chance, so "
                                "these predictors may be noise.");
}

bool causal_train(struct training *training, const struct candidates *columns,
                  const struct causal_plan *plan, struct arena *arena, struct causal *causal,
                  struct error *err)
{
    *causal = (struct causal){columns, plan};
    const struct steps_problem problem = {columns->measures,    NULL,
                                          columns->people.rows, columns->people.events,
                                          training->seed,       training->threads};
    training_progress(training, "graph", 0, 1);
    if (!discover(&problem, OUTCOME_VARIABLE, plan->settings, arena, &causal->discovery, err) ||
        !ARENA_NEW(arena, causal->predictors, columns->measures.count, err))
        return false;
    const size_t count = list_blanket(&causal->discovery, causal->predictors);
    if (!candidates_dataset(training, columns, causal->predictors, count, arena, &causal->data,
                            err) ||
        !regression_fit(training, &causal->data, &plan->regression, arena, &causal->regression,
                        err) ||
        !validate(training, causal, arena, err))
        return false;
    note_findings(training, causal);
    return true;
}
