/* Whether programs written for one version of a model keep working on another. */
#pragma once

#include "core/model/model.h"

/* False, with ERR_CONFLICT and the first reason, if `next` would break a caller of `current`.
 * Inputs in the vocabulary may be dropped, since a request can still hold them. */
MUST_USE bool model_is_compatible(const struct model *current, const struct model *next,
                                  const json_t *vocabulary, struct arena *arena, struct error *err);

/* False, with ERR_CONFLICT, if a value's type or unit differs between two versions of an input. */
MUST_USE bool input_means_the_same(const struct input *before, const struct input *after,
                                   struct error *err);
