#include "core/stats/fit_select.h"

#include "core/stats/distributions.h"

#include <math.h>

struct search {
    struct fit_problem problem;
    const struct design *whole;
    const struct selection *selection;
    bool *kept;
    double *p;
    const double **columns;
    const char **names;
    double *start;
    struct arena arena;
};

static double likelihood_ratio_p(const struct fit *larger, const struct fit *smaller)
{
    if (larger->rank <= smaller->rank)
        return 1;
    return chi_square_upper(fmax(2 * (larger->log_likelihood - smaller->log_likelihood), 0),
                            (double)(larger->rank - smaller->rank));
}

static size_t group_at(const struct search *search, size_t column)
{
    return search->selection->group_of ? search->selection->group_of[column] : column;
}

/* The coefficients of `from`, a fit of the kept groups, without those of one group. */
static void start_without(struct search *search, const struct fit *from, size_t group)
{
    size_t read = 0, written = 0;
    for (size_t k = 0; k < from->equations; k++) {
        if (from->family != FIT_COX)
            search->start[written++] = from->coefficients[read++];
        for (size_t j = 0; j < search->whole->columns; j++) {
            if (search->kept[group_at(search, j)] && group_at(search, j) != group)
                search->start[written++] = from->coefficients[read];
            read += search->kept[group_at(search, j)];
        }
    }
    if (read < from->size)
        search->start[written] = from->coefficients[read];
}

/* Fits the kept groups but one; all of them if `from` is NULL. */
static bool fit_without(struct search *search, const struct fit *from, size_t group,
                        struct fit *fit, struct error *err)
{
    size_t count = 0;
    for (size_t j = 0; j < search->whole->columns; j++) {
        if (search->kept[group_at(search, j)] && group_at(search, j) != group) {
            search->names[count] = search->whole->names ? search->whole->names[j] : NULL;
            search->columns[count++] = search->whole->values[j];
        }
    }
    search->problem.design = (struct design){search->whole->rows, count, search->columns,
                                             search->whole->names ? search->names : NULL};
    if (from) {
        start_without(search, from, group);
        search->problem.start = search->start;
    }
    return fit_model(&search->problem, &search->arena, fit, err);
}

static bool eliminate(struct search *search, struct error *err)
{
    const struct selection *selection = search->selection;
    struct fit current;
    if (!fit_without(search, NULL, SIZE_MAX, &current, err) ||
        !ARENA_NEW(&search->arena, search->start, current.size, err))
        return false;
    for (;;) {
        size_t weakest = SIZE_MAX;
        struct fit best = current, trial;
        for (size_t group = 0; group < selection->groups; group++) {
            if (!search->kept[group] || (selection->forced && selection->forced[group]))
                continue;
            if (!fit_without(search, &current, group, &trial, err))
                return false;
            search->p[group] = likelihood_ratio_p(&current, &trial);
            if (weakest == SIZE_MAX || search->p[group] >= search->p[weakest]) {
                weakest = group;
                best = trial;
            }
        }
        if (weakest == SIZE_MAX || search->p[weakest] <= selection->threshold)
            return true;
        search->kept[weakest] = false;
        current = best;
    }
}

bool fit_backward(const struct fit_problem *problem, const struct selection *selection, bool *kept,
                  double *p, struct error *err)
{
    struct search search = {
        *problem, &problem->design, selection, kept, p, .arena.budget = ARENA_UNLIMITED};
    search.problem.lenient = search.problem.skip_covariance = true;
    bool ok = (p || ARENA_NEW(&search.arena, search.p, selection->groups, err)) &&
              ARENA_NEW(&search.arena, search.columns, problem->design.columns, err) &&
              ARENA_NEW(&search.arena, search.names, problem->design.columns, err);
    for (size_t group = 0; ok && group < selection->groups; group++) {
        kept[group] = true;
        search.p[group] = NAN;
    }
    ok = ok && eliminate(&search, err);
    arena_close(&search.arena);
    return ok;
}
