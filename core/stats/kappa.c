#include "core/stats/kappa.h"

#include <assert.h>
#include <math.h>

static struct estimate kappa_of_table(const double *table, size_t classes)
{
    double across[KAPPA_MAX_CLASSES] = {0}, down[KAPPA_MAX_CLASSES] = {0}, total = 0;
    for (size_t cell = 0; cell < classes * classes; cell++) {
        across[cell / classes] += table[cell];
        down[cell % classes] += table[cell];
        total += table[cell];
    }
    double agreed = 0, by_chance = 0;
    for (size_t i = 0; i < classes; i++) {
        agreed += table[i * classes + i];
        by_chance += across[i] * down[i];
    }
    by_chance /= total * total;
    const double kappa = (agreed / total - by_chance) / (1 - by_chance);
    const double mean = kappa - by_chance * (1 - kappa);
    double squares = 0;
    for (size_t i = 0; i < classes; i++) {
        for (size_t j = 0; j < classes; j++) {
            const double deviation = (i == j) - (down[i] + across[j]) / total * (1 - kappa) - mean;
            squares += table[i * classes + j] * deviation * deviation;
        }
    }
    /* Where one class is always predicted, all that is left in the squares is rounding. */
    const double error = squares > 1e-20 * total ? sqrt(squares) / total / (1 - by_chance) : 0;
    return estimate_clamp(estimate_normal(kappa, error, NAN), -1, 1);
}

struct estimate kappa_of_classes(const uint8_t *predicted, const uint8_t *observed, size_t count,
                                 size_t classes)
{
    assert(classes <= KAPPA_MAX_CLASSES);
    double table[KAPPA_MAX_CLASSES * KAPPA_MAX_CLASSES] = {0};
    for (size_t row = 0; row < count; row++)
        table[predicted[row] * classes + observed[row]]++;
    return kappa_of_table(table, classes);
}

struct estimate kappa_of_confusion(struct confusion confusion)
{
    const double table[] = {confusion.true_negatives, confusion.false_negatives,
                            confusion.false_positives, confusion.true_positives};
    return kappa_of_table(table, 2);
}
