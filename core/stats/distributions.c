/* Section numbers are those of the NIST Digital Library of Mathematical Functions. */
#include "core/stats/distributions.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MAX_TERMS = 1000000 }; /* about the square root of the largest parameter are needed */

/* lgamma itself writes a global. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

double normal_cdf(double z)
{
    return erfc(-z * M_SQRT1_2) / 2;
}

double normal_two_sided_p(double z)
{
    return erfc(fabs(z) * M_SQRT1_2);
}

double normal_quantile(double probability)
{
    if (!(probability > 0 && probability < 1))
        return probability == 0 ? -INFINITY : probability == 1 ? INFINITY : NAN;
    const double tail = fmin(probability, 1 - probability);
    /* Abramowitz and Stegun 26.2.22 is good to 0.003; each step of Halley's cubes the error. */
    const double t = sqrt(-2 * log(tail));
    double z = (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t;
    for (int i = 0; i < 4; i++) {
        const double step = (normal_cdf(z) - tail) / exp(-z * z / 2) * sqrt(2 * M_PI);
        z -= step / (1 + z * step / 2);
    }
    return probability > 0.5 ? -z : z;
}

/* b0 + a1 / (b1 + a2 / (b2 + ...)), evaluated forwards by Lentz's method. */
struct fraction {
    double value, upper, lower;
};

static double off_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

static struct fraction fraction_start(double b0)
{
    return (struct fraction){.value = off_zero(b0), .upper = off_zero(b0)};
}

/* False once a term changes nothing. */
static bool fraction_extend(struct fraction *fraction, double a, double b)
{
    fraction->upper = off_zero(b + a / fraction->upper);
    fraction->lower = 1 / off_zero(b + a * fraction->lower);
    const double change = fraction->upper * fraction->lower;
    fraction->value *= change;
    return fabs(change - 1) > DBL_EPSILON;
}

/* The series (8.7.1) gives the lower tail, the fraction (8.9.2) the upper. */
static double gamma_upper(double shape, double x)
{
    if (!(shape > 0 && x >= 0))
        return NAN;
    if (isinf(x))
        return 0;
    const double front = exp(shape * log(x) - x - log_gamma(shape));
    if (x < shape + 1) {
        double term = 1 / shape, sum = term;
        for (int k = 1; k < MAX_TERMS && term > sum * DBL_EPSILON / 4; k++) {
            term *= x / (shape + k);
            sum += term;
        }
        return 1 - front * sum;
    }
    struct fraction fraction = fraction_start(x + 1 - shape);
    for (int k = 1; k < MAX_TERMS; k++)
        if (!fraction_extend(&fraction, k * (shape - k), x + 2 * k + 1 - shape))
            break;
    return front / fraction.value;
}

/* 8.17.22. `rest` is 1 - x, which callers know to more digits than a subtraction would give. */
static double beta_fraction(double x, double rest, double a, double b)
{
    struct fraction fraction = fraction_start(1);
    bool changing = true;
    for (int m = 0; m < MAX_TERMS && changing; m++) {
        const double top = a + 2 * m;
        changing = fraction_extend(&fraction, -(a + m) * (a + b + m) * x / (top * (top + 1)), 1);
        changing |=
            fraction_extend(&fraction, (m + 1) * (b - m - 1) * x / (top + 1) / (top + 2), 1);
    }
    const double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
    return exp(a * log(x) + b * log(rest) - log_beta) / (a * fraction.value);
}

static double beta_tail(double x, double rest, double a, double b)
{
    if (!(x >= 0 && rest >= 0 && a > 0 && b > 0))
        return NAN;
    return x < (a + 1) / (a + b + 2) ? beta_fraction(x, rest, a, b)
                                     : 1 - beta_fraction(rest, x, b, a);
}

double chi_square_upper(double statistic, double freedom)
{
    return gamma_upper(freedom / 2, statistic / 2);
}

double f_upper(double statistic, double numerator_freedom, double denominator_freedom)
{
    const double ratio = statistic * numerator_freedom / denominator_freedom;
    if (ratio == INFINITY)
        return 0;
    return beta_tail(1 / (1 + ratio), ratio / (1 + ratio), denominator_freedom / 2,
                     numerator_freedom / 2);
}

double t_two_sided_p(double statistic, double freedom)
{
    return f_upper(statistic * statistic, 1, freedom);
}
