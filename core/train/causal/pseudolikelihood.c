#include "core/train/causal/pseudolikelihood.h"

#include "core/stats/lanes.h"

#include <math.h>

static const double LARGE_PRODUCT = 1e200;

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

/* Turns the log-odds of each class after the first, a class after another, into its probability
 * less its indicator. Returns the summed loss, multiplying the rows' totals to take few logs. */
static double to_residuals(const struct sampled *variable, size_t rows, double *odds)
{
    const size_t end = variable->width * rows;
    double loss = 0, product = 1;
    for (size_t i = 0; i < rows; i++) {
        if (isnan(variable->values[i])) {
            for (size_t at = i; at < end; at += rows)
                odds[at] = 0;
            continue;
        }
        const int level = (int)variable->values[i];
        double largest = 0;
        for (size_t at = i; at < end; at += rows)
            largest = odds[at] > largest ? odds[at] : largest;
        /* Only a huge exponent needs shifting, and without it the first class needs no exp. */
        const double shift = largest > 100 ? largest : 0;
        double total = shift > 0 ? exp(-shift) : 1;
        double *own = odds + (size_t)(level - (level > 0)) * rows + i;
        loss += shift - (level > 0) * *own;
        for (size_t at = i; at < end; at += rows)
            total += odds[at] = exp(odds[at] - shift);
        for (size_t at = i; at < end; at += rows)
            odds[at] /= total;
        *own -= level > 0;
        product *= total;
        if (product > LARGE_PRODUCT) {
            loss += log(product);
            product = 1;
        }
    }
    return loss + log(product);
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
    for (size_t i = 0; i < sample->rows; i++)
        odds[i] = intercept;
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
    const size_t rows = sample->rows;
    double *slopes = mgm->slopes + variable->first * sample->width, sums[SAMPLE_MAX_CLASSES] = {0};
    for (size_t k = 0; k < variable->width; k++)
        for (size_t i = 0; i < rows; i++)
            sums[k] += residuals[k * rows + i];
    double intercepts[SAMPLE_MAX_CLASSES];
    for (size_t f = 0; f < variable->width; f++)
        intercepts[f] = slope_of(variable, f, sums) / (double)rows;
    for (const size_t *j = wanted.items; j < wanted.items + wanted.count; j++) {
        for (size_t k = 0; k < variable->width; k++)
            sums[k] = lanes_dot(residuals + k * rows, sample_feature(sample, *j), rows);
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
        find_log_odds(mgm, variable, k + 1, used, work + k * rows);
    const double loss = to_residuals(variable, rows, work);
    find_slopes(mgm, variable, wanted, work);
    return loss / (double)rows;
}
