/* The section on how the scores are spread. */

#include "core/evaluation/analysis.h"
#include "core/stats/scale.h"

#include <math.h>

enum { WANTED_BINS = 40, MAX_BINS = WANTED_BINS + 2 };

/* The first and last bins also take the half per cent of scores beyond them, so that a few
 * extreme ones do not squeeze the rest into one bin. */
static void write_density(struct writer *writer, const struct roc *roc)
{
    const double low = ranking_quantile(&roc->ranking, 0.005);
    const double high = ranking_quantile(&roc->ranking, 0.995);
    const struct scale scale = scale_covering(low, high, WANTED_BINS);
    const size_t bins = scale.steps + (scale_mark(&scale, scale.steps) <= high);
    double edges[MAX_BINS + 2], cases[MAX_BINS + 1], controls[MAX_BINS + 1];
    struct odds_group groups[MAX_BINS + 1];
    for (size_t i = 0; i <= bins; i++)
        edges[i] = scale_mark(&scale, i);
    odds_groups(roc, edges + 1, bins - 1, groups);
    for (size_t i = 0; i < bins; i++) {
        cases[i] = groups[i].cases / roc->below[roc->ranking.levels].cases;
        controls[i] = groups[i].controls / roc->below[roc->ranking.levels].controls;
    }
    write_object(writer, "density");
    write_numbers(writer, "edges", edges, bins + 1);
    write_numbers(writer, "cases", cases, bins);
    write_numbers(writer, "controls", controls, bins);
    write_object_end(writer);
}

bool section_distribution(struct analysis *analysis, struct arena *scratch, struct error *err)
{
    (void)scratch, (void)err;
    static const struct {
        const char *key;
        double fraction;
    } quantiles[] = {{"min", 0},      {"lower_quartile", 0.25},   {"lower_tertile", 1.0 / 3},
                     {"median", 0.5}, {"upper_tertile", 2.0 / 3}, {"upper_quartile", 0.75},
                     {"max", 1}};
    struct writer *writer = analysis->writer;
    const struct observations *observations = analysis->observations;
    const struct moments moments = moments_of(observations->scores[0].values, observations->rows);
    write_object(writer, "distribution");
    write_number(writer, "mean", moments.mean);
    write_number(writer, "sd", sqrt(moments.variance));
    for (size_t i = 0; i < COUNT_OF(quantiles); i++)
        write_number(writer, quantiles[i].key,
                     ranking_quantile(&analysis->ranking[0], quantiles[i].fraction));
    write_object_end(writer);
    if (analysis_has_roc(analysis))
        write_density(writer, &analysis->roc[0]);
    return true;
}
