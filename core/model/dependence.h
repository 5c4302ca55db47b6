/* Works out why a result has no value: which absent inputs it needs, and which unknown ones it
 * varies with. */
#pragma once

#include "core/model/patient.h"

/* An unknown fact that matters. */
struct variable {
    const struct input *input;
    struct span span;
    bool in_result; /* as opposed to in a contradiction alone */
};

/* The part of the graph that varies, with everything else folded to constants. Its OP_FACT nodes
 * name variables by their slot. The nodes that the constraints need come first. */
struct dependence {
    struct graph graph;
    size_t constraint_nodes;
    struct variable *variables;
    size_t variable_count;
    uint32_t *contradictions; /* the conditions that may yet hold */
    size_t contradiction_count;
    const uint32_t *renamed; /* from the model's targets to nodes here */
};

/* The nodes that a result is made of. */
enum { MAX_TARGETS = MODEL_MAX_OUTPUTS + 3 };
size_t list_targets(const struct model *model, uint32_t targets[MAX_TARGETS]);

/* Gives the patient a problem for each absent input that is needed. `dependence` is of use only
 * if the patient then has none. */
MUST_USE bool dependence_trace(struct dependence *dependence, struct patient *patient,
                               const double *values, struct error *err);

/* Sets required[i] for each input without which no patient can be scored. */
MUST_USE bool dependence_required(const struct model *model, bool *required, struct arena *arena,
                                  struct error *err);

/* Sets used[i] for each input that some patient's result is computed from directly, rather than
 * through deriving another. */
MUST_USE bool dependence_used(const struct model *model, bool *used, struct arena *arena,
                              struct error *err);
