/* Proximal gradient with Barzilai-Borwein steps (Wright, Nowak and Figueiredo's SpaRSA), over a
 * working set of pairs. The set grows until no pair outside it would gain by an edge. */
#include "core/train/causal/pseudolikelihood.h"

#include "core/stats/lanes.h"

#include <math.h>
#include <string.h>

enum { MAX_EVALUATIONS = 2000, MAX_ROUNDS = 50, REMEMBERED = 5 };

static const double NEARLY = 0.85; /* of its penalty: a pair this close joins the working set */
static const double LEAST_STEP = 1e-8, MOST_STEP = 1e3;

struct entry {
    size_t at, mirror; /* in mgm->weights; the same for an intercept */
};

/* Entries that are penalised together. */
struct group {
    size_t first, count;
    double penalty;
};

struct solver {
    struct mgm *mgm;
    const double *penalties;
    struct arena arena;
    bool *working; /* for each pair */
    struct feature_list *used, all;
    struct entry *entries;
    struct group *groups;
    size_t entry_count, group_count;
    double *point, *gradient, *trial, *work;
};

static double penalty_of(const struct solver *solver, size_t a, size_t b)
{
    const struct sampled *variables = solver->mgm->sample->variables;
    return solver->penalties[(variables[a].classes > 0) + (variables[b].classes > 0)];
}

/* The norm of a pair's block in the sum of a matrix and its transpose. */
static double block_norm(const struct sample *sample, const double *matrix, size_t a, size_t b)
{
    const struct sampled *left = &sample->variables[a], *right = &sample->variables[b];
    double squares = 0;
    for (size_t i = left->first; i < left->first + left->width; i++) {
        for (size_t j = right->first; j < right->first + right->width; j++) {
            const double sum = matrix[i * sample->width + j] + matrix[j * sample->width + i];
            squares += sum * sum;
        }
    }
    return sqrt(squares);
}

double mgm_strength(const struct mgm *mgm, size_t a, size_t b)
{
    return block_norm(mgm->sample, mgm->weights, a, b) / 2;
}

void mgm_edges(const struct mgm *mgm, bool *joined)
{
    const size_t count = mgm->sample->count;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b <= a; b++)
            joined[a * count + b] = joined[b * count + a] = a != b && mgm_strength(mgm, a, b) > 0;
}

/* Returns whether some pair that was outside the set should have an edge. */
static bool widen(const struct solver *solver)
{
    const struct mgm *mgm = solver->mgm;
    const size_t count = mgm->sample->count;
    bool violated = false;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            const double pull = block_norm(mgm->sample, mgm->slopes, a, b);
            bool *working = &solver->working[a * count + b];
            violated |= !*working && pull > penalty_of(solver, a, b);
            *working |= pull > NEARLY * penalty_of(solver, a, b) || mgm_strength(mgm, a, b) > 0;
        }
    }
    return violated;
}

static void add_features(struct feature_list *list, const struct sampled *variable)
{
    for (size_t f = 0; f < variable->width; f++)
        list->items[list->count++] = variable->first + f;
}

static void add_pair(struct solver *solver, size_t a, size_t b)
{
    const struct sample *sample = solver->mgm->sample;
    const struct sampled *left = &sample->variables[a], *right = &sample->variables[b];
    solver->groups[solver->group_count++] =
        (struct group){solver->entry_count, left->width * right->width, penalty_of(solver, a, b)};
    for (size_t i = left->first; i < left->first + left->width; i++)
        for (size_t j = right->first; j < right->first + right->width; j++)
            solver->entries[solver->entry_count++] =
                (struct entry){i * sample->width + j, j * sample->width + i};
    add_features(&solver->used[a], right);
    add_features(&solver->used[b], left);
}

static bool list_entries(struct solver *solver, struct error *err)
{
    const struct sample *sample = solver->mgm->sample;
    const struct sampled *variables = sample->variables;
    size_t most = sample->width;
    for (size_t a = 0; a < sample->count; a++)
        for (size_t b = 0; b < a; b++)
            most +=
                solver->working[a * sample->count + b] * variables[a].width * variables[b].width;
    struct arena *arena = &solver->arena;
    if (!ARENA_NEW(arena, solver->entries, most, err) ||
        !ARENA_NEW(arena, solver->groups, most + 1, err) ||
        !ARENA_NEW(arena, solver->point, most, err) ||
        !ARENA_NEW(arena, solver->gradient, most, err) ||
        !ARENA_NEW(arena, solver->trial, most, err))
        return false;
    solver->entry_count = 0;
    for (size_t a = 0; a < sample->count; a++) {
        solver->used[a].count = 0;
        for (size_t f = 0; variables[a].classes && f < variables[a].width; f++) {
            const size_t at = (variables[a].first + f) * (sample->width + 1);
            solver->entries[solver->entry_count++] = (struct entry){at, at};
        }
    }
    solver->groups[0] = (struct group){0, solver->entry_count};
    solver->group_count = 1;
    for (size_t a = 0; a < sample->count; a++)
        for (size_t b = 0; b < a; b++)
            if (solver->working[a * sample->count + b])
                add_pair(solver, a, b);
    return true;
}

/* Moves to the point and returns the objective there. */
static double evaluate(const struct solver *solver, const double *point, bool every_slope)
{
    const struct mgm *mgm = solver->mgm;
    double objective = 0;
    for (size_t e = 0; e < solver->entry_count; e++)
        mgm->weights[solver->entries[e].at] = mgm->weights[solver->entries[e].mirror] = point[e];
    for (size_t v = 0; v < mgm->sample->count; v++)
        objective +=
            pseudolikelihood_loss(mgm, &mgm->sample->variables[v], solver->used[v],
                                  every_slope ? solver->all : solver->used[v], solver->work);
    for (const struct group *g = solver->groups; g < solver->groups + solver->group_count; g++)
        objective += g->penalty * sqrt(lanes_dot(point + g->first, point + g->first, g->count));
    return objective;
}

static double slope_at(const struct solver *solver, size_t index)
{
    const struct entry *entry = &solver->entries[index];
    const double *slopes = solver->mgm->slopes;
    return slopes[entry->at] + (entry->at == entry->mirror ? 0 : slopes[entry->mirror]);
}

/* Fills the trial point, and returns its largest move for a unit of step. */
static double propose(const struct solver *solver)
{
    const double step = solver->mgm->step;
    double largest = 0;
    for (const struct group *g = solver->groups; g < solver->groups + solver->group_count; g++) {
        double *trial = solver->trial + g->first;
        for (size_t e = 0; e < g->count; e++)
            trial[e] = solver->point[g->first + e] - step * solver->gradient[g->first + e];
        const double norm = sqrt(lanes_dot(trial, trial, g->count));
        const double kept = norm > step * g->penalty ? 1 - step * g->penalty / norm : 0;
        for (size_t e = 0; e < g->count; e++) {
            trial[e] *= kept;
            largest = fmax(largest, fabs(trial[e] - solver->point[g->first + e]));
        }
    }
    return largest / step;
}

static void accept(const struct solver *solver)
{
    double squares = 0, curvature = 0;
    for (size_t e = 0; e < solver->entry_count; e++) {
        const double move = solver->trial[e] - solver->point[e], slope = slope_at(solver, e);
        squares += move * move;
        curvature += move * (slope - solver->gradient[e]);
        solver->point[e] = solver->trial[e];
        solver->gradient[e] = slope;
    }
    if (curvature > 0)
        solver->mgm->step = fmin(fmax(squares / curvature, LEAST_STEP), MOST_STEP);
}

/* Starts and ends with every slope up to date. */
static void descend(const struct solver *solver, double tolerance)
{
    struct mgm *mgm = solver->mgm;
    for (size_t e = 0; e < solver->entry_count; e++)
        solver->point[e] = mgm->weights[solver->entries[e].at];
    double recent[REMEMBERED] = {evaluate(solver, solver->point, false)};
    for (size_t i = 1; i < REMEMBERED; i++)
        recent[i] = recent[0];
    for (size_t e = 0; e < solver->entry_count; e++)
        solver->gradient[e] = slope_at(solver, e);
    for (size_t taken = 0, tries = 0; tries < MAX_EVALUATIONS; tries++) {
        if (propose(solver) * fmax(mgm->step, 1) < tolerance)
            break;
        double worst = recent[0];
        for (size_t i = 1; i < REMEMBERED; i++)
            worst = fmax(worst, recent[i]);
        const double objective = evaluate(solver, solver->trial, false);
        if (objective < worst) {
            recent[taken++ % REMEMBERED] = objective;
            accept(solver);
        } else if (mgm->step > LEAST_STEP) {
            mgm->step /= 4;
        } else {
            break;
        }
    }
    evaluate(solver, solver->point, true);
}

static bool open_solver(struct solver *solver, struct error *err)
{
    const struct sample *sample = solver->mgm->sample;
    struct arena *arena = &solver->arena;
    size_t widest = 0;
    if (!ARENA_NEW(arena, solver->working, sample->count * sample->count, err) ||
        !ARENA_NEW(arena, solver->used, sample->count, err) ||
        !ARENA_NEW(arena, solver->all.items, sample->width, err))
        return false;
    for (size_t v = 0; v < sample->count; v++) {
        widest = sample->variables[v].width > widest ? sample->variables[v].width : widest;
        add_features(&solver->all, &sample->variables[v]);
        if (!ARENA_NEW(arena, solver->used[v].items, sample->width, err))
            return false;
    }
    return ARENA_NEW(arena, solver->work, widest * sample_padded(sample->rows) + sample->width,
                     err);
}

bool mgm_fit(struct mgm *mgm, const double penalties[EDGE_TYPES], double tolerance,
             struct error *err)
{
    struct solver solver = {mgm, penalties, {.budget = ARENA_UNLIMITED}};
    bool ok = open_solver(&solver, err);
    for (size_t round = 0; ok && round < MAX_ROUNDS && (widen(&solver) || !round); round++) {
        ok = list_entries(&solver, err);
        if (ok)
            descend(&solver, tolerance);
    }
    arena_close(&solver.arena);
    return ok;
}

/* The contrasts are orthogonal, so each intercept is a projection of the log shares. */
static void start_intercepts(const struct mgm *mgm, const struct sampled *variable)
{
    for (size_t f = 0; variable->classes && f < variable->width; f++) {
        double mean = 0, along = 0, squares = 0;
        for (size_t k = 0; k < variable->classes; k++)
            mean += variable->codes[k * variable->width + f] / (double)variable->classes;
        for (size_t k = 0; k < variable->classes; k++) {
            const double code = variable->codes[k * variable->width + f] - mean;
            along += code * log(variable->shares[k]);
            squares += code * code;
        }
        mgm->weights[(variable->first + f) * (mgm->sample->width + 1)] = along / squares;
    }
}

bool mgm_open(struct mgm *mgm, const struct sample *sample, struct arena *arena, struct error *err)
{
    const size_t size = sample->width * sample->width;
    *mgm = (struct mgm){sample, .step = 0.4};
    if (!ARENA_NEW(arena, mgm->weights, size, err) || !ARENA_NEW(arena, mgm->slopes, size, err))
        return false;
    for (size_t v = 0; v < sample->count; v++)
        start_intercepts(mgm, &sample->variables[v]);
    for (size_t i = 0; i < size; i++)
        mgm->slopes[i] = -sample->gram[i];
    return true;
}
