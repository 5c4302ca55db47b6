/* Chooses how many SNPs or components each model has: the sizes with the highest mean AUC over
 * random 80/20 splits, with the filter and the components fitted afresh on each split's 80%. */
#pragma once

#include "core/train/pathway/ladder.h"

MUST_USE bool sizes_search(const struct ladder_settings *settings,
                           const struct predictors *predictors, struct people people,
                           struct rung_size sizes[RUNG_COUNT], struct error *err);
