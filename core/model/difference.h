/* What differs between two artefacts, member by member. Layout, the order of members and terms,
 * and the spelling of a number make no difference. */
#pragma once

#include "core/base/writer.h"
#include "core/model/model.h"

enum { DIFFERENCE_MAX_CHANGES = 1000 };

/* Into an open object: `changes`, as [{path, change, before, after}], and `change_count`, which
 * also counts those past the limit. */
MUST_USE bool difference_write(struct writer *writer, const struct model *before,
                               const struct model *after, struct error *err);
