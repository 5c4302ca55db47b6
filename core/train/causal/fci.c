#include "core/train/causal/orientation.h"

#include <string.h>

static void remove_separated(const struct separation *separation)
{
    const struct pag *pag = separation->pag;
    for (size_t a = 0; a < pag->count; a++)
        for (size_t b = 0; b < a; b++)
            if (PAG_MARK(pag, a, b) && separation_of(separation, a, b)->p > 0)
                PAG_MARK(pag, a, b) = PAG_MARK(pag, b, a) = MARK_NONE;
}

static void thin_by_neighbours(const struct separation *separation)
{
    const struct pag *pag = separation->pag;
    for (size_t depth = 0; depth <= separation->plan->depth; depth++) {
        for (size_t a = 0; a < pag->count; a++)
            for (size_t b = 0; b < pag->count; b++)
                if (PAG_MARK(pag, a, b))
                    separation_try(separation, a, b, &PAG_MARK(pag, a, 0), depth, depth);
        remove_separated(separation);
    }
}

/* Spirtes's Possible-D-SEP: what paths reach on which every step is a collider or a triangle. */
static void find_possible_separators(const struct pag *pag, size_t start, uint32_t *steps,
                                     bool *visited, uint8_t *reached)
{
    const size_t count = pag->count;
    size_t queued = 0;
    memset(visited, 0, count * count);
    memset(reached, 0, count);
    for (size_t to = 0; to < count; to++)
        if ((visited[start * count + to] = PAG_MARK(pag, start, to)))
            steps[queued++] = (uint32_t)(start * count + to);
    for (size_t next = 0; next < queued; next++) {
        const size_t from = steps[next] / count, at = steps[next] % count;
        reached[at] = true;
        for (size_t to = 0; to < count; to++) {
            if (!PAG_MARK(pag, at, to) || to == from || to == start || visited[at * count + to])
                continue;
            if (PAG_MARK(pag, from, to) ||
                (PAG_MARK(pag, from, at) == MARK_ARROW && PAG_MARK(pag, to, at) == MARK_ARROW)) {
                visited[at * count + to] = true;
                steps[queued++] = (uint32_t)(at * count + to);
            }
        }
    }
}

/* With hidden causes, two variables may be separable only by some that neither is next to. */
static bool thin_by_distant_sets(struct separation *separation, struct error *err)
{
    const struct pag *pag = separation->pag;
    const size_t count = pag->count;
    uint32_t *steps;
    bool *visited;
    uint8_t *reached;
    if (!ARENA_NEW(&separation->arena, steps, count * count, err) ||
        !ARENA_NEW(&separation->arena, visited, count * count, err) ||
        !ARENA_NEW(&separation->arena, reached, count, err))
        return false;
    for (size_t a = 0; a < count; a++) {
        find_possible_separators(pag, a, steps, visited, reached);
        for (size_t b = 0; b < count; b++)
            if (PAG_MARK(pag, a, b))
                separation_try(separation, a, b, reached, 1, separation->plan->depth);
    }
    remove_separated(separation);
    return true;
}

static bool search(const struct fci_plan *plan, struct pag *pag, bool whole, struct error *err)
{
    struct separation separation = {plan, pag, !whole, .arena.budget = ARENA_UNLIMITED};
    bool ok = ARENA_NEW(&separation.arena, separation.separators, pag->count * pag->count, err);
    if (ok)
        thin_by_neighbours(&separation);
    if (ok && whole) {
        orient_colliders(&separation);
        ok = thin_by_distant_sets(&separation, err);
        orient_colliders(&separation);
        ok = ok && orient_by_rules(&separation, err);
    }
    arena_close(&separation.arena);
    return ok;
}

bool fci_thin(const struct fci_plan *plan, struct pag *pag, struct error *err)
{
    return search(plan, pag, false, err);
}

bool fci_max(const struct fci_plan *plan, struct pag *pag, struct error *err)
{
    return search(plan, pag, true, err);
}
