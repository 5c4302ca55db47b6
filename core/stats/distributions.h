/* Distribution functions. Each tail is computed directly, never as one less the other, so that a
 * P value keeps its digits down to 1e-300. An argument outside the domain gives NaN. */
#pragma once

#define NORMAL_975 1.959963984540054 /* the half-width of a 95% interval, in standard errors */

double normal_cdf(double z);
double normal_quantile(double probability);
double normal_two_sided_p(double z);

/* The chance of the statistic or more. */
double chi_square_upper(double statistic, double freedom);
double f_upper(double statistic, double numerator_freedom, double denominator_freedom);
double t_two_sided_p(double statistic, double freedom);
