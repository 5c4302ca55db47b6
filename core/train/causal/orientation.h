/* The marks of a partial ancestral graph, once its edges are known. */
#pragma once

#include "core/train/causal/separation.h"

/* Makes every mark a circle, and then puts arrowheads at the unshielded colliders. */
void orient_colliders(const struct separation *separation);

/* Zhang's (2008) rules 1 to 4 and 8 to 10, which are complete where there is no selection bias. */
MUST_USE bool orient_by_rules(struct separation *separation, struct error *err);
