/* What a refitted artefact keeps of its source. Not for use outside this folder. */
#pragma once

#include "core/train/refit/refit.h"

/* A copy of the source's members that still hold, with the new bands. What the refit has outdated
 * is left out with a note, as is all that the caller writes afresh but `checks`, whose
 * inputs it needs. The caller owns it. */
MUST_USE json_t *refit_inherit(struct refit *refit, struct error *err);
