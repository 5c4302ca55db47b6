#include "core/train/pathway/projection.h"

#include "core/stats/distributions.h"
#include "core/stats/lanes.h"

#include <math.h>

/* Weights by person, so that a group's sums are products over a whole column. */
struct group {
    double size;
    double *member, *smoked, *smoked_squared; /* 1, pack-years and their square; 0 for others */
};

struct sums {
    double values, squares;
};

static bool make_group(const struct projection_plan *plan, uint8_t is_case, struct arena *arena,
                       struct group *group, struct error *err)
{
    const struct matrix *clinical = &plan->predictors->clinical;
    const double *pack_years = matrix_column(clinical, CLINICAL_PACK_YEARS);
    if (!ARENA_NEW(arena, group->member, clinical->rows, err) ||
        !ARENA_NEW(arena, group->smoked, clinical->rows, err) ||
        !ARENA_NEW(arena, group->smoked_squared, clinical->rows, err))
        return false;
    for (const size_t *row = plan->rows; row < plan->rows + plan->row_count; row++) {
        if (plan->predictors->is_case[*row] != is_case)
            continue;
        group->size++;
        group->member[*row] = 1;
        group->smoked[*row] = pack_years[*row];
        group->smoked_squared[*row] = pack_years[*row] * pack_years[*row];
    }
    return true;
}

/* Of the effect, then of its product with pack-years. */
WIDE static void sum_group(const struct group *group, const double *effect, size_t count,
                           struct sums sums[2])
{
    lanes plain = {0}, plain_squares = {0}, smoked = {0}, smoked_squares = {0};
    size_t i = 0;
    for (; count - i >= LANES; i += LANES) {
        const lanes value = LANES_AT(effect + i), square = value * value;
        plain += value * LANES_AT(group->member + i);
        plain_squares += square * LANES_AT(group->member + i);
        smoked += value * LANES_AT(group->smoked + i);
        smoked_squares += square * LANES_AT(group->smoked_squared + i);
    }
    sums[0] = (struct sums){LANES_SUM(plain), LANES_SUM(plain_squares)};
    sums[1] = (struct sums){LANES_SUM(smoked), LANES_SUM(smoked_squares)};
    for (; i < count; i++) {
        sums[0].values += effect[i] * group->member[i];
        sums[0].squares += effect[i] * effect[i] * group->member[i];
        sums[1].values += effect[i] * group->smoked[i];
        sums[1].squares += effect[i] * effect[i] * group->smoked_squared[i];
    }
}

/* Welch's t-test: a product with pack-years varies far more among cases, who smoked more. */
static double welch_p(const struct group groups[2], struct sums controls, struct sums cases)
{
    const struct sums sums[] = {controls, cases};
    double means[2], variance = 0, spread = 0;
    for (size_t g = 0; g < 2; g++) {
        const double n = groups[g].size;
        means[g] = sums[g].values / n;
        const double of_mean = (sums[g].squares / n - means[g] * means[g]) / (n - 1);
        variance += of_mean;
        spread += of_mean * of_mean / (n - 1);
    }
    if (!(variance > 1e-12 * (means[0] * means[0] + means[1] * means[1])))
        return 1;
    return t_two_sided_p((means[1] - means[0]) / sqrt(variance), variance * variance / spread);
}

/* Lists the features that pass, those without interaction first, and counts each kind. */
static void filter(const struct projection_plan *plan, const struct group groups[2],
                   const struct matrix *effects, struct feature *features, size_t counts[2])
{
    struct feature *interactions = features + effects->columns;
    for (size_t pathway = 0; pathway < effects->columns; pathway++) {
        struct sums controls[2], cases[2];
        sum_group(&groups[0], matrix_column(effects, pathway), effects->rows, controls);
        sum_group(&groups[1], matrix_column(effects, pathway), effects->rows, cases);
        if (welch_p(groups, controls[0], cases[0]) < plan->filter_p)
            features[counts[0]++] = (struct feature){pathway, false};
        if (welch_p(groups, controls[1], cases[1]) < plan->filter_p)
            interactions[counts[1]++] = (struct feature){pathway, true};
    }
    for (size_t i = 0; i < counts[1]; i++)
        features[counts[0] + i] = interactions[i];
}

/* With `rows` NULL, of everyone. */
static void gather(const struct predictors *predictors, const struct matrix *effects,
                   const struct feature *features, const size_t *rows, const struct matrix *into)
{
    const double *pack_years = matrix_column(&predictors->clinical, CLINICAL_PACK_YEARS);
    for (size_t j = 0; j < into->columns; j++) {
        const double *effect = matrix_column(effects, features[j].pathway);
        double *column = matrix_column(into, j);
        for (size_t i = 0; i < into->rows; i++) {
            const size_t row = rows ? rows[i] : i;
            column[i] = features[j].interacts ? effect[row] * pack_years[row] : effect[row];
        }
    }
}

static bool project(const struct projection_plan *plan, const struct matrix *effects, size_t count,
                    struct arena *arena, struct projection *projection, struct error *err)
{
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    struct matrix everyone;
    bool done = MATRIX_NEW(&scratch, everyone, effects->rows, count, err);
    if (done) {
        const struct matrix training = {everyone.values, plan->row_count, count};
        gather(plan->predictors, effects, projection->features, plan->rows, &training);
        done = pca_fit(plan->algebra, &training, plan->components, arena, &projection->pca, err) &&
               MATRIX_NEW(arena, projection->scores, effects->rows,
                          projection->pca.loadings.columns, err);
    }
    if (done) {
        gather(plan->predictors, effects, projection->features, NULL, &everyone);
        pca_standardise(&projection->pca, &everyone);
        algebra_multiply(plan->algebra, AS_STORED, &everyone, &projection->pca.loadings,
                         &projection->scores);
    }
    arena_close(&scratch);
    return done;
}

bool projections_fit(const struct projection_plan *plan, struct arena *arena,
                     struct projection projections[PROJECTION_COUNT], struct error *err)
{
    struct group groups[2] = {0};
    if (!make_group(plan, 0, arena, &groups[0], err) ||
        !make_group(plan, 1, arena, &groups[1], err))
        return false;
    for (size_t set = 0; set < SET_COUNT; set++) {
        const struct matrix *effects = &plan->predictors->effects[set];
        size_t counts[2] = {0};
        if (!ARENA_NEW(arena, projections[set].features, 2 * effects->columns, err))
            return false;
        filter(plan, groups, effects, projections[set].features, counts);
        if (!project(plan, effects, counts[0] + counts[1], arena, &projections[set], err))
            return false;
        if (set != SET_OVERALL)
            continue;
        projections[PROJECTION_PLAIN].features = projections[set].features;
        if (!project(plan, effects, counts[0], arena, &projections[PROJECTION_PLAIN], err))
            return false;
    }
    return true;
}
