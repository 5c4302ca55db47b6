#include "core/evaluation/drift.h"

#include "core/base/calendar.h"
#include "core/stats/odds.h"

#include <math.h>

enum { GROUPS = 10, MONTH_LENGTH = sizeof "2027-01" - 1 };

/* With fewer on a side, chance alone would often give a stability index above 0.1. */
enum { LEAST_FOR_INDEX = 200 };

static bool write_spread(struct writer *writer, const double *values, size_t count,
                         struct arena *arena, struct error *err)
{
    struct arena scratch = {.budget = arena->budget};
    struct ranking ranking;
    const bool ranked = ranking_make(values, count, &ranking, &scratch, err);
    if (ranked) {
        write_integer(writer, "n", (int64_t)count);
        write_number(writer, "mean", moments_of(values, count).mean);
        write_number(writer, "lower_quartile", ranking_quantile(&ranking, 0.25));
        write_number(writer, "median", ranking_quantile(&ranking, 0.5));
        write_number(writer, "upper_quartile", ranking_quantile(&ranking, 0.75));
    }
    arena_close(&scratch);
    write_object_end(writer);
    return ranked;
}

/* `values` are in order of their days. */
static bool write_months(struct writer *writer, const struct ranking *days, const double *values,
                         struct arena *arena, struct error *err)
{
    write_array(writer, "months");
    for (size_t first = 0, end; first < days->levels; first = end) {
        char month[DATE_TEXT_BYTES], date[DATE_TEXT_BYTES];
        date_format((int64_t)days->value[first], month);
        for (end = first + 1; end < days->levels; end++) {
            date_format((int64_t)days->value[end], date);
            if (strncmp(date, month, MONTH_LENGTH) != 0)
                break;
        }
        write_object(writer, NULL);
        write_text_span(writer, "month", month, MONTH_LENGTH);
        if (!write_spread(writer, values + days->start[first],
                          days->start[end] - days->start[first], arena, err))
            return false;
    }
    write_array_end(writer);
    return true;
}

/* Over the deciles of all the scores. Half is added to each count, so that none is zero. */
static double stability_index(const struct roc *roc)
{
    double cuts[GROUPS - 1], index = 0;
    struct odds_group groups[GROUPS];
    const size_t count = 1 + ranking_cuts(&roc->ranking, GROUPS, cuts);
    odds_groups(roc, cuts, count - 1, groups);
    for (size_t i = 0; i < count; i++) {
        const double recent = (groups[i].cases + 0.5) / ((double)roc->cases + (double)count / 2);
        const double earlier =
            (groups[i].controls + 0.5) / ((double)roc->controls + (double)count / 2);
        index += (recent - earlier) * log(recent / earlier);
    }
    return index;
}

/* The recent scores take the place of cases, so the AUC is the chance that one is the higher. */
static bool write_shift(struct writer *writer, const double *values, size_t earlier, size_t count,
                        struct arena *arena, struct error *err)
{
    struct estimate higher = estimate_point(NAN);
    double index = NAN;
    if (earlier && earlier < count) {
        uint8_t *is_recent;
        struct roc roc;
        if (!ARENA_NEW(arena, is_recent, count, err))
            return false;
        memset(is_recent + earlier, 1, count - earlier);
        if (!roc_make(values, is_recent, count, &roc, arena, err))
            return false;
        higher = roc_auc(&roc);
        if (roc.cases >= LEAST_FOR_INDEX && roc.controls >= LEAST_FOR_INDEX)
            index = stability_index(&roc);
    }
    write_estimate(writer, "recent_is_higher", higher);
    write_number(writer, "stability_index", index);
    write_object(writer, "earlier");
    if (!write_spread(writer, values, earlier, arena, err))
        return false;
    write_object(writer, "recent");
    return write_spread(writer, values + earlier, count - earlier, arena, err);
}

bool drift_write(struct writer *writer, const struct dated_scores *scores, int64_t first_recent_day,
                 struct arena *arena, struct error *err)
{
    struct ranking days;
    double *values;
    size_t earlier = 0;
    if (!ranking_make(scores->days, scores->count, &days, arena, err) ||
        !ARENA_NEW(arena, values, scores->count, err))
        return false;
    for (size_t i = 0; i < scores->count; i++) {
        values[i] = scores->values[days.order[i]];
        earlier += scores->days[i] < (double)first_recent_day;
    }
    write_object(writer, "drift");
    const bool ok = write_shift(writer, values, earlier, scores->count, arena, err) &&
                    write_months(writer, &days, values, arena, err);
    write_object_end(writer);
    return ok;
}
