/* Writes an artefact's genetic members (docs/genotypes.md), for trainers and importers. */
#pragma once

#include "core/base/writer.h"
#include "core/genetics/variant.h"

/* A weight for each variant. The artefact's expressions get sum.NAME, and where every variant has
 * a frequency, mean.NAME and sd.NAME. */
struct weight_draft {
    const char *name;
    const double *per_copy;
    const double (*by_copies)[3]; /* NULL, or used in place of per_copy wherever that is NaN */
    /* In a pathway model: the equation's weight on each principal component of this set's
     * pathways, as component_count rows of class_count. */
    const double *components;
    size_t component_count;
};

/* Its effect is the sum, over its variants, of copies times the variant's weight in the set. */
struct gene_draft {
    const char *name;
    size_t set; /* index of a weight_draft */
    const uint32_t *variants;
    size_t variant_count;
};

/* Adds loadings[c] * (value - mean) / deviation to component c of its set. */
struct feature_draft {
    double mean, deviation;
    const double *loadings; /* NULL if the feature is not in the model */
};

/* Its effect is the sum of its genes', which are all of its set, less `centre`. Pathways of one
 * name in several sets are reported as one. */
struct pathway_draft {
    const char *name;
    size_t set;
    const uint32_t *genes;
    size_t gene_count;
    double centre;
    struct feature_draft alone, interaction; /* the effect, and it times the interacting input */
};

struct genetics_draft {
    /* False: a missing variant is imputed, and the equation uses sums. True, for up to 200
     * variants: it is bounded, and each variant's id also names its copies in expressions. */
    bool bounded;
    const char *population;    /* whose frequencies these are, or NULL */
    const char *percentile_of; /* bounded, up to 10 variants: defines exact_percentile; or NULL */
    int male_x_copies;         /* 1 (needs the input `sex`), 2, or 0 to leave it unsaid */
    const struct variant *variants;
    size_t variant_count;
    const struct weight_draft *weights;
    size_t weight_count;

    /* A pathway model, of kind logistic or multinomial. Its pathways become a term by themselves.
     */
    const char *interaction; /* an expression, such as pack_years */
    size_t class_count;
    const struct gene_draft *genes;
    size_t gene_count;
    const struct pathway_draft *pathways;
    size_t pathway_count;
};

/* Writes `genetics`, `variants` and any `genes` and `pathways` into the open artefact. Call it
 * last, so that people find the rest at the top. `genotypes` is not declared under `inputs`.
 *
 * A check need not list genotypes: with "copies": [0, 1, 2] beside its `inputs`, variant i has
 * copies[i % 3] effect alleles. */
void genetics_write(struct writer *writer, const struct genetics_draft *draft);

/* One member of a `genotypes` object, as for an example: `copies` is from 0 to 2, or NaN. */
void genotype_write(struct writer *writer, const char *key, const struct variant *variant,
                    double copies);
