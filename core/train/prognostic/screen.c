#include "core/train/prognostic/screen.h"

#include "core/base/calendar.h"
#include "core/stats/distributions.h"
#include "core/stats/fit_select.h"
#include "core/train/prognostic/sam.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { FEWEST_IN_GROUP = 3, EVENTS_PER_GENE = 10, NO_GROUP = SAM_MAX_GROUPS };
enum outcome_group { OUTCOME_POOR, OUTCOME_MIDDLE, OUTCOME_GOOD };

/* The Weibull model takes the logarithm of time. */
static const double half_a_day = 0.5 / DAYS_A_YEAR;

const char *const contrast_names[CONTRAST_COUNT] = {
    "healthy_tumour", "normal_tumour", "healthy_normal_tumour", "poor_good", "poor_middle_good"};

/* The group that each tissue, or each outcome, is in. */
static const size_t contrast_groups[CONTRAST_COUNT][SAM_MAX_GROUPS] = {
    {1, NO_GROUP, 0}, {1, 0, NO_GROUP}, {2, 1, 0}, {0, NO_GROUP, 1}, {0, 1, 2}};

struct candidate {
    size_t probe;
    double z;
    const double *values;
};

struct run {
    const struct screen *screen;
    const size_t *rows;
    size_t row_count;
    struct arena *arena;
    struct signature *signature;
    bool *held_out;           /* by sample */
    size_t *members, *groups; /* the samples of the present step */
    size_t member_count;
    bool *passing; /* by probe */
    struct response response;
};

static void adjust(const struct run *run, size_t probe, const size_t *samples, size_t count,
                   double *values)
{
    const struct prognostic_study *study = run->screen->study;
    const double *measured = matrix_column(&study->expression, probe);
    for (size_t i = 0; i < count; i++)
        values[i] = combat_adjust(
            combat_line(&run->signature->combat, probe, study->batches.of_sample[samples[i]]),
            measured[samples[i]]);
}

static const double *adjust_patients(const struct run *run, size_t probe, struct error *err)
{
    double *values;
    if (ARENA_NEW(run->arena, values, run->screen->patients->rows, err))
        adjust(run, probe, run->screen->sample_of, run->screen->patients->rows, values);
    return values;
}

/* A batch of which a fold leaves one tumour goes unadjusted there. */
static bool remove_batch_effects(struct run *run, struct error *err)
{
    const struct prognostic_study *study = run->screen->study;
    size_t sizes[PREDICTOR_MAX_LEVELS] = {0}, all, count = 0;
    size_t *tumours = study_tumours(study, run->arena, &all, err);
    if (!tumours)
        return false;
    for (size_t i = 0; i < all; i++)
        sizes[study->batches.of_sample[tumours[i]]] += !run->held_out[tumours[i]];
    for (size_t i = 0; i < all; i++)
        if (!run->held_out[tumours[i]] && sizes[study->batches.of_sample[tumours[i]]] > 1)
            tumours[count++] = tumours[i];
    return combat_fit(&study->expression, &study->batches, tumours, count, run->arena,
                      &run->signature->combat, err);
}

/* Someone lost to follow-up before the second mark could be in any group. */
static size_t outcome_group(const struct screen *screen, size_t patient)
{
    const double months = 12 * screen->patients->response.times[patient];
    const double *marks = screen->settings->group_months;
    if (months > marks[1])
        return OUTCOME_GOOD;
    if (!screen->patients->events[patient])
        return NO_GROUP;
    return months < marks[0] ? OUTCOME_POOR : OUTCOME_MIDDLE;
}

static void add_member(struct run *run, enum contrast contrast, size_t sample, size_t kind,
                       size_t *sizes)
{
    const size_t group = kind == NO_GROUP ? NO_GROUP : contrast_groups[contrast][kind];
    if (group == NO_GROUP)
        return;
    run->members[run->member_count] = sample;
    run->groups[run->member_count++] = group;
    sizes[group]++;
}

/* Returns the number of groups, or 0 if one is too small. */
static size_t form_groups(struct run *run, enum contrast contrast)
{
    const struct screen *screen = run->screen;
    const double *tissues = screen->study->facts[FACT_TISSUE];
    const size_t groups = contrast == ALL_TISSUES || contrast == ALL_OUTCOMES ? 3 : 2;
    size_t sizes[SAM_MAX_GROUPS] = {0};
    run->member_count = 0;
    for (size_t sample = 0; contrast < POOR_GOOD && sample < screen->study->expression.rows;
         sample++)
        if (!run->held_out[sample] && !isnan(tissues[sample]))
            add_member(run, contrast, sample, (size_t)tissues[sample], sizes);
    for (size_t i = 0; contrast >= POOR_GOOD && i < run->row_count; i++)
        add_member(run, contrast, screen->sample_of[run->rows[i]],
                   outcome_group(screen, run->rows[i]), sizes);
    for (size_t group = 0; group < groups; group++)
        if (sizes[group] < FEWEST_IN_GROUP)
            return 0;
    return groups;
}

static void read_members(const void *context, size_t probe, double *values)
{
    const struct run *run = context;
    adjust(run, probe, run->members, run->member_count, values);
}

static bool compare_groups(struct run *run, enum contrast contrast, struct random *random,
                           struct error *err)
{
    const struct screen *screen = run->screen;
    const size_t groups = form_groups(run, contrast), probes = screen->study->expression.columns;
    const struct sam_data data = {probes,      run->member_count, groups,
                                  run->groups, read_members,      run};
    struct sam sam;
    if (!groups)
        return true;
    if (!sam_run(screen->algebra, &data, screen->settings->permutations, random, run->arena, &sam,
                 err))
        return false;
    run->signature->compared[contrast] = true;
    for (size_t probe = 0; probe < probes; probe++) {
        const bool called = sam.q_values[probe] <= screen->settings->fdr;
        run->signature->called[contrast] += called;
        run->passing[probe] &= called;
    }
    return true;
}

static bool test_alone(const struct run *run, struct candidate *candidate, struct error *err)
{
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    const struct fit_problem problem = {{run->screen->patients->rows, 1, &candidate->values},
                                        run->response,
                                        run->rows,
                                        run->row_count,
                                        .lenient = true};
    struct fit fit;
    const bool fitted = fit_model(&problem, &scratch, &fit, err);
    if (fitted) {
        const size_t index = fit_index(&fit, 0, 0);
        candidate->z = fabs(fit.coefficients[index]) / fit_standard_error(&fit, index);
    }
    arena_close(&scratch);
    return fitted;
}

static int compare_strength(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->z != b->z)
        return a->z > b->z ? -1 : 1;
    return (a->probe > b->probe) - (a->probe < b->probe);
}

static bool has_gene(const struct prognostic_study *study, const struct candidate *candidates,
                     size_t count, size_t probe)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(study->genes[candidates[i].probe], study->genes[probe]) == 0)
            return true;
    return false;
}

/* Lists each prognostic gene's best probe, strongest first. */
static bool screen_alone(struct run *run, struct candidate *candidates, struct error *err)
{
    const struct screen *screen = run->screen;
    struct signature *signature = run->signature;
    size_t count = 0;
    double *values;
    if (!ARENA_NEW(run->arena, values, screen->patients->rows, err))
        return false;
    for (size_t probe = 0; probe < screen->study->expression.columns; probe++) {
        if (!run->passing[probe])
            continue;
        signature->common_probes++;
        adjust(run, probe, screen->sample_of, screen->patients->rows, values);
        candidates[count] = (struct candidate){probe, .values = values};
        if (!test_alone(run, &candidates[count], err))
            return false;
        count += normal_two_sided_p(candidates[count].z) < screen->settings->screen_p;
    }
    qsort(candidates, count, sizeof *candidates, compare_strength);
    for (size_t i = 0; i < count; i++)
        if (!has_gene(screen->study, candidates, signature->prognostic_genes, candidates[i].probe))
            candidates[signature->prognostic_genes++] = candidates[i];
    return true;
}

static bool take_probe(const struct run *run, size_t probe, struct error *err)
{
    struct signature *signature = run->signature;
    signature->probes[signature->count] = probe;
    return (signature->values[signature->count++] = adjust_patients(run, probe, err));
}

/* Age and stage stay in, so that a gene must add to them. */
static bool screen_together(const struct run *run, const struct candidate *candidates,
                            struct error *err)
{
    const struct screen *screen = run->screen;
    const struct design *clinical = &screen->patients->design;
    struct signature *signature = run->signature;
    const double *columns[SCREEN_MAX_GENES + NAMED_FACTS];
    bool forced[COUNT_OF(columns)] = {0}, kept[COUNT_OF(columns)];
    size_t events = 0;
    for (size_t i = 0; i < run->row_count; i++)
        events += screen->patients->events[run->rows[i]];
    for (size_t j = 0; j < signature->prognostic_genes && j < screen->settings->max_genes &&
                       j * EVENTS_PER_GENE < events;
         j++) {
        if (!take_probe(run, candidates[j].probe, err))
            return false;
        columns[j] = signature->values[j];
    }
    const size_t genes = signature->count, width = genes + clinical->columns;
    for (size_t j = genes; j < width; j++) {
        columns[j] = clinical->values[j - genes];
        forced[j] = true;
    }
    const struct fit_problem problem = {
        {clinical->rows, width, columns}, run->response, run->rows, run->row_count};
    if (genes && !fit_backward(&problem,
                               &(struct selection){NULL, width, forced, screen->settings->select_p},
                               kept, NULL, err))
        return false;
    signature->count = 0;
    for (size_t j = 0; j < genes; j++) {
        signature->probes[signature->count] = signature->probes[j];
        signature->values[signature->count] = signature->values[j];
        signature->count += kept[j];
    }
    return true;
}

static bool choose_genes(struct run *run, struct random *random, struct error *err)
{
    const struct prognostic_study *study = run->screen->study;
    const struct dataset *patients = run->screen->patients;
    struct candidate *candidates;
    double *times;
    if (!ARENA_NEW(run->arena, run->members, study->expression.rows, err) ||
        !ARENA_NEW(run->arena, run->groups, study->expression.rows, err) ||
        !ARENA_NEW(run->arena, run->passing, study->expression.columns, err) ||
        !ARENA_NEW(run->arena, candidates, study->expression.columns, err) ||
        !ARENA_NEW(run->arena, times, patients->rows, err))
        return false;
    for (size_t i = 0; i < patients->rows; i++)
        times[i] = fmax(patients->response.times[i], half_a_day);
    run->response = (struct response){FIT_WEIBULL, patients->response.values, times};
    for (size_t probe = 0; probe < study->expression.columns; probe++)
        run->passing[probe] = study->genes[probe] && !run->signature->combat.constant_in[probe];
    for (enum contrast contrast = 0; contrast < CONTRAST_COUNT; contrast++)
        if (!compare_groups(run, contrast, random, err))
            return false;
    /* Without an outcome group, nothing would hold the false discoveries down. */
    return !run->signature->compared[POOR_GOOD] ||
           (screen_alone(run, candidates, err) && screen_together(run, candidates, err));
}

bool screen_run(const struct screen *screen, const size_t *rows, size_t count,
                struct random *random, struct arena *arena, struct signature *signature,
                struct error *err)
{
    struct run run = {screen, rows, count, arena, signature};
    *signature = (struct signature){0};
    if (!ARENA_NEW(arena, run.held_out, screen->study->expression.rows, err))
        return false;
    for (size_t i = 0; i < screen->patients->rows; i++)
        run.held_out[screen->sample_of[i]] = true;
    for (size_t i = 0; i < count; i++)
        run.held_out[screen->sample_of[rows[i]]] = false;
    if (!remove_batch_effects(&run, err))
        return false;
    for (size_t j = 0; j < screen->fixed_count; j++)
        if (!take_probe(&run, screen->fixed_probes[j], err))
            return false;
    return screen->fixed_count || choose_genes(&run, random, err);
}
