/* A compiled artefact (docs/artefacts.md). It never changes once open, so any number of threads
 * may score with it at once. */
#pragma once

#include "core/base/arena.h"
#include "core/model/graph.h"
#include "core/model/input.h"

enum { MODEL_MAX_NAMES = 1000 }; /* of bands, classes or the values of a category */
enum { MODEL_HASH_BYTES = 32, MODEL_MAX_OUTPUTS = 32, MODEL_MAX_CLASSES = 16 };
enum { MODEL_MAX_COVARIANCE = 950 }; /* rows, in a multinomial model */

enum evidence { EVIDENCE_PUBLISHED, EVIDENCE_RECONSTRUCTED, EVIDENCE_LOCAL, EVIDENCE_SYNTHETIC };
extern const char *const evidence_names[];

enum output_type {
    OUTPUT_ABSOLUTE_RISK,
    OUTPUT_CASE_CONTROL_SCORE,
    OUTPUT_RELATIVE_RISK,
    OUTPUT_INDEX,
    OUTPUT_PERCENTILE,
    OUTPUT_SURVIVAL,
};
extern const char *const output_type_names[];

struct output {
    const char *name, *meaning;
    enum output_type type;
    double horizon_years; /* 0 if it has none */
    uint32_t node;
    uint32_t interval_low, interval_high; /* 95%; NODE_NONE without a covariance */
};

/* A pathway model's last terms, one for each class, all have this name and are reported as one. */
#define PATHWAYS_TERM "pathways"

struct term {
    const char *name;
    uint32_t value;
    const double *weights; /* one for each class */
};

/* One weighted sum of the terms, or one for each class of a multinomial model. */
struct equation {
    const char *scale; /* that the contributions add up on */
    size_t class_count;
    const double *intercepts;
    const struct term *terms;
    size_t term_count;
    uint32_t linear[MODEL_MAX_CLASSES];
    uint32_t probabilities[MODEL_MAX_CLASSES + 1]; /* multinomial only; the reference's is last */
    const double *combination;                     /* likewise: the score's weight on each class */
    const double *const *covariance; /* likewise, or NULL: its lower triangle (class_interval.h) */
};

struct bands {
    uint32_t of;
    const double *cuts;
    const char *const *names;
    size_t count; /* of names; 0 if the model has no bands */
};

/* Something to say when a condition holds. */
struct rule {
    uint32_t when;
    const char *code, *detail;
    const char *input; /* the one that it is about, or NULL */
};

struct rules {
    struct rule *items;
    size_t count;
};

struct model {
    const char *name, *title, *kind;
    enum evidence evidence;
    unsigned char sha256[MODEL_HASH_BYTES]; /* of the artefact's bytes */
    char sha256_hex[2 * MODEL_HASH_BYTES + 1];

    struct graph graph;
    struct input *inputs;      /* a patient has one fact for each, in this order */
    size_t input_count;        /* of those that the artefact declares */
    size_t fact_count;         /* of those and, after them, what genotypes give (genotypes.h) */
    struct genetics *genetics; /* NULL if the model takes no genotypes */
    uint32_t interaction;      /* what a pathway model's pathways are multiplied by */
    struct equation equation;
    struct output *outputs;
    size_t output_count, primary;
    struct bands bands;
    struct rules contradictions, exclusions, warnings;
    uint32_t excluded;          /* whether any exclusion holds */
    uint32_t withheld;          /* whether a warning withholds the band */
    const char *const *assumes; /* ends with NULL */

    json_t *document; /* the artefact, which the texts above point into */
    struct arena arena;
};

/* Compiles an artefact and runs its checks. The bytes are not kept. */
MUST_USE struct model *model_open(const char *artefact, size_t size, struct error *err);
/* The same from a private mapping, whose pages are let go once read, to keep the peak of memory
 * low. Those of a file come back if touched, and any others are lost. */
MUST_USE struct model *model_open_pages(void *pages, size_t size, struct error *err);
void model_close(struct model *model);

/* Whether a model may have this name. The error is placed at `field`. */
MUST_USE bool model_check_name(const char *name, const char *field, struct error *err);

/* By its name or one of its other names; NULL if the model has none such. */
const struct input *model_input(const struct model *model, const char *name);
const struct output *model_output(const struct model *model, const char *name);
