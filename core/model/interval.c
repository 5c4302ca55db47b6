/* The ends of a span are rounded just as a score is. Rounding keeps order, so they hold the values
 * that scoring would really give, with no outward rounding. */
#include "core/model/interval.h"

#include <float.h>
#include <math.h>

enum { NARROWING_ROUNDS = 4 };

static const struct span anything = {-INFINITY, INFINITY}, zero = {0, 0}, jump = {0, INFINITY};

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

/* An end that is not a number, as from infinity less infinity, could be anything. */
static struct span span_of(double low, double high)
{
    return (struct span){isnan(low) ? -INFINITY : low, isnan(high) ? INFINITY : high};
}

static bool is_point(struct span a)
{
    return a.low == a.high;
}

static bool is_zero(struct span a)
{
    return a.low == 0 && a.high == 0;
}

static struct span hull(struct span a, struct span b)
{
    return (struct span){lesser(a.low, b.low), greater(a.high, b.high)};
}

static struct span add(struct span a, struct span b)
{
    return span_of(a.low + b.low, a.high + b.high);
}

static struct span subtract(struct span a, struct span b)
{
    return span_of(a.low - b.high, a.high - b.low);
}

static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

struct span span_multiply(struct span a, struct span b)
{
    const double w = times(a.low, b.low), x = times(a.low, b.high);
    const double y = times(a.high, b.low), z = times(a.high, b.high);
    return (struct span){lesser(lesser(w, x), lesser(y, z)), greater(greater(w, x), greater(y, z))};
}

static struct span divide(struct span a, struct span b)
{
    if (b.low < 0 && b.high >= 0)
        return is_zero(a) ? zero : anything;
    const double low = b.low + 0.0; /* so that dividing by it gives the infinity of a's sign */
    const double corners[] = {a.low / low, a.low / b.high, a.high / low, a.high / b.high};
    struct span result = {INFINITY, -INFINITY};
    /* 0/0 and inf/inf lie between their neighbouring corners. */
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        if (!isnan(corners[i]))
            result = hull(result, (struct span){corners[i], corners[i]});
    return result.low <= result.high ? result : anything;
}

/* The least and greatest of a table's values over `a`, and the directions of its steps there. */
static struct span table_span(const struct step_table *table, struct span a, struct span *steps)
{
    const size_t first = step_index(table->cuts, table->cut_count, a.low);
    const size_t last = step_index(table->cuts, table->cut_count, a.high);
    struct span result = {table->values[first], table->values[first]};
    *steps = zero;
    for (size_t i = first + 1; i <= last; i++) {
        const double value = table->values[i];
        result = hull(result, (struct span){value, value});
        if (value > table->values[i - 1])
            steps->high = INFINITY;
        else if (value < table->values[i - 1])
            steps->low = -INFINITY;
    }
    return result;
}

/* The range over `a` of a spline's value or derivative. */
static struct span spline_span(const struct spline *spline,
                               double (*at)(const struct spline *, double), struct span a)
{
    const double first = at(spline, a.low), last = at(spline, a.high);
    if (!isfinite(first) || !isfinite(last))
        return anything;
    struct span result = {lesser(first, last), greater(first, last)};
    for (const double *turn = spline->turns; turn < spline->turns + spline->turn_count; turn++) {
        if (*turn > a.low && *turn < a.high) {
            const double value = at(spline, *turn);
            result = hull(result, (struct span){value, value});
        }
    }
    return result;
}

static struct span node_span(const struct node *node, const struct span *spans)
{
    const struct span a = spans[node->a], b = spans[node->b], c = spans[node->c];
    struct span ignored;
    switch (node->op) {
    case OP_CONSTANT:
        return span_of(node->constant, node->constant);
    case OP_ADD:
        return add(a, b);
    case OP_SUBTRACT:
        return subtract(a, b);
    case OP_MULTIPLY: {
        const struct span product = span_multiply(a, b);
        return node->a == node->b ? (struct span){greater(product.low, 0), product.high} : product;
    }
    case OP_DIVIDE:
        return divide(a, b);
    case OP_SQRT:
        return span_of(sqrt(greater(a.low, 0)), sqrt(a.high));
    case OP_LESS:
        return (struct span){a.high < b.low, a.low < b.high};
    case OP_LESS_EQUAL:
        return (struct span){a.high <= b.low, a.low <= b.high};
    case OP_EQUAL:
        return (struct span){is_point(a) && is_point(b) && a.low == b.low,
                             a.low <= b.high && b.low <= a.high};
    case OP_IF:
        return a.low > 0 ? b : is_zero(a) ? c : hull(b, c);
    case OP_TABLE:
        return table_span(node->table, a, &ignored);
    case OP_SPLINE:
        return spline_span(node->spline, spline_value, a);
    default: /* every other operation rises with each of its operands */
        return span_of(node_apply(node, a.low, b.low, c.low),
                       node_apply(node, a.high, b.high, c.high));
    }
}

void interval_evaluate(const struct graph *graph, size_t first, size_t end, const struct span *box,
                       struct span *spans)
{
    spans[NODE_NONE] = anything;
    for (size_t i = first ? first : 1; i < end; i++) {
        const struct node *node = &graph->nodes[i];
        spans[i] = node->op == OP_FACT ? box[node->slot] : node_span(node, spans);
    }
}

static struct span node_slope(const struct node *node, struct span value, const struct span *spans,
                              const struct span *slopes)
{
    const struct span a = spans[node->a], b = spans[node->b], c = spans[node->c];
    const struct span da = slopes[node->a], db = slopes[node->b], dc = slopes[node->c];
    struct span steps;
    if (is_point(value) || (is_zero(da) && is_zero(db) && is_zero(dc)))
        return zero;
    switch (node->op) {
    case OP_ADD:
        return add(da, db);
    case OP_SUBTRACT:
        return subtract(da, db);
    case OP_MULTIPLY:
        return add(span_multiply(da, b), span_multiply(a, db));
    case OP_DIVIDE:
        return divide(subtract(da, span_multiply(value, db)), b);
    case OP_MIN:
    case OP_AND:
        return a.high <= b.low ? da : b.high <= a.low ? db : hull(da, db);
    case OP_MAX:
    case OP_OR:
        return a.low >= b.high ? da : b.low >= a.high ? db : hull(da, db);
    case OP_LOG:
        return divide(da, a);
    case OP_EXP:
        return span_multiply(da, value);
    case OP_SQRT:
        return divide(da, add(value, value));
    case OP_LOGISTIC:
        steps = span_multiply(value, subtract((struct span){1, 1}, value));
        return span_multiply(da, (struct span){steps.low, lesser(steps.high, 0.25)});
    case OP_NORMAL_CDF:
        return span_multiply(da, (struct span){0, 0.4});
    case OP_FLOOR:
        return span_multiply(da, jump);
    case OP_LESS:
    case OP_LESS_EQUAL:
        return span_multiply(subtract(db, da), jump);
    case OP_IF:
        if (is_point(a))
            return a.low != 0 ? db : dc;
        return add(hull(db, dc), span_multiply(da, subtract(b, c)));
    case OP_TABLE:
        table_span(node->table, a, &steps);
        return span_multiply(da, steps);
    case OP_SPLINE:
        return span_multiply(da, spline_span(node->spline, spline_derivative, a));
    default:
        return anything;
    }
}

void interval_slopes(const struct graph *graph, const struct span *spans, size_t variable,
                     struct span *slopes)
{
    slopes[NODE_NONE] = zero;
    for (size_t i = 1; i < graph->count; i++) {
        const struct node *node = &graph->nodes[i];
        if (node->op == OP_FACT)
            slopes[i] = node->slot == variable ? (struct span){1, 1} : zero;
        else
            slopes[i] = node_slope(node, spans[i], spans, slopes);
    }
}

struct narrowing {
    struct span *spans;
    bool *narrowed;
    bool empty;
};

static void confine(struct narrowing *narrowing, uint32_t node, struct span allowed)
{
    struct span *span = &narrowing->spans[node];
    if (allowed.low <= span->low && allowed.high >= span->high)
        return;
    *span = (struct span){greater(span->low, allowed.low), lesser(span->high, allowed.high)};
    narrowing->narrowed[node] = true;
    narrowing->empty |= span->low > span->high;
}

/* The next number up. Past zero that would be subnormal, and slow to compute with. */
static double above(double x)
{
    return x == 0 ? DBL_MIN : nextafter(x, INFINITY);
}

static void confine_order(struct narrowing *narrowing, uint32_t smaller, uint32_t larger,
                          bool strict)
{
    const double floor = narrowing->spans[smaller].low, ceiling = narrowing->spans[larger].high;
    confine(narrowing, smaller, (struct span){-INFINITY, strict ? -above(-ceiling) : ceiling});
    confine(narrowing, larger, (struct span){strict ? above(floor) : floor, INFINITY});
}

/* Passes what is required of a node on to its operands, where that is simple. */
static void confine_operands(struct narrowing *narrowing, const struct node *node,
                             struct span value)
{
    const struct span a = narrowing->spans[node->a], b = narrowing->spans[node->b];
    const bool holds = value.low > 0;
    switch (node->op) {
    case OP_ADD:
        confine(narrowing, node->a, subtract(value, b));
        confine(narrowing, node->b, subtract(value, a));
        break;
    case OP_SUBTRACT:
        confine(narrowing, node->a, add(value, b));
        confine(narrowing, node->b, subtract(a, value));
        break;
    case OP_MULTIPLY:
        if (b.low > 0 || b.high < 0)
            confine(narrowing, node->a, divide(value, b));
        if (a.low > 0 || a.high < 0)
            confine(narrowing, node->b, divide(value, a));
        break;
    case OP_DIVIDE:
        if (b.low > 0 || b.high < 0)
            confine(narrowing, node->a, span_multiply(value, b));
        break;
    case OP_FLOOR:
        confine(narrowing, node->a, (struct span){ceil(value.low), -above(-floor(value.high) - 1)});
        break;
    case OP_LESS:
    case OP_LESS_EQUAL:
        confine_order(narrowing, holds ? node->a : node->b, holds ? node->b : node->a,
                      holds == (node->op == OP_LESS));
        break;
    case OP_EQUAL:
        if (holds) {
            confine(narrowing, node->a, b);
            confine(narrowing, node->b, a);
        } else if (a.low >= b.high) {
            confine_order(narrowing, node->b, node->a, true);
        } else if (b.low >= a.high) {
            confine_order(narrowing, node->a, node->b, true);
        }
        break;
    case OP_AND:
    case OP_OR: {
        /* A true `and` or a false `or` binds both sides; else one side, once the other is out. */
        const struct span truth = {holds, holds};
        const bool both = holds == (node->op == OP_AND);
        if (both || (is_point(b) && (b.low > 0) != holds))
            confine(narrowing, node->a, truth);
        if (both || (is_point(a) && (a.low > 0) != holds))
            confine(narrowing, node->b, truth);
        break;
    }
    default:
        break;
    }
}

bool interval_narrow(const struct dependence *dependence, const uint32_t *denied,
                     size_t denied_count, struct span *box, struct span *spans, bool *narrowed)
{
    struct narrowing narrowing = {spans, narrowed};
    const size_t count = dependence->constraint_nodes;
    bool shrank = denied_count > 0;
    for (int round = 0; shrank && round < NARROWING_ROUNDS; round++) {
        shrank = false;
        interval_evaluate(&dependence->graph, 0, count, box, spans);
        memset(narrowed, 0, count * sizeof *narrowed);
        for (size_t i = 0; i < denied_count; i++)
            confine(&narrowing, denied[i], zero);
        for (size_t i = count; i-- > 1 && !narrowing.empty;) {
            const struct node *node = &dependence->graph.nodes[i];
            if (narrowed[i] && node->op == OP_FACT) {
                const bool whole = dependence->variables[node->slot].input->type != INPUT_NUMBER;
                box[node->slot] =
                    whole ? (struct span){ceil(spans[i].low), floor(spans[i].high)} : spans[i];
                narrowing.empty = box[node->slot].low > box[node->slot].high;
                shrank = true;
            } else if (narrowed[i]) {
                confine_operands(&narrowing, node, spans[i]);
            }
        }
        if (narrowing.empty)
            return false;
    }
    return true;
}
