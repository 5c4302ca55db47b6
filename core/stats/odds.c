#include "core/stats/odds.h"

#include <math.h>

void odds_groups(const struct roc *roc, const double *cuts, size_t cut_count,
                 struct odds_group *groups)
{
    const struct ranking *ranking = &roc->ranking;
    for (size_t i = 0, level = 0; i <= cut_count; i++) {
        const size_t first = level;
        double sum = 0;
        for (; level < ranking->levels && (i == cut_count || ranking->value[level] < cuts[i]);
             level++)
            sum += ranking->value[level] * (ranking->start[level + 1] - ranking->start[level]);
        const double rows = ranking->start[level] - ranking->start[first];
        const struct tally from = roc->below[first], to = roc->below[level];
        groups[i] =
            level == first
                ? (struct odds_group){0, 0, NAN, NAN, NAN}
                : (struct odds_group){to.cases - from.cases, to.controls - from.controls,
                                      ranking->value[first], ranking->value[level - 1], sum / rows};
    }
}

struct estimate odds_ratio(const struct odds_group *group, const struct odds_group *reference)
{
    const double variance =
        1 / group->cases + 1 / group->controls + 1 / reference->cases + 1 / reference->controls;
    if (isinf(variance))
        return estimate_point(NAN);
    return estimate_ratio(
        log(group->cases * reference->controls / (group->controls * reference->cases)),
        sqrt(variance));
}

struct chi_square odds_trend(const struct odds_group *groups, size_t count)
{
    double rows = 0, cases = 0, position_sum = 0;
    for (size_t i = 0; i < count; i++) {
        rows += groups[i].cases + groups[i].controls;
        cases += groups[i].cases;
        position_sum += (groups[i].cases + groups[i].controls) * (double)i;
    }
    double score = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double deviation = (double)i - position_sum / rows;
        score += groups[i].cases * deviation;
        squares += (groups[i].cases + groups[i].controls) * deviation * deviation;
    }
    return chi_square_test(score * score / (cases / rows * (1 - cases / rows) * squares), 1);
}
