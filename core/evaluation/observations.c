#include "core/evaluation/observations.h"

void scores_describe(struct scores *scores, struct score_source source)
{
    const struct model *model = source.model;
    scores->source = source;
    if (!model)
        return;
    const struct output *output = &model->outputs[model->primary];
    scores->is_probability =
        output->type == OUTPUT_ABSOLUTE_RISK || output->type == OUTPUT_CASE_CONTROL_SCORE;
    scores->horizon_years = output->horizon_years;
    scores->band_count = model->bands.count;
    scores->band_names = model->bands.names;
    scores->cuts = model->bands.of == output->node ? model->bands.cuts : NULL;
}

const char *scores_name(const struct scores *scores)
{
    return scores->source.model ? scores->source.model->name : scores->source.column;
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
    part->rows = part->subgroup_count = 0;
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
