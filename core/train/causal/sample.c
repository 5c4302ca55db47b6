#include "core/train/causal/sample.h"

#include "core/stats/lanes.h"

#include <math.h>

static bool number_classes(struct sampled *variable, size_t rows, struct arena *arena,
                           struct error *err)
{
    double counts[SAMPLE_MAX_CLASSES] = {0}, renumbered[SAMPLE_MAX_CLASSES] = {0}, known = 0;
    for (size_t i = 0; i < rows; i++) {
        if (!isnan(variable->values[i])) {
            counts[(size_t)variable->values[i]]++;
            known++;
        }
    }
    if (!ARENA_NEW(arena, variable->shares, SAMPLE_MAX_CLASSES, err))
        return false;
    for (size_t k = 0; k < SAMPLE_MAX_CLASSES; k++) {
        renumbered[k] = (double)variable->classes;
        if (counts[k] > 0)
            variable->shares[variable->classes++] = counts[k] / known;
    }
    for (size_t i = 0; i < rows; i++)
        if (!isnan(variable->values[i]))
            variable->values[i] = renumbered[(size_t)variable->values[i]];
    variable->width = variable->classes ? variable->classes - 1 : 0;
    return ARENA_NEW(arena, variable->codes, variable->classes * variable->width, err);
}

static bool gather(const struct measure *measure, const size_t *rows, size_t row_count,
                   struct sampled *variable, struct arena *arena, struct error *err)
{
    if (!ARENA_NEW(arena, variable->values, sample_padded(row_count), err))
        return false;
    for (size_t i = row_count; i < sample_padded(row_count); i++)
        variable->values[i] = NAN;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < row_count; i++) {
        const double value = variable->values[i] = measure->values[rows ? rows[i] : i];
        variable->has_gaps |= isnan(value);
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    variable->width = low < high;
    return !measure->categorical || number_classes(variable, row_count, arena, err);
}

/* Dividing by the largest value first keeps the squares finite in any unit. */
static void encode_number(const struct sampled *variable, size_t rows, double *feature)
{
    const double *values = variable->values;
    double largest = 0, sum = 0, known = 0;
    for (size_t i = 0; i < rows; i++)
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    for (size_t i = 0; i < rows; i++) {
        sum += isnan(values[i]) ? 0 : values[i] / largest;
        known += !isnan(values[i]);
    }
    for (size_t i = 0; i < rows; i++)
        feature[i] = isnan(values[i]) ? 0 : values[i] / largest - sum / known;
    const double deviation = sqrt(lanes_dot(feature, feature, rows) / (double)rows);
    for (size_t i = 0; i < rows; i++)
        feature[i] /= deviation;
}

static double helmert(size_t level, size_t contrast)
{
    const double before = (double)contrast + 1;
    return (level <= contrast       ? 1
            : level == contrast + 1 ? -before
                                    : 0) /
           sqrt(before * (before + 1));
}

static void encode_classes(const struct sampled *variable, size_t rows, double *features)
{
    const size_t width = variable->width;
    const double deviation =
        sqrt(1 - lanes_dot(variable->shares, variable->shares, variable->classes));
    for (size_t j = 0; j < width; j++) {
        double mean = 0;
        for (size_t k = 0; k < variable->classes; k++)
            mean += variable->shares[k] * helmert(k, j);
        for (size_t k = 0; k < variable->classes; k++)
            variable->codes[k * width + j] = (helmert(k, j) - mean) / deviation;
        for (size_t i = 0; i < rows; i++)
            if (!isnan(variable->values[i]))
                features[j * rows + i] = variable->codes[(size_t)variable->values[i] * width + j];
    }
}

WIDE static void multiply_features(const struct sample *sample)
{
    const size_t width = sample->width, rows = sample->rows;
    for (size_t i = 0; i < width; i++)
        for (size_t j = 0; j <= i; j++)
            sample->gram[i * width + j] = sample->gram[j * width + i] =
                lanes_dot(sample_feature(sample, i), sample_feature(sample, j), rows) /
                (double)rows;
}

bool sample_make(struct measures measures, const size_t *rows, size_t row_count,
                 struct arena *arena, struct sample *sample, struct error *err)
{
    *sample = (struct sample){row_count, measures.count};
    if (!ARENA_NEW(arena, sample->variables, sample->count, err))
        return false;
    for (size_t v = 0; v < sample->count; v++) {
        struct sampled *variable = &sample->variables[v];
        if (!gather(&measures.items[v], rows, row_count, variable, arena, err))
            return false;
        variable->first = sample->width;
        sample->width += variable->width;
    }
    if (!ARENA_NEW(arena, sample->features, sample->width * row_count, err) ||
        !ARENA_NEW(arena, sample->gram, sample->width * sample->width, err))
        return false;
    for (size_t v = 0; v < sample->count; v++) {
        const struct sampled *variable = &sample->variables[v];
        if (variable->width && variable->classes)
            encode_classes(variable, row_count, sample_feature(sample, variable->first));
        else if (variable->width)
            encode_number(variable, row_count, sample_feature(sample, variable->first));
    }
    multiply_features(sample);
    return true;
}
