/* Interval arithmetic on a dependence graph: what each node can be, and how it can change, while
 * each variable stays within a span. */
#pragma once

#include "core/model/dependence.h"

/* Fills spans[first..end) with a range that holds every value of the node over the box. */
void interval_evaluate(const struct graph *graph, size_t first, size_t end, const struct span *box,
                       struct span *spans);

/* After interval_evaluate: fills slopes[node] with a range that holds the node's derivative in
 * one variable. A jump counts as an infinite slope of its own sign, so a step function that only
 * rises is seen to. */
void interval_slopes(const struct graph *graph, const struct span *spans, size_t variable,
                     struct span *slopes);

/* Shrinks the box by what cannot be while the conditions `denied` are all false. False if nothing
 * is left. If anything is denied, `spans` then holds what the constraints' nodes can still be.
 * `narrowed` is scratch space, an entry for each node. */
bool interval_narrow(const struct dependence *dependence, const uint32_t *denied,
                     size_t denied_count, struct span *box, struct span *spans, bool *narrowed);

struct span span_multiply(struct span a, struct span b);
