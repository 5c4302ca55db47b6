#include "core/stats/estimate.h"

#include "core/stats/distributions.h"

#include <math.h>

struct moments moments_of(const double *values, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    const double mean = count ? sum / (double)count : NAN;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (struct moments){mean, count > 1 ? squares / (double)(count - 1) : NAN};
}

struct estimate estimate_point(double value)
{
    return (struct estimate){value, NAN, NAN, NAN, NAN};
}

struct estimate estimate_normal(double value, double standard_error, double null)
{
    if (!(standard_error > 0 && isfinite(standard_error)))
        return estimate_point(value);
    const double margin = NORMAL_975 * standard_error;
    return (struct estimate){value, standard_error, value - margin, value + margin,
                             normal_two_sided_p((value - null) / standard_error)};
}

struct estimate estimate_difference(double value, double standard_error)
{
    if (value == 0 && standard_error == 0)
        return (struct estimate){.p = 1};
    return estimate_normal(value, standard_error, 0);
}

struct estimate estimate_ratio(double log_value, double standard_error)
{
    const struct estimate logs = estimate_normal(log_value, standard_error, 0);
    return (struct estimate){exp(log_value), logs.standard_error, exp(logs.low), exp(logs.high),
                             logs.p};
}

struct estimate estimate_proportion(double part, double whole)
{
    if (!(whole > 0))
        return estimate_point(NAN);
    const double z2 = NORMAL_975 * NORMAL_975;
    const double centre = (part + z2 / 2) / (whole + z2);
    const double margin = NORMAL_975 * sqrt(part * (whole - part) / whole + z2 / 4) / (whole + z2);
    return (struct estimate){part / whole, NAN, part > 0 ? centre - margin : 0,
                             part < whole ? centre + margin : 1, NAN};
}

struct estimate estimate_clamp(struct estimate estimate, double low, double high)
{
    estimate.low = estimate.low < low ? low : estimate.low;
    estimate.high = estimate.high > high ? high : estimate.high;
    return estimate;
}

struct chi_square chi_square_test(double value, double freedom)
{
    if (!(freedom > 0))
        return (struct chi_square){NAN, NAN, NAN};
    return (struct chi_square){value, freedom, chi_square_upper(value, freedom)};
}

void write_estimate(struct writer *writer, const char *key, struct estimate estimate)
{
    if (!isfinite(estimate.value)) {
        write_null(writer, key);
        return;
    }
    write_object(writer, key);
    write_number(writer, "value", estimate.value);
    if (!isnan(estimate.low))
        write_numbers(writer, "ci", (const double[]){estimate.low, estimate.high}, 2);
    if (!isnan(estimate.standard_error))
        write_number(writer, "se", estimate.standard_error);
    if (!isnan(estimate.p))
        write_number(writer, "p", estimate.p);
    write_object_end(writer);
}

void write_chi_square(struct writer *writer, const char *key, struct chi_square test)
{
    if (!isfinite(test.value)) {
        write_null(writer, key);
        return;
    }
    write_object(writer, key);
    write_number(writer, "chi_square", test.value);
    write_number(writer, "df", test.freedom);
    write_number(writer, "p", test.p);
    write_object_end(writer);
}
