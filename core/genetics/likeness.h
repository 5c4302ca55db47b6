/* How far the genetics of two versions of a model are alike. */
#pragma once

#include "core/genetics/genetics.h"

#define NO_COUNTERPART SIZE_MAX

/* The variant of `other` with the same two alleles and the same id or, without ids, position. */
size_t likeness_counterpart(const struct variant_set *set, size_t index,
                            const struct variant_set *other);

/* Whether two variants' rows say the same, weights included. */
bool likeness_same_row(const struct genetics *a, size_t in_a, const struct genetics *b,
                       size_t in_b);

/* Whether any patient's genotypes give both the same facts. */
bool likeness_same_facts(const struct genetics *a, const struct genetics *b);

/* Whether both have the same genes in the same pathways, with the same effects; or neither any. */
bool likeness_same_pathways(const struct genetics *a, const struct genetics *b);
