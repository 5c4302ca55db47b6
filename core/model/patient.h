/* One patient's facts, as one model sees them. Every interface decodes to this.
 *
 * A bad value is a problem on the patient, not a failure of the call, so that a reply can list
 * every one. A call that returns false has run out of memory. All of it lives in the arena. */
#pragma once

#include "core/genetics/options.h"
#include "core/model/model.h"

enum fact_state {
    FACT_ABSENT,
    FACT_GIVEN,
    FACT_UNKNOWN, /* asked, and not known */
    FACT_REFUSED, /* supplied, with a problem */
};

struct span {
    double low, high;
};

struct fact {
    enum fact_state state;
    struct span span; /* the value at both ends if given; all that it could be if unknown */
};

struct problem {
    struct problem *next;
    struct error error;
};

enum { PATIENT_MAX_PROBLEMS = 100, REFERENCE_MAX_BYTES = 256 };

struct patient {
    const struct model *model;
    struct arena *arena;
    struct fact *facts;         /* the model's fact_count */
    const char *subject, *user; /* the caller's own references, or NULL */
    const char *unused;         /* a JSON object of the inputs that this model ignores, or NULL */
    struct problem *problems;
    size_t problem_count;
    struct genotype_options genotype_options;
    struct genotypes *genotypes; /* NULL until some are given */
};

/* A patient of whom nothing has been said. */
MUST_USE bool patient_open(struct patient *patient, const struct model *model, struct arena *arena,
                           struct error *err);

/* `value` has been through input_from_…. */
void patient_set(struct patient *patient, const struct input *input, double value);
void patient_set_unknown(struct patient *patient, const struct input *input);

/* Records `problem`, of which the field is a JSON Pointer into the request. */
MUST_USE bool patient_add_problem(struct patient *patient, const struct error *problem,
                                  struct error *err);
/* A problem with the input of this name, known to the model or not; NULL for all of them. */
MUST_USE bool patient_refuse(struct patient *patient, const char *name, const char *detail,
                             struct error *err);

/* How the detail starts when the problem is that a needed input is absent. */
#define INPUT_REQUIRED "is required: "

/* The name of that input, or NULL if the problem is another. */
const char *problem_absent_input(const struct problem *problem);

/* Reads an `inputs` object. Names that are members of `vocabulary` (which may be NULL) are not
 * mistakes where the model does not use them. */
MUST_USE bool patient_read_inputs(struct patient *patient, json_t *inputs, const json_t *vocabulary,
                                  struct error *err);

/* Reads a whole request: {"subject", "user", "inputs", "genotype_options"}. */
MUST_USE bool patient_read_request(struct patient *patient, json_t *request,
                                   const json_t *vocabulary, struct error *err);
