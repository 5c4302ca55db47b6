/* Whether the scores that a version gives have changed with time. It needs no outcomes. */
#pragma once

#include "core/base/arena.h"
#include "core/base/writer.h"

struct dated_scores {
    double *values, *days; /* since 1970 */
    size_t count;
};

/* The member "drift": each month's scores, and those from a day on against those before. */
MUST_USE bool drift_write(struct writer *writer, const struct dated_scores *scores,
                          int64_t first_recent_day, struct arena *arena, struct error *err);
