/* In the comments, * is any mark. Each rule looks at one edge a o-* c and proposes marks.
 * All proposals of a sweep are taken at once. */
#include "core/train/causal/orientation.h"

#include "core/train/causal/sample.h"

#include <string.h>

struct sweep {
    const struct separation *separation;
    const struct pag *pag;
    struct pag next;
    bool changed;
    uint32_t *steps;   /* for searches: a queue of edges, each as from * count + to */
    uint32_t *visited; /* for each edge, the last search that reached it */
    uint32_t search;
};

#define MARK(from, to) PAG_MARK(sweep->pag, from, to)

void orient_colliders(const struct separation *separation)
{
    const struct pag *pag = separation->pag;
    for (size_t i = 0; i < pag->count * pag->count; i++)
        pag->marks[i] = pag->marks[i] ? MARK_CIRCLE : MARK_NONE;
    for (size_t b = 0; b < pag->count; b++)
        for (size_t a = 0; a < pag->count; a++)
            for (size_t c = 0; PAG_MARK(pag, a, b) && c < a; c++)
                if (PAG_MARK(pag, c, b) && !PAG_MARK(pag, a, c) &&
                    separation_role(separation, a, b, c) == ROLE_COLLIDER)
                    PAG_MARK(pag, a, b) = PAG_MARK(pag, c, b) = MARK_ARROW;
}

/* Where tests have erred and proposals clash, the arrowhead wins: it claims no cause. */
static void propose(struct sweep *sweep, size_t from, size_t to, enum mark mark)
{
    if (MARK(from, to) == MARK_CIRCLE && PAG_MARK(&sweep->next, from, to) < mark) {
        PAG_MARK(&sweep->next, from, to) = (uint8_t)mark;
        sweep->changed = true;
    }
}

static bool is_parent(const struct sweep *sweep, size_t from, size_t to)
{
    return MARK(from, to) == MARK_ARROW && MARK(to, from) == MARK_TAIL;
}

/* Whether a - b - c is unshielded, and known not to collide at b. */
static bool passes_through(const struct sweep *sweep, size_t a, size_t b, size_t c)
{
    return a != c && !MARK(a, c) && separation_role(sweep->separation, a, b, c) == ROLE_SEPARATES;
}

/* Rule 1: b *-> a o-* c, unshielded, gives a --> c. */
static void avoid_new_collider(struct sweep *sweep, size_t a, size_t c)
{
    for (size_t b = 0; b < sweep->pag->count; b++)
        if (MARK(b, a) == MARK_ARROW && passes_through(sweep, b, a, c)) {
            propose(sweep, c, a, MARK_TAIL);
            propose(sweep, a, c, MARK_ARROW);
        }
}

/* Rule 2: c --> b *-> a or c *-> b --> a gives c *-> a. */
static void avoid_cycle(struct sweep *sweep, size_t a, size_t c)
{
    for (size_t b = 0; b < sweep->pag->count; b++)
        if (MARK(c, b) == MARK_ARROW && MARK(b, a) == MARK_ARROW &&
            (is_parent(sweep, c, b) || is_parent(sweep, b, a)))
            propose(sweep, c, a, MARK_ARROW);
}

/* Rule 3: b *-> a <-* d and b *-o c o-* d, unshielded, give c *-> a. */
static void follow_collider(struct sweep *sweep, size_t a, size_t c)
{
    for (size_t b = 0; b < sweep->pag->count; b++)
        for (size_t d = 0; MARK(b, a) == MARK_ARROW && MARK(b, c) == MARK_CIRCLE && d < b; d++)
            if (MARK(d, a) == MARK_ARROW && MARK(d, c) == MARK_CIRCLE &&
                passes_through(sweep, b, c, d))
                propose(sweep, c, a, MARK_ARROW);
}

/* Rule 4: a path d *-> ... <-> b <-* a o-* c, whose colliders are all parents of c and whose first
 * variable has no edge to c, shows whether a is a collider. */
static void discriminate_from(struct sweep *sweep, size_t b, size_t a, size_t c)
{
    size_t queue[SAMPLE_MAX_VARIABLES] = {b}, queued = 1;
    bool seen[SAMPLE_MAX_VARIABLES] = {0};
    seen[a] = seen[b] = seen[c] = true;
    for (size_t next = 0; next < queued; next++) {
        for (size_t d = 0; d < sweep->pag->count; d++) {
            if (seen[d] || MARK(d, queue[next]) != MARK_ARROW)
                continue;
            const enum role role =
                MARK(d, c) ? ROLE_UNKNOWN : separation_role(sweep->separation, d, a, c);
            if (role != ROLE_UNKNOWN) {
                propose(sweep, c, a, role == ROLE_COLLIDER ? MARK_ARROW : MARK_TAIL);
                propose(sweep, a, c, MARK_ARROW);
            }
            if (role == ROLE_COLLIDER)
                propose(sweep, b, a, MARK_ARROW);
            if (is_parent(sweep, d, c) && MARK(queue[next], d) == MARK_ARROW) {
                seen[d] = true;
                queue[queued++] = d;
            }
        }
    }
}

static void discriminate(struct sweep *sweep, size_t a, size_t c)
{
    for (size_t b = 0; b < sweep->pag->count; b++)
        if (MARK(a, b) == MARK_ARROW && is_parent(sweep, b, c))
            discriminate_from(sweep, b, a, c);
}

/* Sets reached[] for the ends of the uncovered, potentially directed paths that start a - first. */
static void follow_uncovered(struct sweep *sweep, size_t a, size_t first, bool *reached)
{
    const size_t count = sweep->pag->count;
    size_t queued = 1;
    sweep->steps[0] = (uint32_t)(a * count + first);
    sweep->search++;
    memset(reached, 0, count);
    for (size_t next = 0; next < queued; next++) {
        const size_t from = sweep->steps[next] / count, at = sweep->steps[next] % count;
        reached[at] = true;
        for (size_t to = 0; to < sweep->pag->count; to++)
            if (to != a && pag_may_point(sweep->pag, at, to) &&
                sweep->visited[at * count + to] != sweep->search &&
                passes_through(sweep, from, at, to)) {
                sweep->visited[at * count + to] = sweep->search;
                sweep->steps[queued++] = (uint32_t)(at * count + to);
            }
    }
}

/* Rules 8 to 10: a o-> c becomes a --> c if a is a parent of a parent of c; if an uncovered path
 * leads to c and starts away from it; or if two that start apart lead to parents of c. */
static void complete_tail(struct sweep *sweep, size_t a, size_t c)
{
    bool reached[SAMPLE_MAX_VARIABLES], leads_to_parent[SAMPLE_MAX_VARIABLES] = {0};
    bool is_cause = false;
    if (MARK(a, c) != MARK_ARROW)
        return;
    for (size_t b = 0; !is_cause && b < sweep->pag->count; b++) {
        if (b == c || !pag_may_point(sweep->pag, a, b))
            continue;
        follow_uncovered(sweep, a, b, reached);
        is_cause = (is_parent(sweep, a, b) && is_parent(sweep, b, c)) ||
                   (reached[c] && passes_through(sweep, b, a, c));
        for (size_t d = 0; d < sweep->pag->count; d++)
            leads_to_parent[b] |= reached[d] && is_parent(sweep, d, c);
        for (size_t d = 0; leads_to_parent[b] && d < b; d++)
            is_cause |= leads_to_parent[d] && passes_through(sweep, b, a, d);
    }
    if (is_cause)
        propose(sweep, c, a, MARK_TAIL);
}

typedef void orientation_rule(struct sweep *sweep, size_t a, size_t c);

static bool apply(struct sweep *sweep, orientation_rule *rule)
{
    const size_t size = sweep->pag->count * sweep->pag->count;
    sweep->changed = false;
    memcpy(sweep->next.marks, sweep->pag->marks, size);
    for (size_t a = 0; a < sweep->pag->count; a++)
        for (size_t c = 0; c < sweep->pag->count; c++)
            if (MARK(c, a) == MARK_CIRCLE)
                rule(sweep, a, c);
    memcpy(sweep->pag->marks, sweep->next.marks, size);
    return sweep->changed;
}

bool orient_by_rules(struct separation *separation, struct error *err)
{
    static orientation_rule *const rules[] = {avoid_new_collider, avoid_cycle, follow_collider,
                                              discriminate, complete_tail};
    const size_t count = separation->pag->count;
    struct sweep sweep = {separation, separation->pag, {count}};
    if (!ARENA_NEW(&separation->arena, sweep.next.marks, count * count, err) ||
        !ARENA_NEW(&separation->arena, sweep.steps, count * count + 1, err) ||
        !ARENA_NEW(&separation->arena, sweep.visited, count * count, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(rules);)
        i = apply(&sweep, rules[i]) ? 0 : i + 1;
    return true;
}
