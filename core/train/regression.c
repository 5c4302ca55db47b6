#include "core/train/regression.h"

#include "core/stats/fit_select.h"

enum { LEAST_EVENTS_PER_TERM = 2, ADVISED_EVENTS_PER_TERM = 10 };

bool regression_check_events(struct training *training, const struct dataset *data, size_t terms,
                             struct error *err)
{
    const size_t events = dataset_information(data);
    const char *what = events == data->event_count ? "events" : "people without the outcome";
    if (events < LEAST_EVENTS_PER_TERM * terms)
        return fail(err, ERR_INVALID, "",
                    "too few events: %zu %s cannot support %zu terms; use %zu terms or fewer",
                    events, what, terms, events / LEAST_EVENTS_PER_TERM);
    if (events < ADVISED_EVENTS_PER_TERM * terms)
        training_note(
            training,
            "There are only %zu %s for %zu terms, so the predictions are likely to be too "
            "extreme.",
            events, what, terms);
    return true;
}

static bool select_predictors(const struct regression *regression, const struct resample *sample,
                              bool *kept, double *p, struct error *err)
{
    const struct dataset *data = regression->candidates;
    const struct fit_problem problem = {data->design, data->response, sample ? sample->train : NULL,
                                        sample ? sample->train_count : 0};
    const struct selection selection = {data->predictor_of, data->predictor_count,
                                        regression->plan->forced, regression->plan->select_above};
    return fit_backward(&problem, &selection, kept, p, err);
}

static bool choose_data(struct training *training, struct regression *regression,
                        struct arena *arena, struct error *err)
{
    const struct dataset *candidates = regression->candidates;
    regression->data = *candidates;
    if (!ARENA_NEW(arena, regression->kept, candidates->predictor_count, err))
        return false;
    for (size_t i = 0; i < candidates->predictor_count; i++)
        regression->kept[i] = true;
    if (!regression->plan->select_above)
        return true;
    training_progress(training, "selection", 0, 1);
    if (!ARENA_NEW(arena, regression->selection_p, candidates->predictor_count, err) ||
        !select_predictors(regression, NULL, regression->kept, regression->selection_p, err) ||
        !dataset_keep(candidates, regression->kept, arena, &regression->data, err))
        return false;
    if (regression->data.predictor_count == 0)
        training_note(training, "Selection kept no predictor, so everyone gets the same result.");
    return true;
}

static bool is_in_reference(const struct dataset *data, size_t first, size_t end, size_t row)
{
    for (size_t j = first; j < end; j++)
        if (data->design.values[j][row] != 0)
            return false;
    return true;
}

/* A reference group has no term of its own, so the fit would blame an innocent one. */
static bool check_references(const struct dataset *data, struct error *err)
{
    for (size_t first = 0, end = 0; first < data->design.columns; first = end) {
        const struct predictor *predictor = &data->predictors[data->predictor_of[first]];
        while (end < data->design.columns && data->predictor_of[end] == data->predictor_of[first])
            end++;
        if (!data->terms[first].indicator)
            continue;
        size_t people[2] = {0}, member = 0;
        for (size_t row = 0; row < data->rows; row++)
            if (is_in_reference(data, first, end, row))
                people[data->events[member = row]]++;
        if (!people[1] || (!people[0] && !data->response.times))
            return fail(
                err, ERR_INVALID, "",
                "'%s' separates the outcomes: %s in its reference group (%s) has the outcome, so "
                "the other weights would be infinite; merge that group with another",
                predictor->name, people[1] ? "everyone" : "nobody",
                predictor->bin_count ? "the first bin"
                                     : predictor->levels[(size_t)predictor->values[member]]);
    }
    return true;
}

bool regression_fit(struct training *training, const struct dataset *candidates,
                    const struct regression_plan *plan, struct arena *arena,
                    struct regression *regression, struct error *err)
{
    *regression = (struct regression){plan, candidates};
    const struct dataset *data = &regression->data;
    double *fitted;
    if (!regression_check_events(training, candidates, candidates->design.columns, err) ||
        !choose_data(training, regression, arena, err) || !check_references(data, err) ||
        !fit_model(&(struct fit_problem){data->design, data->response}, arena, &regression->fit,
                   err) ||
        !ARENA_NEW(arena, fitted, data->rows, err))
        return false;
    fit_predict(&regression->fit, 0, &data->design, NULL, data->rows, fitted);
    regression->performance.fitted = fitted;
    return outputs_make(training, data, &regression->fit, &plan->outputs, arena,
                        &regression->outputs, err);
}

bool regression_learn(const struct dataset *data, const bool *kept, const double *start,
                      struct resample *sample, double *scores, struct error *err)
{
    const double *columns[DATASET_MAX_TERMS];
    const char *names[DATASET_MAX_TERMS];
    struct fit_problem problem = {{data->rows, 0, columns, names},
                                  data->response,
                                  sample->train,
                                  sample->train_count,
                                  data->offset,
                                  start,
                                  .lenient = true,
                                  .skip_covariance = true};
    for (size_t j = 0; j < data->design.columns; j++) {
        if (!kept || kept[data->predictor_of[j]]) {
            names[problem.design.columns] = data->design.names[j];
            columns[problem.design.columns++] = data->design.values[j];
        }
    }
    struct fit fit;
    if (!fit_model(&problem, sample->scratch, &fit, err))
        return false;
    fit_predict(&fit, 0, &problem.design, NULL, data->rows, scores);
    for (size_t i = 0; data->offset && i < data->rows; i++)
        scores[i] += data->offset[i];
    /* A Cox predictor has no intercept to keep the samples' scores on one scale. */
    double centre = 0;
    for (size_t i = 0; fit.family == FIT_COX && i < sample->train_count; i++)
        centre += scores[sample->train[i]] / (double)sample->train_count;
    for (size_t i = 0; i < data->rows; i++)
        scores[i] -= centre;
    return true;
}

/* Starting from the final coefficients leaks nothing: the maximum is the same from anywhere. */
static bool learn(void *context, struct resample *sample, double *scores, struct error *err)
{
    const struct regression *regression = context;
    const struct dataset *data = regression->candidates;
    if (!regression->plan->select_above)
        return regression_learn(data, NULL, regression->fit.coefficients, sample, scores, err);
    bool *kept;
    return ARENA_NEW(sample->scratch, kept, data->predictor_count, err) &&
           select_predictors(regression, sample, kept, NULL, err) &&
           regression_learn(data, kept, NULL, sample, scores, err);
}

bool regression_validate(const struct training *training, struct regression *regression,
                         struct arena *arena, struct error *err)
{
    return performance_estimate(training, regression->candidates, learn, regression, 1,
                                &regression->performance, arena, err);
}
