/* Every search here walks along lines: one number varies and the others stay. A line's models are
 * nested, which makes them cheap. The last model has three numbers, p, q and r. By default they
 * take turns until none can do better; the exhaustive search walks every line of the cube. */
#include "core/train/pathway/sizes.h"

#include "core/base/parallel.h"

#include <stdatomic.h>

/* A multinomial model of more columns than a quarter of the rarest subtype's cases is unstable. */
enum { CASES_PER_COLUMN = 4, EVERY_SNP_UP_TO = 10 };

static const double training_share = 0.8;

struct line {
    struct rung_size *sizes; /* growing */
    size_t count;
    size_t first; /* the projection to put first, so that the one that varies is last */
    double *aucs; /* split × count + step */
};

struct fitted_split {
    struct arena arena;
    struct split split;
    struct projection projections[PROJECTION_COUNT];
};

struct search {
    const struct ladder_settings *settings;
    const struct predictors *predictors;
    struct people people;
    size_t max_components, max_snps;
    struct fitted_split *splits;
    struct line lines[RUNG_COUNT];
    atomic_size_t done;
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void set_limits(struct search *search)
{
    size_t counts[DISEASE_COUNT] = {0}, rarest = SIZE_MAX;
    for (size_t i = 0; i < search->people.count; i++)
        counts[search->predictors->disease[search->people.rows[i]]]++;
    for (size_t disease = 0; disease < DISEASE_COUNT; disease++)
        rarest = least(rarest, counts[disease]);
    const size_t columns = rarest / CASES_PER_COLUMN;
    search->max_snps =
        least(least(search->settings->max_snps, columns), search->predictors->snps.columns / 2);
    search->max_components =
        least(search->settings->max_components, columns > SET_COUNT ? columns / SET_COUNT : 1);
}

/* Past the first few, the default search takes SNP counts a sixth apart. */
static void lay_snp_line(const struct search *search, bool interact, struct line *line)
{
    for (size_t snps = least(1, search->max_snps);;) {
        line->sizes[line->count++] = (struct rung_size){snps, interact};
        if (snps == search->max_snps)
            return;
        const bool every = search->settings->exhaustive || snps < EVERY_SNP_UP_TO;
        snps = least(snps + (every ? 1 : snps / 6), search->max_snps);
    }
}

static void lay_component_line(const struct search *search, struct rung_size through,
                               size_t projection, struct line *line)
{
    line->first = projection + 1;
    for (line->count = 0; line->count < search->max_components; line->count++) {
        through.components[projection] = line->count + 1;
        line->sizes[line->count] = through;
    }
}

static bool lay_lines(struct search *search, struct arena *arena, struct error *err)
{
    struct line *lines = search->lines;
    const size_t steps = search->max_snps + search->max_components;
    for (size_t rung = RUNG_SNPS; rung < RUNG_COUNT; rung++)
        if (!ARENA_NEW(arena, lines[rung].sizes, steps, err) ||
            !ARENA_NEW(arena, lines[rung].aucs, steps * search->settings->resamplings, err))
            return false;
    lay_snp_line(search, false, &lines[RUNG_SNPS]);
    lay_snp_line(search, true, &lines[RUNG_SNPS_BY_SMOKING]);
    lay_component_line(search, (struct rung_size){0}, PROJECTION_PLAIN, &lines[RUNG_PATHWAYS]);
    lay_component_line(search, (struct rung_size){0}, SET_OVERALL,
                       &lines[RUNG_PATHWAYS_BY_SMOKING]);
    return true;
}

static bool walk(const struct search *search, const struct line *line, size_t index,
                 struct error *err)
{
    const struct fitted_split *split = &search->splits[index];
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct nested_models models = {.outcome = search->predictors->is_case, .count = line->count};
    size_t *widths;
    bool walked = ARENA_NEW(&arena, widths, line->count, err) &&
                  rung_design(search->predictors, &line->sizes[line->count - 1], split->projections,
                              line->first, &arena, &models.design, err);
    for (size_t step = 0; walked && step < line->count; step++)
        widths[step] = rung_width(&line->sizes[step], split->projections);
    models.widths = widths;
    walked = walked && nested_aucs(search->settings->algebra, &models, &split->split,
                                   line->aucs + index * line->count, err);
    arena_close(&arena);
    return walked;
}

static bool fit_split(void *context, struct resample *sample, struct error *err)
{
    struct search *search = context;
    const struct ladder_settings *settings = search->settings;
    struct fitted_split *split = &search->splits[sample->index];
    split->arena.budget = ARENA_UNLIMITED;
    if (!people_split(search->people, sample, &split->arena, &split->split, err))
        return false;
    const struct projection_plan plan = {settings->algebra,  search->predictors,
                                         split->split.train, split->split.train_count,
                                         settings->filter_p, search->max_components};
    if (!projections_fit(&plan, &split->arena, split->projections, err))
        return false;
    for (size_t rung = RUNG_SNPS; rung < RUNG_SUBTYPES; rung++)
        if (!walk(search, &search->lines[rung], sample->index, err))
            return false;
    training_progress(settings->training, "resampling", ++search->done, settings->resamplings);
    return true;
}

struct best {
    struct rung_size size;
    double total_auc;
};

/* True if the line has a better size. Of equals, the smallest wins. */
static bool improve(const struct search *search, const struct line *line, struct best *best)
{
    /* Fits end a little short of the maximum, so one model's AUC can differ between lines. */
    const double margin = 1e-6 * (double)search->settings->resamplings;
    bool improved = false;
    for (size_t step = 0; step < line->count; step++) {
        double total = 0;
        for (size_t split = 0; split < search->settings->resamplings; split++)
            total += line->aucs[split * line->count + step];
        if (total > best->total_auc + margin) {
            *best = (struct best){line->sizes[step], total};
            improved = true;
        }
    }
    return improved;
}

static bool walk_last_rung(void *context, size_t index, size_t worker, struct error *err)
{
    const struct search *search = context;
    (void)worker;
    return walk(search, &search->lines[RUNG_SUBTYPES], index, err);
}

static bool walk_through(struct search *search, struct rung_size through, size_t set,
                         struct error *err)
{
    lay_component_line(search, through, set, &search->lines[RUNG_SUBTYPES]);
    return parallel_for(search->settings->resamplings, search->settings->training->threads,
                        walk_last_rung, search, err);
}

static bool take_turns(struct search *search, struct best *best, struct error *err)
{
    for (size_t set = SET_ADENOCARCINOMA, settled = 0; settled < SET_COUNT;
         set = (set + 1) % SET_COUNT) {
        if (!walk_through(search, best->size, set, err))
            return false;
        settled = improve(search, &search->lines[RUNG_SUBTYPES], best) ? 1 : settled + 1;
    }
    return true;
}

static bool try_all(struct search *search, struct best *best, struct error *err)
{
    const size_t side = search->max_components;
    for (size_t p = 1; p <= side; p++) {
        for (size_t q = 1; q <= side; q++) {
            if (!walk_through(search, (struct rung_size){.components = {p, q}}, SET_SQUAMOUS, err))
                return false;
            improve(search, &search->lines[RUNG_SUBTYPES], best);
        }
        training_progress(search->settings->training, "searching p, q and r", p, side);
    }
    return true;
}

static bool choose(struct search *search, struct rung_size sizes[RUNG_COUNT], struct error *err)
{
    sizes[RUNG_CLINICAL] = (struct rung_size){0};
    for (size_t rung = RUNG_SNPS; rung < RUNG_SUBTYPES; rung++) {
        struct best best = {.total_auc = -1};
        improve(search, &search->lines[rung], &best);
        sizes[rung] = best.size;
    }
    struct best best = {sizes[RUNG_PATHWAYS_BY_SMOKING], -1};
    best.size.components[SET_SQUAMOUS] = 1;
    if (!(search->settings->exhaustive ? try_all : take_turns)(search, &best, err))
        return false;
    sizes[RUNG_SUBTYPES] = best.size;
    return true;
}

bool sizes_search(const struct ladder_settings *settings, const struct predictors *predictors,
                  struct people people, struct rung_size sizes[RUNG_COUNT], struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct search search = {settings, predictors, people};
    const struct resampling plan = {RESAMPLE_SPLIT, .repeats = settings->resamplings,
                                    .fraction = training_share, .seed = settings->training->seed,
                                    .threads = settings->training->threads};
    set_limits(&search);
    const bool found = ARENA_NEW(&arena, search.splits, settings->resamplings, err) &&
                       lay_lines(&search, &arena, err) &&
                       people_resample(predictors, people, plan, fit_split, &search, err) &&
                       choose(&search, sizes, err);
    for (size_t i = 0; search.splits && i < settings->resamplings; i++)
        arena_close(&search.splits[i].arena);
    arena_close(&arena);
    return found;
}
