/* The form that every model compiles to: a list of operations, each on earlier ones.
 *
 * NaN stands for "no value". It spreads, except where the answer does not need it: past the
 * branch of an `if` not taken, an `and` with a false side, an `or` with a true one. That is what
 * makes an input necessary only for the patients whose result depends on it. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/spline.h"

enum op {
    OP_CONSTANT,
    OP_FACT,  /* what the patient supplied or, failing that, operand a */
    OP_GIVEN, /* whether a has a value */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
    OP_LOG,
    OP_EXP,
    OP_SQRT,
    OP_FLOOR,
    OP_LOGISTIC,
    OP_NORMAL_CDF,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_AND,
    OP_OR,
    OP_IF,
    OP_TABLE,
    OP_SPLINE,
};

/* values[i] holds from cuts[i - 1] up to cuts[i]; a value on a cut is in the higher step. */
struct step_table {
    const double *cuts, *values;
    size_t cut_count;
};

/* Node 0 is the constant NaN, and stands in for every operand that an operation lacks. */
enum { NODE_NONE = 0, GRAPH_MAX_NODES = 200000 };

struct node {
    enum op op;
    uint32_t a, b, c;
    union {
        double constant;
        size_t slot;
        const struct step_table *table;
        const struct spline *spline;
    };
};

struct graph {
    const struct node *nodes;
    size_t count;
};

/* How many of the rising cuts are at or below x. */
size_t step_index(const double *cuts, size_t cut_count, double x);

/* One node's value from those of its operands. Not for OP_FACT. */
double node_apply(const struct node *node, double a, double b, double c);

/* Fills values[graph->count] from one number, or NaN, for each slot. */
void graph_evaluate(const struct graph *graph, const double *facts, double *values);

/* Builds a graph, folding constants and sharing equal nodes. Failure is sticky: every call then
 * gives NODE_NONE, and builder_check says why. Start from (struct builder){0}. */
struct builder {
    struct buffer nodes;
    uint32_t *by_hash;
    size_t hash_size;
    bool too_large;
};

uint32_t builder_add(struct builder *builder, struct node node);
uint32_t build_constant(struct builder *builder, double value);
uint32_t build_unary(struct builder *builder, enum op op, uint32_t a);
uint32_t build_binary(struct builder *builder, enum op op, uint32_t a, uint32_t b);
uint32_t build_if(struct builder *builder, uint32_t test, uint32_t then, uint32_t otherwise);
uint32_t build_not(struct builder *builder, uint32_t a);
/* sum + weight * value */
uint32_t build_weighted(struct builder *builder, uint32_t sum, double weight, uint32_t value);

/* `root` again, with `to` wherever it used `from`. */
uint32_t build_substitution(struct builder *builder, uint32_t root, uint32_t from, uint32_t to);

/* What has been built so far, valid until the next addition. */
struct graph builder_graph(const struct builder *builder);
bool builder_constant(const struct builder *builder, uint32_t node, double *value);
MUST_USE bool builder_check(const struct builder *builder, struct error *err);
void builder_close(struct builder *builder);
