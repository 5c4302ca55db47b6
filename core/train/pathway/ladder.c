#include "core/train/pathway/ladder.h"

#include <stdlib.h>

const char *const rung_titles[RUNG_COUNT] = {
    "Age, sex and pack-years",
    "With the top independent SNPs",
    "With those SNPs and their products with pack-years",
    "With components of overall pathways",
    "With components of those and their products with pack-years",
    "With the same for adenocarcinoma and squamous pathways too",
};

size_t rung_components(const struct rung_size *size, const struct projection *projections,
                       size_t projection)
{
    const size_t wanted = size->components[projection];
    const size_t available = projections[projection].scores.columns;
    return wanted < available ? wanted : available;
}

size_t rung_width(const struct rung_size *size, const struct projection *projections)
{
    size_t width = CLINICAL_COUNT + size->snps * (size->snps_interact ? 2 : 1);
    for (size_t projection = 0; projection < PROJECTION_COUNT; projection++)
        width += rung_components(size, projections, projection);
    return width;
}

bool rung_design(const struct predictors *predictors, const struct rung_size *size,
                 const struct projection *projections, size_t first, struct arena *arena,
                 struct design *design, struct error *err)
{
    const double **columns;
    if (!ARENA_NEW(arena, columns, rung_width(size, projections), err))
        return false;
    size_t count = 0;
    for (size_t j = 0; j < CLINICAL_COUNT; j++)
        columns[count++] = matrix_column(&predictors->clinical, j);
    for (size_t j = 0; j < 2 * size->snps; j += size->snps_interact ? 1 : 2)
        columns[count++] = matrix_column(&predictors->snps, j);
    for (size_t turn = 0; turn < PROJECTION_COUNT; turn++) {
        const size_t projection = (first + turn) % PROJECTION_COUNT;
        for (size_t j = 0; j < rung_components(size, projections, projection); j++)
            columns[count++] = matrix_column(&projections[projection].scores, j);
    }
    *design = (struct design){predictors->clinical.rows, count, columns};
    return true;
}

bool people_resample(const struct predictors *predictors, struct people people,
                     struct resampling plan, resampling_task *task, void *context,
                     struct error *err)
{
    uint8_t *strata = malloc(people.count);
    if (!strata)
        return fail_memory(err);
    for (size_t i = 0; i < people.count; i++)
        strata[i] = predictors->disease[people.rows[i]];
    plan.rows = people.count;
    plan.strata = strata;
    const bool done = resampling_run(&plan, task, context, err);
    free(strata);
    return done;
}

bool people_split(struct people people, const struct resample *sample, struct arena *arena,
                  struct split *split, struct error *err)
{
    size_t *rows;
    if (!ARENA_NEW(arena, rows, people.count, err))
        return false;
    *split =
        (struct split){rows, rows + sample->train_count, sample->train_count, sample->test_count};
    for (size_t i = 0; i < sample->train_count; i++)
        rows[i] = people.rows[sample->train[i]];
    for (size_t i = 0; i < sample->test_count; i++)
        rows[sample->train_count + i] = people.rows[sample->test[i]];
    return true;
}
