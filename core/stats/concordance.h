/* Harrell's C: of the pairs in which one is known to have had the event first, the share where
 * that one has the higher score, a tie counting half. Errors are by the infinitesimal jackknife. */
#pragma once

#include "core/stats/survival.h"

struct concordance {
    struct estimate c; /* tested against one half; NaN if no pair can be compared */
    size_t count;
    double *influence; /* of each row, in order of time */
};

MUST_USE bool concordance_make(const struct follow_up *follow_up, const struct ranking *score,
                               struct concordance *concordance, struct arena *arena,
                               struct error *err);

/* The first less the second, with a paired test. Both are of the same follow-up. */
struct estimate concordance_difference(const struct concordance *first,
                                       const struct concordance *second);

/* The same in one call, from columns. */
MUST_USE bool harrell_c(const double *score, const double *time, const uint8_t *event, size_t count,
                        struct estimate *c, struct arena *arena, struct error *err);
