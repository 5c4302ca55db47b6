/* The pathway model: variants add up to genes and genes to pathways, which are standardised, alone
 * and times an interacting input, and projected on principal components.
 *
 * Every step is linear, so at load it collapses to two weights for each variant and class. The
 * structure is kept only to say what each pathway contributes, and how sure the result is. */
#pragma once

#include "core/genetics/genetics.h"
#include "core/genetics/panel.h"

/* Of a gene, its variants; of a pathway, its genes. */
struct members {
    size_t set;        /* index of the weights */
    size_t first, end; /* in pathways.indexes */
};

/* A pathway's effect, alone or times the interaction, as it enters its set's components. */
struct pathway_feature {
    double mean, deviation;
    const double *loadings; /* NULL if it does not */
};

struct pathway {
    struct members genes;
    size_t name; /* index in pathways.names */
    /* For each of the sums: what it adds is slopes[s] * (the sum of its genes) + offsets[s]. Apart
     * from those, constants[k] is added to class k. */
    double *slopes, *offsets, *constants;
    double centre;
    struct pathway_feature features[2];
};

struct pathways {
    size_t class_count;
    struct members *genes;
    struct pathway *items;
    const char **names; /* each once */
    size_t gene_count, count, name_count;
    const uint32_t *indexes;
    /* The components of all sets, in the order of the weights, and where each set's begin. */
    size_t component_count, first_component[GENETICS_MAX_WEIGHTS + 1];
    double offsets[GENETICS_MAX_SUMS], constants[GENETICS_MAX_CLASSES]; /* of them all */
};

/* Sets genetics->pathways and the sums. */
MUST_USE bool pathways_load(struct genetics *genetics, const struct place *components,
                            struct bulk *bulk, size_t class_count, struct arena *arena,
                            struct error *err);

enum { PATHWAYS_NAMED = 5 }; /* of those that raise a score, and of those that lower it */

struct pathway_share {
    size_t name;
    double contribution;
};

/* Those that raise the score, strongest first, and then likewise those that lower it. */
struct pathway_report {
    struct pathway_share shares[2 * PATHWAYS_NAMED];
    size_t count;
    double *components; /* the patient's score on each */
};

/* factors[k] is what one unit of class k's linear predictor adds to the patient's score. */
MUST_USE bool pathways_report(const struct genetics *genetics, const struct call *calls,
                              double interaction, const double *factors, struct arena *arena,
                              struct pathway_report *report, struct error *err);
