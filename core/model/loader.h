/* The steps that turn an artefact into a model, in the order that model.c takes them. Each reads
 * its own members of the artefact. Not for use outside this folder. */
#pragma once

#include "core/genetics/bulk.h"
#include "core/model/expression.h"
#include "core/model/model.h"

struct loader {
    struct model *model;
    struct arena *arena; /* the model's */
    struct scope scope;
    struct builder *builder; /* the scope's */
    struct error *err;
    uint32_t main_value;     /* what an output is if it has no expression */
    uint32_t terms_variance; /* what the terms alone give the linear predictor */

    struct bulk *bulk;
    struct place root, inputs, tables, definitions, genetics;
    struct place kind, classes, reference, combination, intercept, terms, covariance;
    struct place outputs, bands, contradictions, not_applicable, warnings, checks, example;
};

/* Names come first, so that any expression can use any of them. */
MUST_USE bool declare_inputs(struct loader *loader);
MUST_USE bool declare_genetics(struct loader *loader);
MUST_USE bool declare_definitions(struct loader *loader);
MUST_USE bool declare_outputs(struct loader *loader);

MUST_USE bool define_sums(struct loader *loader);
MUST_USE bool compile_inputs(struct loader *loader);
MUST_USE bool compile_equation(struct loader *loader);
MUST_USE bool compile_percentile(struct loader *loader);
MUST_USE bool compile_outputs(struct loader *loader);
MUST_USE bool compile_bands(struct loader *loader);
MUST_USE bool compile_rules(struct loader *loader);
MUST_USE bool compile_definitions(struct loader *loader);

MUST_USE bool run_checks(struct loader *loader);

/* Fills a term for each class of a pathway model. */
MUST_USE bool load_pathway_terms(struct loader *loader, struct term *terms);

/* An array of numbers that must rise. */
MUST_USE const double *load_cuts(struct loader *loader, const struct place *cuts);
/* An array of at least two texts that must differ. */
MUST_USE const char *const *load_names(struct loader *loader, const struct place *names);
MUST_USE bool load_at_most(struct loader *loader, const struct place *container, size_t most);
/* Of the linear predictor. `own_row`, if present, replaces the intercept's row of the covariance:
 * a baseline hazard is known less well at one horizon than at another. */
MUST_USE bool load_standard_error(struct loader *loader, const struct place *own_row,
                                  uint32_t *node);
/* The value of a name that has been declared, compiling it if no use has yet. */
MUST_USE bool load_symbol(struct loader *loader, const char *name, struct operand *value);
