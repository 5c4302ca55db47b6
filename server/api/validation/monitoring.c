#include "server/api/validation/monitoring.h"

#include "core/base/number.h"
#include "core/evaluation/monitoring.h"
#include "core/model/record.h"
#include "server/api/validation/evaluate.h"
#include "server/program/clock.h"
#include "server/store/outcomes.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_RESULTS = 20000000, MAX_DAYS = 36525, DEFAULT_RECENT_DAYS = 90 };

_Static_assert(sizeof(struct past_score){0}.subject == LOOKUP_BYTES, "it holds a subject's hash");

struct scan {
    struct request *request;
    const char *model, *client; /* without a client, everyone's */
    int64_t version, from_day, to_day, last_entry, erased;
    struct monitoring monitoring;
    struct buffer scores;        /* of struct past_score, by rising number */
    const struct model **models; /* by version number; NULL if it has no result to report */
    int64_t latest;
    struct arena scratch;
};

static bool read_day(const struct scan *scan, const char *name, int64_t *day, struct error *err)
{
    const char *text = exchange_query(scan->request->exchange, name);
    return !text || date_parse(text, name, day, err);
}

static bool read_query(struct scan *scan, struct error *err)
{
    struct request *request = scan->request;
    const char *horizon = exchange_query(request->exchange, "horizon_years");
    double *years = &scan->monitoring.horizon_years;
    if (horizon &&
        !(number_parse(horizon, strlen(horizon), years) && *years >= 0.01 && *years <= 100))
        return fail(err, ERR_INVALID, "", "horizon_years must be from 0.01 to 100");
    scan->client = exchange_query(request->exchange, "client");
    return request_integer("version", exchange_query(request->exchange, "version"), 1, INT32_MAX,
                           &scan->version, err) &&
           request_integer("recent_days", exchange_query(request->exchange, "recent_days"), 1,
                           MAX_DAYS, &scan->monitoring.recent_days, err) &&
           read_day(scan, "from", &scan->from_day, err) &&
           read_day(scan, "to", &scan->to_day, err) &&
           request_client_scope(request, &scan->client, err) &&
           (!scan->version || request_version(request, scan->model, scan->version, err));
}

static bool read_value(struct scan *scan, const struct entry *entry, struct past_score *score,
                       struct error *err)
{
    const struct store *store = scan->request->service->store;
    const struct model **model = &scan->models[score->version];
    struct bytes plain;
    struct record record;
    if ((!*model &&
         !(*model = request_model(scan->request,
                                  versions_by_id(store->versions, entry->version->id), err))) ||
        !secret_decrypt(&store->secret, entry->part, &plain, &scan->scratch, err) ||
        !record_unpack(&record, *model, plain.data, plain.size, &scan->scratch, err))
        return false;
    if (record.result.outputs) {
        score->value = result_risk(*model, &record.result);
        score->band = (uint16_t)result_band(*model, &record.result);
    }
    return true;
}

/* A result that is not to be reported is kept as of version 0, since its subject's outcome may have
 * been posted to it. That goes for an expired one too, whose outcome is younger. */
static bool add_result(struct scan *scan, const struct entry *entry, struct error *err)
{
    struct past_score score = {
        .number = entry->number, .value = NAN, .day = (int32_t)(entry->time_ms / DAY_MS)};
    const bool wanted = (!scan->version || scan->version == entry->version->number) &&
                        score.day >= scan->from_day && score.day < scan->to_day;
    const bool reported = wanted && !entry->erased;
    scan->erased += wanted && entry->erased;
    if (scan->monitoring.count++ == MAX_RESULTS)
        return fail(err, ERR_TOO_LARGE, "", "the model has more than %d results: name a client",
                    MAX_RESULTS);
    if (entry->subject.size == LOOKUP_BYTES)
        memcpy(score.subject, entry->subject.data, LOOKUP_BYTES);
    score.version = reported ? (int32_t)entry->version->number : 0;
    if (reported && !read_value(scan, entry, &score, err))
        return false;
    buffer_append(&scan->scores, &score, sizeof score);
    scan->monitoring.scores = (void *)scan->scores.data;
    return buffer_check(&scan->scores, err);
}

static int by_number(const void *number, const void *score)
{
    const int64_t a = *(const int64_t *)number, b = ((const struct past_score *)score)->number;
    return (a > b) - (a < b);
}

static bool add_outcome(struct scan *scan, const struct entry *entry, struct error *err)
{
    struct outcome outcome;
    if (!outcome_unseal(&scan->request->service->store->secret, entry, &outcome, &scan->scratch,
                        err))
        return false;
    struct past_score *score = bsearch(&outcome.score, scan->monitoring.scores,
                                       scan->monitoring.count, sizeof *score, by_number);
    if (score) {
        score->fate = outcome.event ? FATE_EVENT : FATE_EVENT_FREE;
        score->fate_day = (int32_t)outcome.day;
        if (entry->subject.size == LOOKUP_BYTES) /* an expired score has lost its own */
            memcpy(score->subject, entry->subject.data, LOOKUP_BYTES);
    }
    return true;
}

static bool visit(void *context, struct entry *entry, struct error *err)
{
    struct scan *scan = context;
    enum status status;
    arena_reset(&scan->scratch);
    if (!study_continues(&scan->monitoring.limits, err))
        return false;
    if (!entry->client || (scan->client && strcmp(scan->client, entry->client) != 0))
        return true;
    if (entry_is_done(entry, ACTION_OUTCOME))
        return entry->erased || !scan->monitoring.count || add_outcome(scan, entry, err);
    return !entry_result_status(entry, &status) ||
           strcmp(entry->version->model, scan->model) != 0 || add_result(scan, entry, err);
}

static bool write_versions(struct scan *scan, struct error *err)
{
    struct writer *writer = reply_json(scan->request, 200);
    monitoring_join_subjects(&scan->monitoring);
    write_object(writer, NULL);
    write_text(writer, "model", scan->model);
    write_text(writer, "client", scan->client);
    write_integer(writer, "last_entry", scan->last_entry);
    write_integer(writer, "recent_days", scan->monitoring.recent_days);
    write_integer(writer, "erased", scan->erased);
    write_array(writer, "versions");
    for (int64_t number = 1; number <= scan->latest; number++) {
        if (!scan->models[number])
            continue;
        write_object(writer, NULL);
        write_integer(writer, "version", number);
        const struct score_source version = {NULL, scan->models[number], number};
        if (!monitoring_write(writer, &scan->monitoring, version, err))
            return false;
        write_object_end(writer);
    }
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

static bool record(const struct scan *scan, const struct version *version, struct error *err)
{
    struct entry *entry = request_add_entry(scan->request, "done", err);
    if (!entry)
        return false;
    entry->version = &version->name;
    return (entry->detail = arena_print(scan->request->arena, err, "{\"last_entry\":%lld}",
                                        (long long)scan->last_entry));
}

bool monitoring_get(struct request *request, struct error *err)
{
    const struct store *store = request->service->store;
    struct scan scan = {
        request,
        request->parameters[0],
        .to_day = INT64_MAX,
        .last_entry = journal_figures(store->journal)->entries,
        .monitoring = {.today = clock_now_ms() / DAY_MS,
                       .recent_days = DEFAULT_RECENT_DAYS,
                       .limits = evaluate_study(request)},
        .scratch.budget = ARENA_UNLIMITED,
    };
    /* Found after the last entry, so no result up to that is of a later version. */
    const struct version *latest = request_version(request, scan.model, VERSION_LATEST, err);
    struct database *database = latest ? request_database(request, err) : NULL;
    if (!database || !read_query(&scan, err))
        return false;
    scan.latest = latest->name.number;
    const bool done =
        (scan.models = arena_alloc(request->arena, (size_t)scan.latest + 1, sizeof(void *), err)) &&
        entries_visit(database, store->versions, 1, scan.last_entry, visit, &scan, err) &&
        write_versions(&scan, err) && record(&scan, latest, err);
    buffer_close(&scan.scores);
    arena_close(&scan.scratch);
    return done;
}
