#include "core/model/graph.h"

#include <math.h>
#include <stdlib.h>

size_t step_index(const double *cuts, size_t cut_count, double x)
{
    size_t low = 0;
    for (size_t high = cut_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (cuts[middle] <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline double if_both(double a, double b, double result)
{
    return isunordered(a, b) ? NAN : result;
}

__attribute__((always_inline)) static inline double apply(const struct node *node, double a,
                                                          double b, double c)
{
    switch (node->op) {
    case OP_CONSTANT:
        return node->constant;
    case OP_FACT:
        return a;
    case OP_GIVEN:
        return !isnan(a);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_MIN:
        return if_both(a, b, a < b ? a : b);
    case OP_MAX:
        return if_both(a, b, a > b ? a : b);
    case OP_LOG:
        return log(a);
    case OP_EXP:
        return exp(a);
    case OP_SQRT:
        return sqrt(a);
    case OP_FLOOR:
        return floor(a);
    case OP_LOGISTIC:
        return 1 / (1 + exp(-a));
    case OP_NORMAL_CDF:
        return erfc(-a * M_SQRT1_2) / 2;
    case OP_LESS:
        return if_both(a, b, a < b);
    case OP_LESS_EQUAL:
        return if_both(a, b, a <= b);
    case OP_EQUAL:
        return if_both(a, b, a == b);
    case OP_AND:
        return a == 0 || b == 0 ? 0 : if_both(a, b, 1);
    case OP_OR:
        return a == 1 || b == 1 ? 1 : if_both(a, b, 0);
    case OP_IF:
        return isnan(a) ? NAN : a != 0 ? b : c;
    case OP_SPLINE:
        return spline_value(node->spline, a);
    case OP_TABLE:
        return isnan(a)
                   ? NAN
                   : node->table->values[step_index(node->table->cuts, node->table->cut_count, a)];
    }
    return NAN;
}

double node_apply(const struct node *node, double a, double b, double c)
{
    return apply(node, a, b, c);
}

void graph_evaluate(const struct graph *graph, const double *facts, double *values)
{
    values[NODE_NONE] = NAN;
    for (size_t i = 1; i < graph->count; i++) {
        const struct node *node = &graph->nodes[i];
        if (node->op == OP_FACT && !isnan(facts[node->slot]))
            values[i] = facts[node->slot];
        else
            values[i] = apply(node, values[node->a], values[node->b], values[node->c]);
    }
}

struct graph builder_graph(const struct builder *builder)
{
    return (struct graph){(const void *)builder->nodes.data,
                          builder->nodes.size / sizeof(struct node)};
}

bool builder_constant(const struct builder *builder, uint32_t node, double *value)
{
    const struct graph graph = builder_graph(builder);
    const bool constant = graph.nodes && graph.nodes[node].op == OP_CONSTANT;
    *value = constant ? graph.nodes[node].constant : NAN;
    return constant;
}

/* `slot` spans the union, so it compares a constant by its bits and a table by its address. */
static bool same_node(const struct node *x, const struct node *y)
{
    return x->op == y->op && x->a == y->a && x->b == y->b && x->c == y->c && x->slot == y->slot;
}

static uint32_t *hash_place(const struct builder *builder, const struct node *node)
{
    const uint64_t parts[] = {node->op, node->a, node->b, node->c, node->slot};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        hash = (hash ^ parts[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    const struct node *nodes = builder_graph(builder).nodes;
    for (;; hash++) {
        uint32_t *place = &builder->by_hash[hash & (builder->hash_size - 1)];
        if (*place == NODE_NONE || same_node(&nodes[*place], node))
            return place;
    }
}

static bool make_room(struct builder *builder)
{
    if (builder->nodes.size == 0)
        buffer_append(&builder->nodes, &(struct node){.constant = NAN}, sizeof(struct node));
    const struct graph graph = builder_graph(builder);
    builder->too_large |= graph.count >= GRAPH_MAX_NODES;
    if (builder->too_large || builder->nodes.failed)
        return false;
    if (2 * graph.count < builder->hash_size)
        return true;
    free(builder->by_hash);
    builder->hash_size = builder->hash_size ? 4 * builder->hash_size : 512;
    builder->by_hash = calloc(builder->hash_size, sizeof *builder->by_hash);
    builder->nodes.failed = !builder->by_hash;
    for (uint32_t i = 1; builder->by_hash && i < graph.count; i++)
        *hash_place(builder, &graph.nodes[i]) = i;
    return builder->by_hash;
}

uint32_t builder_add(struct builder *builder, struct node node)
{
    if (!make_room(builder))
        return NODE_NONE;
    double a, b, c;
    const bool a_fixed = builder_constant(builder, node.a, &a);
    const bool b_fixed = builder_constant(builder, node.b, &b);
    const bool c_fixed = builder_constant(builder, node.c, &c);
    if (node.op != OP_FACT && a_fixed && b_fixed && c_fixed)
        node = (struct node){.constant = apply(&node, a, b, c)};
    if (node.op == OP_IF && !isnan(a))
        return a != 0 ? node.b : node.c;
    if (((node.op == OP_ADD || node.op == OP_OR) && a == 0) || (node.op == OP_MULTIPLY && a == 1))
        return node.b;
    if ((node.op == OP_ADD && b == 0) || (node.op == OP_MULTIPLY && b == 1))
        return node.a;

    uint32_t *place = hash_place(builder, &node);
    if (*place == NODE_NONE) {
        const uint32_t next = (uint32_t)builder_graph(builder).count;
        buffer_append(&builder->nodes, &node, sizeof node);
        *place = builder->nodes.failed ? NODE_NONE : next;
    }
    return *place;
}

uint32_t build_constant(struct builder *builder, double value)
{
    return builder_add(builder, (struct node){.constant = value});
}

uint32_t build_unary(struct builder *builder, enum op op, uint32_t a)
{
    return builder_add(builder, (struct node){op, a});
}

uint32_t build_binary(struct builder *builder, enum op op, uint32_t a, uint32_t b)
{
    return builder_add(builder, (struct node){op, a, b});
}

uint32_t build_if(struct builder *builder, uint32_t test, uint32_t then, uint32_t otherwise)
{
    return builder_add(builder, (struct node){OP_IF, test, then, otherwise});
}

uint32_t build_not(struct builder *builder, uint32_t a)
{
    return build_binary(builder, OP_SUBTRACT, build_constant(builder, 1), a);
}

uint32_t build_weighted(struct builder *builder, uint32_t sum, double weight, uint32_t value)
{
    const uint32_t part =
        build_binary(builder, OP_MULTIPLY, build_constant(builder, weight), value);
    return build_binary(builder, OP_ADD, sum, part);
}

uint32_t build_substitution(struct builder *builder, uint32_t root, uint32_t from, uint32_t to)
{
    if (root < from)
        return root;
    uint32_t *renamed = calloc(root + 1, sizeof *renamed);
    if (!renamed) {
        builder->nodes.failed = true;
        return NODE_NONE;
    }
    for (uint32_t i = 0; i <= root && builder->nodes.data; i++) {
        const struct node old = builder_graph(builder).nodes[i];
        struct node node = old;
        node.a = renamed[old.a];
        node.b = renamed[old.b];
        node.c = renamed[old.c];
        renamed[i] = i == from ? to : same_node(&node, &old) ? i : builder_add(builder, node);
    }
    const uint32_t result = renamed[root];
    free(renamed);
    return result;
}

bool builder_check(const struct builder *builder, struct error *err)
{
    if (builder->too_large)
        return fail(err, ERR_INVALID, "", "the model takes more than %d operations",
                    GRAPH_MAX_NODES);
    return buffer_check(&builder->nodes, err);
}

void builder_close(struct builder *builder)
{
    buffer_close(&builder->nodes);
    free(builder->by_hash);
    *builder = (struct builder){0};
}
