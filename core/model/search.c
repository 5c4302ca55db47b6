#include "core/model/search.h"

#include "core/model/interval.h"

#include <math.h>

enum {
    MAX_WHOLE_SPLITS = 8192, /* enough to take 8,192 combinations one by one */
    MAX_NUMBER_SPLITS = 400,
    MAX_NODE_VISITS = 12000000,
    MAX_BOX_SPANS = 1 << 18,
    MAX_SLOPE_VARIABLES = 32,
    CORNER_ROUNDS = 3,
};

static const double relative_tolerance = 1e-6, absolute_tolerance = 1e-12;

struct box {
    double ceiling;
    size_t first_span; /* in the hunt's store */
    size_t split;      /* the variable to divide it by, or SIZE_MAX if it is a single point */
};

/* One search for the highest value of direction × target. */
struct hunt {
    struct search *search;
    const struct variable *variables;
    size_t count;
    uint32_t target;
    double direction;
    struct buffer heap, store;
    double best; /* that a patient is known to reach */
    double *where;
    bool found;
    size_t node_visits;
};

bool search_open(struct search *search, const struct dependence *dependence, struct arena *arena,
                 struct error *err)
{
    const size_t nodes = dependence->graph.count, variables = dependence->variable_count;
    *search = (struct search){dependence};
    return ARENA_NEW(arena, search->values, nodes, err) &&
           ARENA_NEW(arena, search->spans, nodes, err) &&
           ARENA_NEW(arena, search->slopes, nodes, err) &&
           ARENA_NEW(arena, search->narrowed, nodes, err) &&
           ARENA_NEW(arena, search->point, variables, err) &&
           ARENA_NEW(arena, search->corner, variables, err) &&
           ARENA_NEW(arena, search->gradient, variables, err);
}

bool search_visit(struct search *search, const double *point)
{
    graph_evaluate(&search->dependence->graph, point, search->values);
    for (size_t i = 0; i < search->denied_count; i++)
        if (search->values[search->denied[i]] == 1)
            return false;
    return true;
}

static bool is_whole(const struct variable *variable)
{
    return variable->input->type != INPUT_NUMBER;
}

static double middle(const struct variable *variable, struct span span)
{
    const double half_way = span.low + (span.high - span.low) / 2;
    return is_whole(variable) ? floor(half_way) : half_way;
}

static struct span toward(const struct hunt *hunt, struct span span)
{
    return hunt->direction > 0 ? span : (struct span){-span.high, -span.low};
}

static bool narrow(struct hunt *hunt, struct span *box)
{
    struct search *search = hunt->search;
    hunt->node_visits += 2 * search->dependence->constraint_nodes;
    return interval_narrow(search->dependence, search->denied, search->denied_count, box,
                           search->spans, search->narrowed);
}

/* Moves each variable in which the target only rises, or only falls, to its best end. That loses
 * no height, and often leaves a single point. Returns a ceiling for the corner that remains. */
static double slide_to_corner(struct hunt *hunt)
{
    struct search *search = hunt->search;
    const struct graph *graph = &search->dependence->graph;
    struct span *corner = search->corner;
    double ceiling = INFINITY;
    bool moved = true, open = true;
    for (int round = 0; moved && open && round < CORNER_ROUNDS; round++) {
        moved = open = false;
        interval_evaluate(graph, 0, graph->count, corner, search->spans);
        hunt->node_visits += graph->count;
        ceiling = fmin(ceiling, toward(hunt, search->spans[hunt->target]).high);
        for (size_t v = 0; v < hunt->count; v++) {
            struct span *slope = &search->gradient[v];
            *slope = (struct span){-INFINITY, INFINITY};
            if (corner[v].low == corner[v].high || v >= MAX_SLOPE_VARIABLES)
                continue;
            interval_slopes(graph, search->spans, v, search->slopes);
            hunt->node_visits += graph->count;
            *slope = toward(hunt, search->slopes[hunt->target]);
            if (slope->low >= 0 && slope->high > 0)
                corner[v].low = corner[v].high;
            else if (slope->high <= 0 && slope->low < 0)
                corner[v].high = corner[v].low;
            moved |= corner[v].low == corner[v].high;
            open |= slope->low < 0 && slope->high > 0;
        }
    }
    return ceiling;
}

/* Visits search->point, keeps it if it is the best so far, and says whether the rules allow it. */
static bool try_point(struct hunt *hunt, double *value)
{
    struct search *search = hunt->search;
    const bool allowed = search_visit(search, search->point);
    hunt->node_visits += search->dependence->graph.count;
    *value = hunt->direction * search->values[hunt->target];
    if (allowed && (*value > hunt->best || (!hunt->found && !isnan(*value)))) {
        hunt->best = *value;
        hunt->found = true;
        memcpy(hunt->where, search->point, hunt->count * sizeof *hunt->where);
    }
    return allowed;
}

/* A ceiling that uses what the rules say of nodes other than the variables, such as the limits of
 * a derived input. */
static double ceiling_within_rules(struct hunt *hunt, struct span *box)
{
    struct search *search = hunt->search;
    const struct dependence *dependence = search->dependence;
    if (!narrow(hunt, box))
        return -INFINITY;
    interval_evaluate(&dependence->graph, dependence->constraint_nodes, dependence->graph.count,
                      box, search->spans);
    hunt->node_visits += dependence->graph.count;
    return toward(hunt, search->spans[hunt->target]).high;
}

/* Walks from a point that the rules deny to a near one that they may allow. */
static void try_repair(struct hunt *hunt, const struct span *box)
{
    struct span *room = hunt->search->corner;
    double *point = hunt->search->point, value;
    memcpy(room, box, hunt->count * sizeof *room);
    for (size_t v = 0; v < hunt->count; v++) {
        point[v] = fmin(fmax(point[v], room[v].low), room[v].high);
        room[v] = (struct span){point[v], point[v]};
        if (v + 1 < hunt->count && !narrow(hunt, room))
            return;
    }
    try_point(hunt, &value);
}

/* Categories go first, since they switch whole branches on and off. Where every slope is finite and
 * no rule is in the way, the variable that can move the target most is next; else the widest. */
static size_t choose_split(const struct hunt *hunt, const struct span *spans, bool unhindered)
{
    size_t widest = SIZE_MAX, strongest = SIZE_MAX;
    double greatest_share = 0, greatest_swing = 0;
    for (size_t v = 0; v < hunt->count; v++) {
        const struct variable *variable = &hunt->variables[v];
        const struct span slope = hunt->search->gradient[v];
        const double width = spans[v].high - spans[v].low;
        const double swing = unhindered ? width * fmax(slope.high, -slope.low) : INFINITY;
        if (width == 0 || swing == 0)
            continue;
        if (variable->input->type >= INPUT_BOOLEAN)
            return v;
        const double share = width / (variable->span.high - variable->span.low);
        if (share > greatest_share) {
            greatest_share = share;
            widest = v;
        }
        if (swing > greatest_swing) {
            greatest_swing = swing;
            strongest = v;
        }
    }
    return isfinite(greatest_swing) ? strongest : widest;
}

/* Sets the box's ceiling and split. False if it holds no patient who could beat the best. */
static bool assess(struct hunt *hunt, struct span *spans, struct box *box)
{
    struct search *search = hunt->search;
    if (!narrow(hunt, spans))
        return false;
    memcpy(search->corner, spans, hunt->count * sizeof *spans);
    box->ceiling = fmin(box->ceiling, slide_to_corner(hunt));
    for (size_t v = 0; v < hunt->count; v++)
        search->point[v] = middle(&hunt->variables[v], search->corner[v]);
    double reach;
    const bool allowed = try_point(hunt, &reach);
    /* The mean value theorem, which beats the plain ceiling as boxes get small. */
    for (size_t v = 0; v < hunt->count; v++) {
        const struct span offset = {search->corner[v].low - search->point[v],
                                    search->corner[v].high - search->point[v]};
        reach += span_multiply(search->gradient[v], offset).high;
    }
    box->ceiling = fmin(box->ceiling, reach);
    box->split = choose_split(hunt, allowed ? search->corner : spans, allowed);
    if (!allowed && box->split == SIZE_MAX)
        return false;
    if (!allowed) {
        try_repair(hunt, spans);
        memcpy(search->corner, spans, hunt->count * sizeof *spans);
        box->ceiling = fmin(box->ceiling, ceiling_within_rules(hunt, search->corner));
    }
    return !hunt->found || box->ceiling > hunt->best;
}

static struct box *heap_of(const struct hunt *hunt, size_t *count)
{
    *count = hunt->heap.size / sizeof(struct box);
    return (void *)hunt->heap.data;
}

static void heap_push(struct hunt *hunt, struct box box)
{
    size_t count;
    buffer_append(&hunt->heap, &box, sizeof box);
    struct box *heap = heap_of(hunt, &count);
    if (hunt->heap.failed)
        return;
    size_t at = count - 1;
    /* The newer of two equal boxes goes first, so that the search dives rather than spreads. */
    for (; at && heap[(at - 1) / 2].ceiling <= box.ceiling; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = box;
}

static void heap_pop(struct hunt *hunt)
{
    size_t count, at = 0;
    hunt->heap.size -= sizeof(struct box);
    struct box *heap = heap_of(hunt, &count);
    const struct box last = heap[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].ceiling > heap[child].ceiling;
        if (heap[child].ceiling < last.ceiling)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
}

/* Cuts just below a whole number where it can. Models step at those, and a half that straddles a
 * step, however narrowly, never gets a tight ceiling. */
static void halve(const struct variable *variable, struct span *span, bool upper)
{
    const double half_way = span->low + (span->high - span->low) / 2;
    const double whole = ceil(half_way) <= span->high ? ceil(half_way) : floor(half_way);
    const double cut = whole > span->low ? whole : half_way > span->low ? half_way : span->high;
    if (upper)
        span->low = cut;
    else
        span->high = is_whole(variable) ? cut - 1 : nextafter(cut, -INFINITY);
}

/* Adds the lower or upper half of `parent` or, without one, the box of everything. */
static void add_box(struct hunt *hunt, const struct box *parent, bool upper)
{
    const size_t bytes = hunt->count * sizeof(struct span);
    struct span *spans = (void *)buffer_reserve(&hunt->store, bytes);
    if (!spans)
        return;
    const struct span *stored = (const void *)hunt->store.data;
    struct box box = {parent ? parent->ceiling : INFINITY, (size_t)(spans - stored)};
    for (size_t v = 0; v < hunt->count; v++)
        spans[v] = parent ? stored[parent->first_span + v] : hunt->variables[v].span;
    if (parent)
        halve(&hunt->variables[parent->split], &spans[parent->split], upper);
    if (assess(hunt, spans, &box)) {
        hunt->store.size += bytes;
        heap_push(hunt, box);
    }
}

/* Returns the ceiling of what remains unexplored, or the best if nothing does. */
static double pursue(struct hunt *hunt, bool *exact)
{
    size_t whole_splits = 0, number_splits = 0, count;
    add_box(hunt, NULL, false);
    *exact = true;
    for (const struct box *heap; heap = heap_of(hunt, &count), count;) {
        const struct box top = heap[0];
        if (hunt->found && top.ceiling <= hunt->best)
            break;
        const bool whole = top.split != SIZE_MAX && is_whole(&hunt->variables[top.split]);
        *exact = hunt->found && top.ceiling - hunt->best <=
                                    relative_tolerance * fabs(hunt->best) + absolute_tolerance;
        if (top.split == SIZE_MAX || (*exact && !whole) || hunt->node_visits > MAX_NODE_VISITS ||
            hunt->store.size > MAX_BOX_SPANS * sizeof(struct span) ||
            (whole ? ++whole_splits > MAX_WHOLE_SPLITS : ++number_splits > MAX_NUMBER_SPLITS))
            return top.ceiling;
        *exact = true;
        heap_pop(hunt);
        add_box(hunt, &top, false);
        add_box(hunt, &top, true);
    }
    return hunt->best;
}

bool search_extreme(struct search *search, uint32_t target, double direction,
                    struct extreme *extreme, struct arena *arena, struct error *err)
{
    const struct dependence *dependence = search->dependence;
    struct hunt hunt = {search,    dependence->variables, dependence->variable_count, target,
                        direction, .best = -INFINITY};
    if (!ARENA_NEW(arena, hunt.where, hunt.count, err))
        return false;
    extreme->bound = direction * pursue(&hunt, &extreme->exact) + 0.0;
    extreme->possible = hunt.found || hunt.heap.size;
    extreme->where = hunt.found ? hunt.where : NULL;
    const bool searched = buffer_check(&hunt.heap, err) && buffer_check(&hunt.store, err);
    buffer_close(&hunt.heap);
    buffer_close(&hunt.store);
    return searched;
}
