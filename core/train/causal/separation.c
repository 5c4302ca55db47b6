#include "core/train/causal/separation.h"

#include "core/train/causal/sample.h"

#include <math.h>

struct hunt {
    const struct fci_plan *plan;
    size_t a, b;
    bool joined, any_will_do;
    size_t pool[SAMPLE_MAX_VARIABLES], pool_count;
    size_t chosen[FCI_MAX_DEPTH];
    struct separator *best;
};

static void fill_pool(struct hunt *hunt, const uint8_t *candidates, size_t count)
{
    const struct fci_plan *plan = hunt->plan;
    size_t *pool = hunt->pool;
    hunt->pool_count = 0;
    for (size_t v = 0; v < count; v++)
        if (candidates[v] && v != hunt->a && v != hunt->b)
            pool[hunt->pool_count++] = v;
    if (hunt->pool_count <= plan->pool)
        return;
    double weakness[SAMPLE_MAX_VARIABLES];
    for (size_t i = 0; i < hunt->pool_count; i++) {
        const size_t v = pool[i];
        const double p = fmax(plan->test(plan->context, hunt->a, v, NULL, 0),
                              plan->test(plan->context, hunt->b, v, NULL, 0));
        size_t at = i;
        for (; at && weakness[at - 1] > p; at--) {
            pool[at] = pool[at - 1];
            weakness[at] = weakness[at - 1];
        }
        pool[at] = v;
        weakness[at] = p;
    }
    hunt->pool_count = plan->pool;
}

/* Two measures of one thing, such as diameter and volume, each explain the other's edge away, and
 * both edges would go. So a set does not count against `end` if `end`, put in the place of a
 * member that matters, explains that member away better. A perfect test never finds this. */
static bool outdoes_a_member(const struct hunt *hunt, size_t end, size_t far, size_t count,
                             double p)
{
    const struct fci_plan *plan = hunt->plan;
    for (size_t i = 0; i < count; i++) {
        size_t others[FCI_MAX_DEPTH];
        for (size_t j = 0; j + 1 < count; j++)
            others[j] = hunt->chosen[j + (j >= i)];
        others[count - 1] = end;
        if (plan->test(plan->context, hunt->chosen[i], far, others, count) > p &&
            plan->test(plan->context, hunt->chosen[i], far, others, count - 1) <= plan->alpha)
            return true;
    }
    return false;
}

static void try_chosen(const struct hunt *hunt, size_t count)
{
    const struct fci_plan *plan = hunt->plan;
    const double p = plan->test(plan->context, hunt->a, hunt->b, hunt->chosen, count);
    if (!(p > plan->alpha && p > hunt->best->p) ||
        (hunt->joined && (outdoes_a_member(hunt, hunt->a, hunt->b, count, p) ||
                          outdoes_a_member(hunt, hunt->b, hunt->a, count, p))))
        return;
    hunt->best->p = p;
    hunt->best->count = (uint8_t)count;
    for (size_t i = 0; i < count; i++)
        hunt->best->members[i] = (uint16_t)hunt->chosen[i];
}

static void choose(struct hunt *hunt, size_t from, size_t count, size_t least, size_t most)
{
    if (hunt->any_will_do && hunt->best->p > 0)
        return;
    if (count >= least)
        try_chosen(hunt, count);
    for (size_t i = from; count < most && i < hunt->pool_count; i++) {
        hunt->chosen[count] = hunt->pool[i];
        choose(hunt, i + 1, count + 1, least, most);
    }
}

void separation_try(const struct separation *separation, size_t a, size_t b,
                    const uint8_t *candidates, size_t least, size_t most)
{
    struct hunt hunt = {separation->plan,
                        a,
                        b,
                        PAG_MARK(separation->pag, a, b) != MARK_NONE,
                        separation->any_will_do,
                        .best = separation_of(separation, a, b)};
    if (most)
        fill_pool(&hunt, candidates, separation->pag->count);
    choose(&hunt, 0, 0, least, most);
}

enum role separation_role(const struct separation *separation, size_t a, size_t middle, size_t b)
{
    struct separator *separator = separation_of(separation, a, b);
    if (!separator->is_best) {
        separation_try(separation, a, b, &PAG_MARK(separation->pag, a, 0), 0,
                       separation->plan->depth);
        separation_try(separation, a, b, &PAG_MARK(separation->pag, b, 0), 1,
                       separation->plan->depth);
        separator->is_best = true;
    }
    for (size_t i = 0; i < separator->count; i++)
        if (separator->members[i] == middle)
            return ROLE_SEPARATES;
    return separator->p > 0 ? ROLE_COLLIDER : ROLE_UNKNOWN;
}
