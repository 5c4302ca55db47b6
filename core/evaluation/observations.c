#include "core/evaluation/observations.h"

#include "core/base/number.h"
#include "core/stats/ranking.h"

static void describe_model(struct scores *scores, const struct model *model)
{
    const struct output *output = &model->outputs[model->primary];
    const bool is_survival = output->type == OUTPUT_SURVIVAL;
    const bool has_own_bands = model->bands.of == output->node;
    scores->is_probability = is_survival || output->type == OUTPUT_ABSOLUTE_RISK ||
                             output->type == OUTPUT_CASE_CONTROL_SCORE;
    scores->horizon_years = output->horizon_years;
    if (is_survival && has_own_bands)
        return; /* they run from high risk to low */
    scores->band_count = model->bands.count;
    scores->band_names = model->bands.names;
    scores->cuts = has_own_bands ? model->bands.cuts : NULL;
}

static bool label_by_hash(struct scores *scores, struct arena *arena, struct error *err)
{
    const struct model *model = scores->source.model;
    return !model ||
           (scores->label = arena_print(arena, err, "%s %.6s", model->name, model->sha256_hex));
}

bool observations_add_scores(struct observations *observations, struct score_source source,
                             struct arena *arena, struct error *err)
{
    struct scores *first = observations->scores, *added = first + observations->score_count++;
    added->source = source;
    added->label = source.model ? source.model->name : source.column;
    if (source.model)
        describe_model(added, source.model);
    if (source.version)
        return (added->label =
                    arena_print(arena, err, "%s v%lld", added->label, (long long)source.version));
    return added == first || strcmp(first->label, added->label) != 0 ||
           (label_by_hash(first, arena, err) && label_by_hash(added, arena, err));
}

/* A column of 0 and 1 alone is a test's result. */
static bool look_like_probabilities(const double *values, size_t count)
{
    bool between = false;
    for (size_t row = 0; row < count; row++) {
        if (values[row] < 0 || values[row] > 1)
            return false;
        between |= values[row] > 0 && values[row] < 1;
    }
    return between;
}

static bool band_by_cuts(struct scores *scores, size_t rows, const struct study *study,
                         struct arena *arena, struct error *err)
{
    const size_t count = study->cut_count;
    const char **names;
    if (!ARENA_NEW(arena, names, count + 1, err) || !ARENA_NEW(arena, scores->bands, rows, err))
        return false;
    for (size_t i = 0; i <= count; i++) {
        char from[NUMBER_TEXT_BYTES], to[NUMBER_TEXT_BYTES];
        number_format(study->cut_values[i ? i - 1 : 0], from);
        number_format(study->cut_values[i < count ? i : 0], to);
        names[i] = i == 0       ? arena_print(arena, err, "under %s", to)
                   : i == count ? arena_print(arena, err, "%s or more", from)
                                : arena_print(arena, err, "%s to under %s", from, to);
        if (!names[i])
            return false;
    }
    for (size_t row = 0; row < rows; row++)
        scores->bands[row] = group_of(scores->values[row], study->cut_values, count);
    scores->band_count = count + 1;
    scores->band_names = names;
    scores->cuts = study->cut_values;
    return true;
}

static bool has_a_band(const struct scores *scores, size_t rows)
{
    for (size_t row = 0; scores->bands && row < rows; row++)
        if (scores->bands[row] < (double)scores->band_count)
            return true;
    return false;
}

bool observations_complete(struct observations *observations, const struct study *study,
                           struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < observations->score_count; i++) {
        struct scores *scores = &observations->scores[i];
        if (!has_a_band(scores, observations->rows))
            scores->bands = NULL;
        if (!scores->source.model)
            scores->is_probability = study->declared_probability ||
                                     (!study->declared_index &&
                                      look_like_probabilities(scores->values, observations->rows));
    }
    if (!study->cut_count)
        return true;
    if (observations->scores[0].is_probability &&
        (study->cut_values[0] < 0 || study->cut_values[study->cut_count - 1] > 1))
        return fail(err, ERR_INVALID, "",
                    "%s is a probability, so %scuts must be from 0 to 1: 5%% is 0.05",
                    observations->scores[0].label, study->option_mark);
    return band_by_cuts(&observations->scores[0], observations->rows, study, arena, err);
}

double result_risk(const struct model *model, const struct result *result)
{
    const double value = result->outputs[model->primary];
    return model->outputs[model->primary].type == OUTPUT_SURVIVAL ? 1 - value : value;
}

size_t result_band(const struct model *model, const struct result *result)
{
    size_t band = 0;
    while (band < model->bands.count && model->bands.names[band] != result->band)
        band++;
    return band;
}

/* Replaces a column, if there is one, with a copy of some of its rows. */
static bool select_rows(double **column, const uint32_t *rows, size_t count, struct arena *arena,
                        struct error *err)
{
    const double *all = *column;
    if (all && !ARENA_NEW(arena, *column, count, err))
        return false;
    for (size_t i = 0; all && i < count; i++)
        (*column)[i] = all[rows[i]];
    return true;
}

bool observations_of_subgroup(const struct observations *all, size_t subgroup,
                              struct observations *part, struct arena *arena, struct error *err)
{
    uint32_t *rows;
    *part = *all;
    part->rows = part->subgroups.count = 0;
    part->subgroup = NULL;
    if (!ARENA_NEW(arena, rows, all->rows, err) || !ARENA_NEW(arena, part->outcome, all->rows, err))
        return false;
    for (uint32_t row = 0; row < all->rows; row++) {
        if (all->subgroup[row] == subgroup) {
            part->outcome[part->rows] = all->outcome[row];
            rows[part->rows++] = row;
        }
    }
    bool ok = select_rows(&part->time, rows, part->rows, arena, err);
    for (size_t i = 0; ok && i < part->score_count; i++)
        ok = select_rows(&part->scores[i].values, rows, part->rows, arena, err) &&
             select_rows(&part->scores[i].bands, rows, part->rows, arena, err);
    return ok;
}
