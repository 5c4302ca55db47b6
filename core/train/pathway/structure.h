/* The served model's variants, genes, pathways and components, as an artefact holds them. Only what
 * leads to a component is kept. */
#pragma once

#include "core/genetics/draft.h"
#include "core/train/pathway/pathway.h"

MUST_USE bool structure_draft(const struct pathway_model *model, struct arena *arena,
                              struct genetics_draft *draft, struct error *err);

/* Adds the components' part to each subtype's log odds, by the paper's steps, for someone with
 * copies[i % 3] of variant i. */
void structure_add_log_odds(const struct genetics_draft *draft, const double copies[3],
                            double pack_years, double log_odds[SUBTYPE_COUNT]);
