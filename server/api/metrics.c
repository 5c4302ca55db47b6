#include "server/api/metrics.h"

#include "server/api/health.h"
#include "server/store/provision.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_STATUSES = 20, PAGE_BYTES = 4096 };

static const int64_t bucket_limits_us[] = {500,   1000,   2500,    5000,    10000,
                                           25000, 100000, 1000000, 10000000};

struct route_figures {
    struct {
        unsigned status;
        long long count;
    } replies[MAX_STATUSES];
    long long buckets[COUNT_OF(bucket_limits_us) + 1];
    int64_t total_us;
};

struct metrics {
    size_t route_count;
    struct route_figures routes[]; /* and one more, for requests that matched none */
};

struct metrics *metrics_open(struct error *err)
{
    size_t count = 0;
    while (routes[count].method)
        count++;
    struct metrics *metrics = calloc(1, sizeof *metrics + (count + 1) * sizeof *metrics->routes);
    if (metrics)
        metrics->route_count = count;
    else
        fail_memory(err);
    return metrics;
}

void metrics_close(struct metrics *metrics)
{
    free(metrics);
}

void metrics_count(struct metrics *metrics, const struct route *route, unsigned status,
                   int64_t duration_us)
{
    struct route_figures *figures =
        &metrics->routes[route ? (size_t)(route - routes) : metrics->route_count];
    size_t at = 0, bucket = 0;
    while (at + 1 < MAX_STATUSES && figures->replies[at].status &&
           figures->replies[at].status != status)
        at++;
    figures->replies[at].status = status;
    figures->replies[at].count++;
    while (bucket < COUNT_OF(bucket_limits_us) && duration_us > bucket_limits_us[bucket])
        bucket++;
    figures->buckets[bucket]++;
    figures->total_us += duration_us;
}

static void declare(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_print(out, "# HELP oncorisk_%s %s\n# TYPE oncorisk_%s %s\n", name, help, name, type);
}

static void write_single(struct buffer *out, const char *name, const char *type, const char *help,
                         int64_t value)
{
    declare(out, name, type, help);
    buffer_print(out, "oncorisk_%s %lld\n", name, (long long)value);
}

static void write_counts(struct buffer *out, const struct route_figures *figures,
                         const char *labels)
{
    for (size_t i = 0; i < MAX_STATUSES && figures->replies[i].status; i++)
        buffer_print(out, "oncorisk_requests_total{%s,status=\"%u\"} %lld\n", labels,
                     figures->replies[i].status, figures->replies[i].count);
}

static void write_durations(struct buffer *out, const struct route_figures *figures,
                            const char *labels)
{
    static const char name[] = "oncorisk_request_duration_seconds";
    long long count = 0;
    for (size_t i = 0; i < COUNT_OF(bucket_limits_us); i++) {
        count += figures->buckets[i];
        buffer_print(out, "%s_bucket{%s,le=\"%g\"} %lld\n", name, labels,
                     (double)bucket_limits_us[i] / 1e6, count);
    }
    count += figures->buckets[COUNT_OF(bucket_limits_us)];
    buffer_print(out, "%s_bucket{%s,le=\"+Inf\"} %lld\n", name, labels, count);
    buffer_print(out, "%s_sum{%s} %.6f\n", name, labels, (double)figures->total_us / 1e6);
    buffer_print(out, "%s_count{%s} %lld\n", name, labels, count);
}

static void for_used_routes(struct buffer *out, const struct metrics *metrics,
                            void (*write)(struct buffer *, const struct route_figures *,
                                          const char *))
{
    for (size_t i = 0; i <= metrics->route_count; i++) {
        char labels[160];
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"",
                 routes[i].method ? routes[i].method : "other",
                 routes[i].path ? routes[i].path : "other");
        if (metrics->routes[i].replies[0].status)
            write(out, &metrics->routes[i], labels);
    }
}

static void write_models(struct buffer *out, struct versions *versions)
{
    const struct version *version;
    declare(out, "scores_total", "counter", "Patients scored or refused.");
    for (int64_t id = 1; (version = versions_by_id(versions, id)); id++)
        for (size_t status = 0; status < COUNT_OF(version->results); status++)
            if (version->results[status])
                buffer_print(
                    out,
                    "oncorisk_scores_total{model=\"%s\",version=\"%lld\",status=\"%s\"} %lld\n",
                    version->name.model, (long long)version->name.number, status_names[status],
                    (long long)version->results[status]);
    declare(out, "model_active_version", "gauge", "The version that scores.");
    for (int64_t id = 1; (version = versions_by_id(versions, id)); id++)
        if (version->active)
            buffer_print(out, "oncorisk_model_active_version{model=\"%s\"} %lld\n",
                         version->name.model, (long long)version->name.number);
    declare(out, "model_version_offered", "gauge",
            "A version that came with a release and awaits an admin.");
    for (int64_t id = 1; (version = versions_by_id(versions, id)); id++)
        if (version_is_offered(versions, version))
            buffer_print(out, "oncorisk_model_version_offered{model=\"%s\",version=\"%lld\"} 1\n",
                         version->name.model, (long long)version->name.number);
}

bool metrics_get(struct request *request, struct error *err)
{
    const struct service *service = request->service;
    const struct journal_figures *journal = journal_figures(service->store->journal);
    struct reply *reply = &request->exchange->reply;
    struct buffer *out = &reply->body;
    reply->status = 200;
    reply->content_type = "text/plain; version=0.0.4; charset=utf-8";
    declare(out, "build_info", "gauge", "The release.");
    buffer_text(out, "oncorisk_build_info{version=\"" ONCORISK_VERSION "\"} 1\n");
    write_single(out, "ready", "gauge", "1 while scores can be served.",
                 service_is_ready(service, err));
    write_single(out, "connections", "gauge", "Open connections.",
                 (int64_t)server_connection_count(service->server));
    write_single(out, "audit_entries_total", "counter", "Entries in the audit log.",
                 journal->entries);
    write_single(out, "audit_commits_total", "counter", "Synced transactions.", journal->commits);
    write_single(out, "audit_failures_total", "counter", "Writes that failed.", journal->failures);
    write_single(out, "audit_queue_length", "gauge", "Requests waiting for a commit.",
                 journal->queued);
    write_single(out, "wal_bytes", "gauge", "The used part of the write-ahead log.",
                 journal->wal_pages * PAGE_BYTES);
    declare(out, "requests_total", "counter", "Requests answered.");
    for_used_routes(out, service->metrics, write_counts);
    declare(out, "request_duration_seconds", "histogram", "From a request's head to its reply.");
    for_used_routes(out, service->metrics, write_durations);
    write_models(out, service->store->versions);
    return true;
}
