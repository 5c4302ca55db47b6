/* An artefact's genetic members, compiled (docs/genotypes.md). It never changes once loaded. */
#pragma once

#include "core/base/place.h"
#include "core/genetics/bulk.h"
#include "core/genetics/weights.h"

enum {
    GENETICS_MAX_VARIANTS = VARIANT_SET_MAX,
    GENETICS_MAX_BOUNDED = 200,
    GENETICS_MAX_WEIGHTS = 16,
    GENETICS_MAX_CLASSES = 16,
    GENETICS_MAX_SUMS = 2 * GENETICS_MAX_CLASSES,
    /* Up to this many, a patient's calls are kept on record and a card lists the variants. */
    GENETICS_FEW_VARIANTS = 1000,
};

struct genetics {
    struct variant_set variants;
    bool bounded; /* whether a missing variant is bounded by itself, and not imputed */
    double min_coverage;
    int64_t male_x_copies; /* 0 if no variant is X-linked */
    const char *population;
    struct place percentile_of, interaction; /* expressions, for the model to compile */

    struct weights *weights; /* as the artefact gives them */
    size_t weight_count;
    /* What is summed over a patient's calls. In a pathway model: for each class, the part that
     * stands alone, and then for each the part that the interaction multiplies. Otherwise each of
     * the weights and then, if a man's X counts once, their X-linked parts, which the first lack.
     * A bounded model has none, since its graph has each variant. */
    struct weights *sums;
    size_t sum_count;
    struct pathways *pathways; /* or NULL */
};

/* `place` is the `genetics` member, and must outlive the result's places. All else is in the arena.
 */
MUST_USE bool genetics_load(struct genetics *genetics, const struct place *place, struct bulk *bulk,
                            size_t class_count, struct arena *arena, struct error *err);
void genetics_close(struct genetics *genetics);

/* What stands in for a missing call: its effect allele's frequency, or NaN if it is bounded. */
static inline double genetics_imputed(const struct genetics *genetics, size_t variant)
{
    const double *frequencies = genetics->variants.frequencies;
    return frequencies && !genetics->bounded ? frequencies[variant] : NAN;
}

/* The names that `genetics.columns` gives to what is not a weight, and then NULL. */
enum column {
    COLUMN_GRCH37 = BUILD_GRCH37,
    COLUMN_GRCH38 = BUILD_GRCH38,
    COLUMN_ID,
    COLUMN_CHROMOSOME,
    COLUMN_EFFECT,
    COLUMN_OTHER,
    COLUMN_REFERENCE,
    COLUMN_FREQUENCY,
    COLUMN_WEIGHT,
};
extern const char *const variant_column_names[];
