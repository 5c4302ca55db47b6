#include "core/evaluation/monitoring.h"

#include "core/base/calendar.h"
#include "core/evaluation/analysis.h"
#include "core/evaluation/drift.h"

#include <math.h>
#include <stdlib.h>

static analysis_section *const sections[] = {
    section_auc,         section_concordance,  section_cuts, section_calibration,
    section_net_benefit, section_distribution, section_roc,  NULL,
};

static bool has_subject(const struct past_score *score)
{
    static const unsigned char none[sizeof score->subject];
    return memcmp(score->subject, none, sizeof none) != 0;
}

static int by_subject(const void *left, const void *right)
{
    const struct past_score *a = left, *b = right;
    const int order = memcmp(a->subject, b->subject, sizeof a->subject);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* A score that names no subject is taken for a person of its own. */
static size_t subject_end(const struct monitoring *monitoring, size_t first)
{
    const struct past_score *scores = monitoring->scores;
    size_t end = first + 1;
    while (end < monitoring->count && has_subject(&scores[first]) &&
           memcmp(scores[end].subject, scores[first].subject, sizeof scores->subject) == 0)
        end++;
    return end;
}

static bool says_more(const struct past_score *score, const struct past_score *other)
{
    if (score->fate != other->fate)
        return score->fate > other->fate;
    return score->fate == FATE_EVENT ? score->fate_day < other->fate_day
                                     : score->fate_day > other->fate_day;
}

void monitoring_join_subjects(const struct monitoring *monitoring)
{
    struct past_score *scores = monitoring->scores;
    if (monitoring->count)
        qsort(scores, monitoring->count, sizeof *scores, by_subject);
    for (size_t first = 0, end; first < monitoring->count; first = end) {
        const struct past_score *best = &scores[first];
        end = subject_end(monitoring, first);
        for (size_t i = first; i < end; i++)
            best = says_more(&scores[i], best) ? &scores[i] : best;
        for (size_t i = first; i < end; i++) {
            scores[i].fate = best->fate;
            scores[i].fate_day = best->fate_day;
        }
    }
}

/* The subjects of one version, each by their first score. */
struct cohort {
    struct study study;
    struct observations followed; /* those with an outcome */
    struct dated_scores all;
    int64_t results, without_score, without_subject, missing, overdue, earlier_event;
};

static void add_subject(struct cohort *cohort, const struct past_score *score, int64_t today)
{
    struct observations *followed = &cohort->followed;
    const double days = score->fate_day - score->day, horizon = cohort->study.horizon;
    cohort->all.values[cohort->all.count] = score->value;
    cohort->all.days[cohort->all.count++] = score->day;
    cohort->without_subject += !has_subject(score);
    if (score->fate == FATE_EVENT && days < -ZONE_DAYS) {
        cohort->earlier_event++;
    } else if (score->fate == FATE_UNKNOWN || days < -ZONE_DAYS) {
        cohort->missing++;
        cohort->overdue += horizon > 0 && (double)(today - score->day) >= horizon;
    } else {
        const size_t row = followed->rows++;
        followed->outcome[row] = score->fate == FATE_EVENT;
        followed->time[row] = fmax(days, 0);
        followed->scores[0].values[row] = score->value;
        followed->scores[0].bands[row] = score->band;
    }
}

static void gather(struct cohort *cohort, const struct monitoring *monitoring, int64_t version)
{
    for (size_t first = 0, end; first < monitoring->count; first = end) {
        bool added = false;
        end = subject_end(monitoring, first);
        for (const struct past_score *score = monitoring->scores + first;
             score < monitoring->scores + end; score++) {
            if (score->version != version)
                continue;
            cohort->results++;
            cohort->without_score += isnan(score->value) != 0;
            if (!added && !isnan(score->value)) {
                add_subject(cohort, score, monitoring->today);
                added = true;
            }
        }
    }
}

static bool open_cohort(struct cohort *cohort, const struct monitoring *monitoring,
                        struct score_source version, struct arena *arena, struct error *err)
{
    struct observations *followed = &cohort->followed;
    struct scores *scores = &followed->scores[0];
    size_t most = 0;
    for (size_t i = 0; i < monitoring->count; i++)
        most += monitoring->scores[i].version == version.version;
    if (!observations_add_scores(followed, version, arena, err) ||
        !ARENA_NEW(arena, followed->outcome, most, err) ||
        !ARENA_NEW(arena, followed->time, most, err) ||
        !ARENA_NEW(arena, scores->values, most, err) ||
        !ARENA_NEW(arena, scores->bands, most, err) ||
        !ARENA_NEW(arena, cohort->all.values, most, err) ||
        !ARENA_NEW(arena, cohort->all.days, most, err))
        return false;
    const double years =
        monitoring->horizon_years > 0 ? monitoring->horizon_years : scores->horizon_years;
    cohort->study.units_a_year = DAYS_A_YEAR;
    cohort->study.horizon = study_horizon(years, DAYS_A_YEAR);
    gather(cohort, monitoring, version.version);
    /* A probability without a horizon is of something that is there already, such as malignancy. */
    if (scores->is_probability && years == 0)
        followed->time = NULL;
    return observations_complete(followed, &cohort->study, arena, err);
}

static void write_counts(struct writer *writer, const struct cohort *cohort)
{
    const bool has_horizon = cohort->study.horizon > 0;
    write_number(writer, "horizon_days", has_horizon ? cohort->study.horizon : NAN);
    write_integer(writer, "results", cohort->results);
    write_integer(writer, "without_score", cohort->without_score);
    write_integer(writer, "subjects", (int64_t)cohort->all.count);
    write_integer(writer, "without_subject", cohort->without_subject);
    write_object(writer, "outcomes");
    write_integer(writer, "known", (int64_t)cohort->followed.rows);
    write_integer(writer, "missing", cohort->missing);
    write_number(writer, "overdue", has_horizon ? (double)cohort->overdue : NAN);
    write_integer(writer, "event_before_score", cohort->earlier_event);
    write_object_end(writer);
}

static bool write_statistics(struct writer *writer, const struct cohort *cohort, struct error *err)
{
    struct remarks known = {0};
    if (!cohort->followed.rows) {
        write_null(writer, "statistics");
        return true;
    }
    if (cohort->missing)
        remarks_add(&known, "missing_outcomes",
                    "%lld of %zu subjects have no outcome and are left out. If events are reported "
                    "more readily than their absence, the observed risk is too high.",
                    (long long)cohort->missing, cohort->all.count);
    if (!cohort->followed.time)
        remarks_add(&known, "no_horizon",
                    "The model has no horizon, so anyone without the event counts as a control, "
                    "however short their follow-up. Give a horizon to allow for that.");
    write_object(writer, "statistics");
    const bool ok =
        analysis_write(writer, &cohort->study, &cohort->followed, sections, &known, err);
    write_object_end(writer);
    return ok;
}

bool monitoring_write(struct writer *writer, const struct monitoring *monitoring,
                      struct score_source version, struct error *err)
{
    struct arena arena = {.budget = monitoring->limits.memory_bytes};
    struct cohort cohort = {monitoring->limits};
    bool ok = open_cohort(&cohort, monitoring, version, &arena, err);
    if (ok) {
        write_scores_identity(writer, "score", &cohort.followed.scores[0]);
        write_counts(writer, &cohort);
        ok = write_statistics(writer, &cohort, err) &&
             drift_write(writer, &cohort.all, monitoring->today + 1 - monitoring->recent_days,
                         &arena, err);
    }
    arena_close(&arena);
    return ok;
}
