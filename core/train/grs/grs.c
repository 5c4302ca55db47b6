#include "core/train/grs/grs.h"

#include "core/train/regression.h"

#include <math.h>

const char *const grs_model_names[GRS_MODELS + 1] = {
    "cGRS", "wGRS1", "wGRS2", "PRFLR", "cGRS+fmc", "wGRS1+fmc", "wGRS2+fmc", "PRFLR+fmc", "fmc",
};
const char *const grs_score_names[GRS_REGRESSION] = {"count", "weighted", "genetic_relative_risk"};

double grs_log_mean_odds(const struct grs_selection *selection)
{
    double sum = 0;
    for (size_t k = 0; k < selection->count; k++) {
        const struct grs_variant *found = selection->selected[k];
        sum += 2 * log1p(found->variant.frequency * (found->odds_ratio.value - 1));
    }
    return sum;
}

void grs_scores(const struct grs_selection *selection, const double *copies,
                double scores[GRS_REGRESSION])
{
    double count = 0, weighted = 0, log_odds = 0;
    for (size_t k = 0; k < selection->count; k++) {
        const double ratio = selection->selected[k]->odds_ratio.value;
        count += copies[k];
        weighted += copies[k] * ratio;
        log_odds += copies[k] * log(ratio);
    }
    scores[GRS_COUNT] = count;
    scores[GRS_WEIGHTED] = weighted;
    scores[GRS_RELATIVE] = exp(log_odds - grs_log_mean_odds(selection));
}

/* A selection, with each summed score of every row of the study. */
struct columns {
    const struct dataset *data;
    const struct grs_selection *selection;
    double *scores[GRS_REGRESSION];
};

static bool add_up(struct columns *columns, struct arena *arena, struct error *err)
{
    const struct grs_selection *selection = columns->selection;
    for (size_t score = 0; score < GRS_REGRESSION; score++)
        if (!ARENA_NEW(arena, columns->scores[score], columns->data->rows, err))
            return false;
    for (size_t i = 0; i < columns->data->rows; i++) {
        double copies[GRS_MAX_VARIANTS], scores[GRS_REGRESSION];
        for (size_t k = 0; k < selection->count; k++)
            copies[k] = selection->selected[k]->copies[i];
        grs_scores(selection, copies, scores);
        for (size_t score = 0; score < GRS_REGRESSION; score++)
            columns->scores[score][i] = scores[score];
    }
    return true;
}

static bool design_of(const struct columns *columns, size_t model, struct arena *arena,
                      struct design *design, struct error *err)
{
    const struct design *family = &columns->data->design;
    const size_t variants = model == GRS_FAMILY_ALONE ? 0 : columns->selection->count;
    const size_t score = model % GRS_SCORES;
    const double **values;
    const char **names;
    if (!ARENA_NEW(arena, values, variants + family->columns, err) ||
        !ARENA_NEW(arena, names, variants + family->columns, err))
        return false;
    size_t count = 0;
    for (; score == GRS_REGRESSION && count < variants; count++) {
        values[count] = columns->selection->selected[count]->copies;
        names[count] = columns->selection->selected[count]->label;
    }
    if (score != GRS_REGRESSION && variants) {
        values[count] = columns->scores[score];
        names[count++] = grs_score_names[score];
    }
    for (size_t j = 0; model >= GRS_SCORES && j < family->columns; j++) {
        values[count] = family->values[j];
        names[count++] = family->names[j];
    }
    *design = (struct design){columns->data->rows, count, values, names};
    return true;
}

static bool score_models(const struct grs *grs, struct columns *columns, struct resample *sample,
                         double *scores, struct error *err)
{
    struct dataset data = grs->study.data;
    if (!add_up(columns, sample->scratch, err))
        return false;
    for (size_t model = 0; model < grs->model_count; model++)
        if (!design_of(columns, model, sample->scratch, &data.design, err) ||
            !regression_learn(&data, NULL, NULL, sample, scores + model * data.rows, err))
            return false;
    return true;
}

static bool learn(void *context, struct resample *sample, double *scores, struct error *err)
{
    const struct grs *grs = context;
    struct grs_selection selection;
    return grs_select(&grs->study, sample->train, sample->train_count, sample->scratch, &selection,
                      err) &&
           score_models(grs, &(struct columns){&grs->study.data, &selection}, sample, scores, err);
}

static void note_selection(struct training *training, const struct grs_selection *selection)
{
    if (selection->count == 0)
        training_note(training, "No variant was selected, so the model takes no genotypes.");
    if (selection->fates[FATE_OVER_LIMIT])
        training_note(training,
                      "%zu associated variants were not tried: only the strongest are, up to "
                      "--max-variants and one for every ten events.",
                      selection->fates[FATE_OVER_LIMIT]);
    for (size_t i = 0; i < selection->fitted_count; i++) {
        if (selection->fitted[i].fate == FATE_SEPARATES) {
            training_note(training,
                          "%zu variants, such as %s, were left out because they separate cases "
                          "from controls, which suggests a genotyping artefact.",
                          selection->fates[FATE_SEPARATES], selection->fitted[i].label);
            return;
        }
    }
}

bool grs_train(struct training *training, struct grs *grs, struct arena *arena, struct error *err)
{
    struct dataset data = grs->study.data;
    struct columns columns = {&grs->study.data, &grs->selection};
    size_t *rows;
    double *fitted;
    grs->model_count = data.predictor_count ? GRS_MODELS : GRS_SCORES;
    if (!ARENA_NEW(arena, rows, data.rows, err) ||
        !ARENA_NEW(arena, fitted, grs->model_count * data.rows, err))
        return false;
    for (size_t i = 0; i < data.rows; i++)
        rows[i] = i;
    struct resample everyone = {.train = rows, .train_count = data.rows, .scratch = arena};
    training_progress(training, "selection", 0, 1);
    if (!grs_select(&grs->study, rows, data.rows, arena, &grs->selection, err) ||
        !score_models(grs, &columns, &everyone, fitted, err) ||
        !design_of(&columns, grs->served, arena, &grs->design, err) ||
        !regression_check_events(training, &data, grs->design.columns, err) ||
        !fit_model(&(struct fit_problem){grs->design, data.response}, arena, &grs->fit, err))
        return false;
    note_selection(training, &grs->selection);
    fit_predict(&grs->fit, 0, &grs->design, NULL, data.rows, fitted + grs->served * data.rows);
    for (size_t model = 0; model < grs->model_count; model++)
        grs->performance[model].fitted = fitted + model * data.rows;
    data.design = grs->design;
    return outputs_make(training, &data, &grs->fit, &grs->plan, arena, &grs->outputs, err) &&
           performance_estimate(training, &data, learn, grs, grs->model_count, grs->performance,
                                arena, err);
}
