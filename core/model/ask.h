/* Chooses the unknown inputs that are worth asking for, and their order. */
#pragma once

#include "core/model/score.h"
#include "core/model/search.h"

/* Points that the search found, each NULL if it found none. */
struct doubt {
    const double *lowest, *highest;
    const double *excluded; /* where the model does not apply */
    bool has_band;          /* whether any answer could lead to a band */
};

MUST_USE bool ask_choose(struct search *search, const struct patient *patient,
                         const struct doubt *doubt, struct result *result, struct error *err);
