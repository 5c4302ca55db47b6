#include "core/model/dependence.h"

#include <math.h>

/* In rising order of trouble: a node stands no better than the operands that it needs. */
enum standing { KNOWN, UNKNOWN, ABSENT };

enum use { IN_RESULT = 1, IN_CONSTRAINT = 2 };

struct trace {
    const struct patient *patient;
    const struct graph *graph;
    const double *values;
    unsigned char *standing, *uses;
};

size_t list_targets(const struct model *model, uint32_t targets[MAX_TARGETS])
{
    size_t count = 0;
    while (count < model->output_count) {
        targets[count] = model->outputs[count].node;
        count++;
    }
    targets[count++] = model->excluded;
    targets[count++] = model->withheld;
    if (model->bands.count)
        targets[count++] = model->bands.of;
    return count;
}

/* The one operand whose value a node without a value of its own passes on, if there is one. */
static bool passes_on(const struct trace *trace, const struct node *node, uint32_t *operand)
{
    const double test = trace->values[node->a];
    *operand = node->op == OP_FACT ? node->a : test != 0 ? node->b : node->c;
    return node->op == OP_FACT ? trace->standing[node->a] == UNKNOWN
                               : node->op == OP_IF && !isnan(test);
}

static enum standing classify(const struct trace *trace, const struct node *node)
{
    uint32_t operand;
    if (passes_on(trace, node, &operand))
        return trace->standing[operand];
    if (node->op == OP_FACT)
        return trace->patient->facts[node->slot].state == FACT_ABSENT ? ABSENT : UNKNOWN;
    /* Only an `if` can have the lack of a value as a real operand. */
    const uint32_t operands[] = {node->a, node->b, node->c};
    enum standing worst = KNOWN;
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if ((operands[i] != NODE_NONE || node->op == OP_IF) && trace->standing[operands[i]] > worst)
            worst = trace->standing[operands[i]];
    return worst;
}

static void spread_uses(const struct trace *trace)
{
    for (size_t i = trace->graph->count; i-- > 1;) {
        const struct node *node = &trace->graph->nodes[i];
        const unsigned char uses = trace->uses[i];
        uint32_t operand;
        if (!uses || trace->standing[i] == KNOWN)
            continue;
        if (passes_on(trace, node, &operand)) {
            trace->uses[operand] |= uses;
        } else if (node->op != OP_FACT) {
            trace->uses[node->a] |= uses;
            trace->uses[node->b] |= uses;
            trace->uses[node->c] |= uses;
        }
    }
}

/* Names the absent inputs that a derivation in plain arithmetic is waiting for. */
static void list_sources(const struct trace *trace, uint32_t index, size_t *steps,
                         struct buffer *names)
{
    const struct node *node = &trace->graph->nodes[index];
    if (index == NODE_NONE || trace->standing[index] != ABSENT || node->op == OP_IF || !*steps)
        return;
    --*steps;
    if (node->op == OP_FACT) {
        buffer_print(names, "%s%s", names->size ? " and " : "; or give ",
                     trace->patient->model->inputs[node->slot].name);
        return;
    }
    list_sources(trace, node->a, steps, names);
    if (node->b != node->a)
        list_sources(trace, node->b, steps, names);
}

static bool report_absent(const struct trace *trace, struct patient *patient,
                          const struct input *input, struct error *err)
{
    struct buffer sources = {0};
    size_t steps = 50;
    list_sources(trace, trace->graph->nodes[input->node].a, &steps, &sources);
    char allowed[INPUT_DESCRIPTION_BYTES];
    struct error why;
    error_set(&why, ERR_INVALID, "", INPUT_REQUIRED "%s, or null if unknown%s",
              input_describe(input, allowed), sources.size ? buffer_string(&sources) : "");
    const bool reported =
        buffer_check(&sources, err) && patient_refuse(patient, input->name, why.detail, err);
    buffer_close(&sources);
    return reported;
}

static struct node copy_node(const struct trace *trace, struct dependence *dependence, size_t index)
{
    struct node node = trace->graph->nodes[index];
    if (trace->standing[index] == KNOWN)
        return (struct node){.constant = trace->values[index]};
    if (node.op == OP_FACT) {
        dependence->variables[dependence->variable_count] = (struct variable){
            &trace->patient->model->inputs[node.slot], trace->patient->facts[node.slot].span,
            trace->uses[index] & IN_RESULT};
        return (struct node){OP_FACT, .slot = dependence->variable_count++};
    }
    node.a = dependence->renamed[node.a];
    node.b = dependence->renamed[node.b];
    node.c = dependence->renamed[node.c];
    return node;
}

static bool extract(const struct trace *trace, struct dependence *dependence, struct error *err)
{
    struct arena *arena = trace->patient->arena;
    size_t used = 1;
    for (size_t i = 1; i < trace->graph->count; i++)
        used += trace->uses[i] != 0;
    struct node *nodes;
    uint32_t *renamed;
    if (!ARENA_NEW(arena, nodes, used, err) ||
        !ARENA_NEW(arena, renamed, trace->graph->count, err) ||
        !ARENA_NEW(arena, dependence->variables, trace->patient->model->fact_count, err))
        return false;
    dependence->renamed = renamed;
    nodes[NODE_NONE].constant = NAN;
    uint32_t count = 1;
    for (int constraints = 1; constraints >= 0; constraints--) {
        for (size_t i = 1; i < trace->graph->count; i++) {
            uint32_t operand;
            if (!trace->uses[i] || ((trace->uses[i] & IN_CONSTRAINT) != 0) != constraints)
                continue;
            if (trace->standing[i] != KNOWN &&
                passes_on(trace, &trace->graph->nodes[i], &operand)) {
                renamed[i] = renamed[operand];
            } else {
                nodes[count] = copy_node(trace, dependence, i);
                renamed[i] = count++;
            }
        }
        if (constraints)
            dependence->constraint_nodes = count;
    }
    dependence->graph = (struct graph){nodes, count};
    for (size_t i = 0; i < dependence->contradiction_count; i++)
        dependence->contradictions[i] = renamed[dependence->contradictions[i]];
    return true;
}

bool dependence_trace(struct dependence *dependence, struct patient *patient, const double *values,
                      struct error *err)
{
    const struct model *model = patient->model;
    struct trace trace = {patient, &model->graph, values};
    *dependence = (struct dependence){0};
    if (!ARENA_NEW(patient->arena, trace.standing, model->graph.count, err) ||
        !ARENA_NEW(patient->arena, trace.uses, model->graph.count, err) ||
        !ARENA_NEW(patient->arena, dependence->contradictions, model->contradictions.count, err))
        return false;
    trace.standing[NODE_NONE] = ABSENT;
    for (size_t i = 1; i < model->graph.count; i++)
        if (isnan(values[i]))
            trace.standing[i] = (unsigned char)classify(&trace, &model->graph.nodes[i]);

    uint32_t targets[MAX_TARGETS];
    bool computable = true;
    for (size_t i = list_targets(model, targets); i--;) {
        trace.uses[targets[i]] = IN_RESULT;
        computable &= trace.standing[targets[i]] == UNKNOWN || isfinite(values[targets[i]]);
    }
    trace.uses[model->excluded] |= IN_CONSTRAINT;
    for (size_t i = 0; i < model->contradictions.count; i++) {
        const uint32_t when = model->contradictions.items[i].when;
        if (trace.standing[when] == UNKNOWN) {
            trace.uses[when] |= IN_CONSTRAINT;
            dependence->contradictions[dependence->contradiction_count++] = when;
        }
    }
    spread_uses(&trace);

    for (const struct input *input = model->inputs; input < model->inputs + model->input_count;
         input++)
        if (trace.uses[input->node] && trace.standing[input->node] == ABSENT &&
            !report_absent(&trace, patient, input, err))
            return false;
    if (!computable && !patient->problems)
        return patient_refuse(patient, NULL,
                              "the model's equation has no finite result for these values", err);
    return patient->problems || extract(&trace, dependence, err);
}

bool dependence_required(const struct model *model, bool *required, struct arena *arena,
                         struct error *err)
{
    bool *lost; /* whether a node is without a value, whatever the other inputs are */
    if (!ARENA_NEW(arena, lost, model->graph.count, err))
        return false;
    for (size_t slot = 0; slot < model->input_count; slot++) {
        for (size_t i = 1; i < model->graph.count; i++) {
            const struct node *node = &model->graph.nodes[i];
            const bool a = lost[node->a], b = lost[node->b];
            if (node->op == OP_FACT)
                lost[i] = node->slot == slot && node->a == NODE_NONE;
            else if (node->op == OP_AND || node->op == OP_OR)
                lost[i] = a && b;
            else
                lost[i] = node->op == OP_IF ? a || (b && lost[node->c])
                                            : node->op != OP_GIVEN && (a || b);
        }
        uint32_t targets[MAX_TARGETS];
        required[slot] = false;
        for (size_t i = list_targets(model, targets); i--;)
            required[slot] |= lost[targets[i]];
    }
    return true;
}

bool dependence_used(const struct model *model, bool *used, struct arena *arena, struct error *err)
{
    bool *reached;
    if (!ARENA_NEW(arena, reached, model->graph.count, err))
        return false;
    uint32_t targets[MAX_TARGETS];
    for (size_t i = list_targets(model, targets); i--;)
        reached[targets[i]] = true;
    for (size_t i = model->graph.count; i-- > 1;) {
        const struct node *node = &model->graph.nodes[i];
        if (reached[i] && node->op != OP_FACT)
            reached[node->a] = reached[node->b] = reached[node->c] = true;
    }
    for (size_t slot = 0; slot < model->input_count; slot++)
        used[slot] = reached[model->inputs[slot].node];
    return true;
}
