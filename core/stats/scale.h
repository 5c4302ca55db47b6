/* Round marks along a range, for the bins of a histogram and the axes of a plot. */
#pragma once

#include <stddef.h>

/* Mark i is (first + i) * step * 10^exponent. */
struct scale {
    double first, step;
    int exponent;
    size_t steps; /* at least 1, and at most two more than were wanted */
};

/* The first mark is at or below `low`, and the last at or above `high`. */
struct scale scale_covering(double low, double high, size_t wanted_steps);

/* The double nearest to the round number, so that 0.3 in a file lies on the mark 0.3. */
double scale_mark(const struct scale *scale, size_t index);
