#include "core/train/causal/pseudolikelihood.h"

#include "core/stats/lanes.h"

#include <math.h>

enum { ROWS_PER_LOG = 512 }; /* a lane's product of totals stays below 64^128 */

typedef uint64_t lane_bits __attribute__((vector_size(sizeof(lanes))));

#define CHOOSE(test, yes, no)                                                                      \
    ((lanes)(((lane_bits)(test) & (lane_bits)(yes)) | (~(lane_bits)(test) & (lane_bits)(no))))

/* With precision b and weights w the mean is w'z / b, and the loss is
 * (b - log b + w'Gw / b) / 2 - w'g for the Gram matrix G and its own row g. That needs no pass over
 * the rows, and the best b solves b^2 - b = w'Gw. */
static double number_loss(const struct mgm *mgm, const struct sampled *variable,
                          struct feature_list used, struct feature_list wanted, double *products)
{
    const size_t width = mgm->sample->width, own = variable->first * width;
    const double *gram = mgm->sample->gram, *weights = mgm->weights + own;
    for (const size_t *j = wanted.items; j < wanted.items + wanted.count; j++) {
        products[*j] = 0;
        for (const size_t *k = used.items; k < used.items + used.count; k++)
            products[*j] += gram[*j * width + *k] * weights[*k];
    }
    double square = 0, agreement = 0;
    for (const size_t *k = used.items; k < used.items + used.count; k++) {
        square += weights[*k] * products[*k];
        agreement += weights[*k] * gram[own + *k];
    }
    const double precision = (1 + sqrt(1 + 4 * square)) / 2;
    for (const size_t *j = wanted.items; j < wanted.items + wanted.count; j++)
        mgm->slopes[own + *j] = products[*j] / precision - gram[own + *j];
    return (precision - log(precision) + square / precision) / 2 - agreement;
}

/* exp(x) for x <= 0, to a few parts in 10^15: 2^k times a Taylor series in what is left. The
 * library's, one number at a time, took half of the whole fit. */
static inline __attribute__((always_inline)) void exponentiate(lanes *x)
{
    static const double ROUNDER = 0x1.8p52, LOG_2_HIGH = 0x1.62e42feep-1,
                        LOG_2_LOW = 0x1.a39ef35793c76p-33;
    const lanes limited = CHOOSE(*x < -700, (lanes){0} - 700, *x);
    const lanes shifted = limited * M_LOG2E + ROUNDER, k = shifted - ROUNDER;
    const lanes r = limited - k * LOG_2_HIGH - k * LOG_2_LOW, r2 = r * r, r4 = r2 * r2;
    const lanes low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    const lanes middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    const lanes high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
    *x = (low + r4 * (middle + r4 * high)) * (lanes)(((lane_bits)shifted + 1023) << 52);
}

/* Turns the log-odds of each class after the first, a class after another, into its probability
 * less its indicator. Returns the summed loss, multiplying the rows' totals to take few logs. */
WIDE static double to_residuals(const struct sampled *variable, size_t rows, double *odds)
{
    const size_t stride = sample_padded(rows), width = variable->width;
    const lanes zero = {0};
    lanes loss = zero, product = zero + 1;
    for (size_t i = 0; i < stride; i += LANES) {
        const lanes level = LANES_AT(variable->values + i);
        lanes largest = zero, own = zero;
        for (size_t k = 0; k < width; k++) {
            const lanes value = LANES_AT(odds + k * stride + i);
            largest = CHOOSE(value > largest, value, largest);
            own = CHOOSE(level == (double)(k + 1), value, own);
        }
        lanes total = -largest;
        exponentiate(&total);
        for (size_t k = 0; k < width; k++) {
            lanes value = LANES_AT(odds + k * stride + i) - largest;
            exponentiate(&value);
            total += *(lanes *)(odds + k * stride + i) = value;
        }
        const lanes share = CHOOSE(level >= 0, 1 / total, zero);
        for (size_t k = 0; k < width; k++)
            *(lanes *)(odds + k * stride + i) = LANES_AT(odds + k * stride + i) * share -
                                                CHOOSE(level == (double)(k + 1), zero + 1, zero);
        loss += CHOOSE(level >= 0, largest - own, zero);
        product *= CHOOSE(level >= 0, total, zero + 1);
        if (i % ROWS_PER_LOG == 0) {
            for (size_t lane = 0; lane < LANES; lane++)
                loss[lane] += log(product[lane]);
            product = zero + 1;
        }
    }
    return LANES_SUM(loss) + log(product[0]) + log(product[1]) + log(product[2]) + log(product[3]);
}

/* How the log-odds of a class against the first move with one of the variable's own features. */
static double contrast(const struct sampled *variable, size_t level, size_t feature)
{
    return variable->codes[level * variable->width + feature] - variable->codes[feature];
}

WIDE static void find_log_odds(const struct mgm *mgm, const struct sampled *variable, size_t level,
                               struct feature_list used, double *odds)
{
    const struct sample *sample = mgm->sample;
    const double *weights = mgm->weights + variable->first * sample->width;
    double intercept = 0;
    for (size_t f = 0; f < variable->width; f++)
        intercept +=
            contrast(variable, level, f) * weights[f * sample->width + variable->first + f];
    for (size_t i = 0; i < sample_padded(sample->rows); i += LANES)
        *(lanes *)(odds + i) = (lanes){0} + intercept;
    for (const size_t *j = used.items; j < used.items + used.count; j++) {
        double weight = 0;
        for (size_t f = 0; f < variable->width; f++)
            weight += contrast(variable, level, f) * weights[f * sample->width + *j];
        if (weight != 0)
            lanes_add_scaled(odds, weight, sample_feature(sample, *j), sample->rows);
    }
}

static double slope_of(const struct sampled *variable, size_t feature, const double *by_class)
{
    double slope = 0;
    for (size_t level = 1; level < variable->classes; level++)
        slope += contrast(variable, level, feature) * by_class[level - 1];
    return slope;
}

WIDE static void find_slopes(const struct mgm *mgm, const struct sampled *variable,
                             struct feature_list wanted, const double *residuals)
{
    const struct sample *sample = mgm->sample;
    const size_t rows = sample->rows, stride = sample_padded(rows);
    double *slopes = mgm->slopes + variable->first * sample->width, sums[SAMPLE_MAX_CLASSES] = {0};
    for (size_t k = 0; k < variable->width; k++) {
        lanes sum = {0};
        for (size_t i = 0; i < stride; i += LANES)
            sum += LANES_AT(residuals + k * stride + i);
        sums[k] = LANES_SUM(sum);
    }
    double intercepts[SAMPLE_MAX_CLASSES];
    for (size_t f = 0; f < variable->width; f++)
        intercepts[f] = slope_of(variable, f, sums) / (double)rows;
    for (const size_t *j = wanted.items; j < wanted.items + wanted.count; j++) {
        for (size_t k = 0; k < variable->width; k++)
            sums[k] = lanes_dot(residuals + k * stride, sample_feature(sample, *j), rows);
        for (size_t f = 0; f < variable->width; f++)
            slopes[f * sample->width + *j] = slope_of(variable, f, sums) / (double)rows;
    }
    for (size_t f = 0; f < variable->width; f++)
        slopes[f * sample->width + variable->first + f] = intercepts[f];
}

double pseudolikelihood_loss(const struct mgm *mgm, const struct sampled *variable,
                             struct feature_list used, struct feature_list wanted, double *work)
{
    const size_t rows = mgm->sample->rows;
    if (!variable->width)
        return 0;
    if (!variable->classes)
        return number_loss(mgm, variable, used, wanted, work);
    for (size_t k = 0; k < variable->width; k++)
        find_log_odds(mgm, variable, k + 1, used, work + k * sample_padded(rows));
    const double loss = to_residuals(variable, rows, work);
    find_slopes(mgm, variable, wanted, work);
    return loss / (double)rows;
}
