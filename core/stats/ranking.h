/* Sorting and ranking of doubles in linear time. A level is one distinct value. */
#pragma once

#include "core/base/arena.h"

struct ranking {
    size_t count, levels;
    uint32_t *order; /* the rows by rising value; ties keep their order */
    uint32_t *level; /* of each row */
    double *value;   /* of each level, rising */
    uint32_t *start; /* where each level begins in `order`; start[levels] is count */
};

/* ERR_INVALID if a value is NaN. */
MUST_USE bool ranking_make(const double *values, size_t count, struct ranking *ranking,
                           struct arena *arena, struct error *err);

/* From 1; ties share the mean of their ranks. */
double ranking_midrank(const struct ranking *ranking, size_t row);

/* Interpolated, as R's default (type 7). NaN if there are no rows. */
double ranking_quantile(const struct ranking *ranking, double fraction);

/* Writes up to groups - 1 rising cuts, and returns how many. Each is the first value above its
 * quantile, which gives the groups of R's cut(x, quantile(x, ...)). Ties are never split and no
 * group is empty, so there may be fewer. */
size_t ranking_cuts(const struct ranking *ranking, size_t groups, double *cuts);

/* How many of the rising cuts are at or below the value: a value on a cut is in the higher group.
 */
uint32_t group_of(double value, const double *cuts, size_t cut_count);
/* The same for every row. */
MUST_USE uint32_t *ranking_groups(const struct ranking *ranking, const double *cuts,
                                  size_t cut_count, struct arena *arena, struct error *err);
