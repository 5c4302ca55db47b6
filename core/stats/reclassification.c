#include "core/stats/reclassification.h"

#include "core/stats/ranking.h"

#include <math.h>

static double position(const struct risk_scale *scale, size_t row)
{
    return scale->cut_count ? group_of(scale->score[row], scale->cuts, scale->cut_count)
                            : scale->score[row];
}

struct reclassification net_reclassification(struct risk_scale new_scale,
                                             struct risk_scale old_scale, const uint8_t *outcome,
                                             size_t count)
{
    double rows[2] = {0}, up[2] = {0}, down[2] = {0}, net[2], variance[2];
    for (size_t row = 0; row < count; row++) {
        const double now = position(&new_scale, row), before = position(&old_scale, row);
        rows[outcome[row]]++;
        up[outcome[row]] += now > before;
        down[outcome[row]] += now < before;
    }
    for (size_t i = 0; i < 2; i++) {
        net[i] = (up[i] - down[i]) / rows[i];
        variance[i] = ((up[i] + down[i]) / rows[i] - net[i] * net[i]) / rows[i];
    }
    const struct estimate total =
        estimate_difference(net[1] - net[0], sqrt(variance[0] + variance[1]));
    return (struct reclassification){
        .total = estimate_clamp(total, -2, 2),
        .cases = estimate_clamp(estimate_difference(net[1], sqrt(variance[1])), -1, 1),
        .controls = estimate_clamp(estimate_difference(-net[0], sqrt(variance[0])), -1, 1),
    };
}

struct estimate integrated_improvement(const double *new_score, const double *old_score,
                                       const uint8_t *outcome, size_t count)
{
    double rows[2] = {0}, sum[2] = {0}, variance = 0;
    for (size_t row = 0; row < count; row++) {
        rows[outcome[row]]++;
        sum[outcome[row]] += new_score[row] - old_score[row];
    }
    const double mean[2] = {sum[0] / rows[0], sum[1] / rows[1]};
    for (size_t row = 0; row < count; row++) {
        const double deviation = new_score[row] - old_score[row] - mean[outcome[row]];
        variance += deviation * deviation / (rows[outcome[row]] * (rows[outcome[row]] - 1));
    }
    return estimate_difference(mean[1] - mean[0], sqrt(variance));
}
