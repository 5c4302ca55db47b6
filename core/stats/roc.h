/* How well a score separates cases from controls. Higher always means riskier, and a score at or
 * above a cut is positive. */
#pragma once

#include "core/stats/estimate.h"
#include "core/stats/ranking.h"

struct tally {
    double controls, cases;
};

struct roc {
    struct ranking ranking;
    const uint8_t *outcome;
    const double *weight;   /* of each row, or NULL for 1 */
    size_t cases, controls; /* rows, of those that weigh anything */
    struct tally *below;    /* the weight below each level; below[levels] is all of it */
};

/* Borrows the outcomes. ERR_INVALID unless there are both cases and controls. */
MUST_USE bool roc_make(const double *score, const uint8_t *outcome, size_t count, struct roc *roc,
                       struct arena *arena, struct error *err);
/* The same for rows already ranked, which may have weights. Intervals take the weights as known. */
MUST_USE bool roc_from_ranking(const struct ranking *ranking, const uint8_t *outcome,
                               const double *weight, struct roc *roc, struct arena *arena,
                               struct error *err);

/* The area under the curve, with DeLong's interval and a test against one half. */
struct estimate roc_auc(const struct roc *roc);

/* The first area less the second, with DeLong's paired test. Both are of the same rows. */
struct estimate roc_auc_difference(const struct roc *first, const struct roc *second);

/* The unweighted area among these rows, which may repeat; NaN if they are of one class. */
MUST_USE bool roc_auc_among(const struct roc *roc, const size_t *rows, size_t count, double *auc,
                            struct arena *scratch, struct error *err);

struct confusion {
    double cut;
    double true_positives, false_positives, false_negatives, true_negatives;
};

struct confusion roc_at_level(const struct roc *roc, size_t level); /* up to ranking.levels */
struct confusion roc_at_cut(const struct roc *roc, double cut);
/* The point nearest (0, 1); of equals, the more sensitive. */
struct confusion roc_nearest_corner(const struct roc *roc);
/* The highest cut that misses no case. */
struct confusion roc_missing_no_case(const struct roc *roc);
/* The `count` highest scores, at least 1, and any that tie with the last of them. */
struct confusion roc_top(const struct roc *roc, size_t count);
