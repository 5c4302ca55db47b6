/* A statistic with its uncertainty. Intervals are 95% and tests two-sided. Throughout core/stats,
 * NaN marks what the data cannot give, and an outcome or event is a byte: 1 for a case, else 0. */
#pragma once

#include "core/base/writer.h"

struct estimate {
    double value, standard_error, low, high;
    double p; /* against no effect, where the statistic has a test */
};

struct chi_square {
    double value, freedom, p;
};

struct moments {
    double mean, variance; /* the variance divides by count - 1 */
};

struct moments moments_of(const double *values, size_t count);

/* A value alone. */
struct estimate estimate_point(double value);
/* Wald's interval, and his test against `null`. A standard error of 0 gives neither: it shows
 * that the sample is too small or too uniform for the approximation, not that the value is sure. */
struct estimate estimate_normal(double value, double standard_error, double null);
/* The same against 0, for two statistics of the same rows. If they agree row by row, P is 1. */
struct estimate estimate_difference(double value, double standard_error);
/* The same for a ratio, from its logarithm. The standard error stays that of the logarithm. */
struct estimate estimate_ratio(double log_value, double standard_error);
/* With Wilson's interval. */
struct estimate estimate_proportion(double part, double whole);
/* Keeps the interval within what the statistic can be. */
struct estimate estimate_clamp(struct estimate estimate, double low, double high);

struct chi_square chi_square_test(double value, double freedom);

/* {"value", "ci", "se", "p"}, less what it lacks; null without a value. */
void write_estimate(struct writer *writer, const char *key, struct estimate estimate);
/* {"chi_square", "df", "p"}, or null. */
void write_chi_square(struct writer *writer, const char *key, struct chi_square test);
