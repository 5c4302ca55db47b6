/* What can still be said of a patient with unknown inputs: the lowest and highest result, the band
 * if those settle it, and what to ask if they do not. */
#pragma once

#include "core/model/dependence.h"
#include "core/model/score.h"

/* Fills in the result, or finds that there can be none: it then sets result->exclusion or gives
 * the patient a problem. `applies` says whether the model is sure to. */
MUST_USE bool bounds_find(const struct dependence *dependence, struct patient *patient,
                          struct result *result, bool *applies, struct error *err);
