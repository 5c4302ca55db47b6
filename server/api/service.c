#include "server/api/service.h"

#include "core/catalogue/catalogue.h"
#include "server/api/audit/head_post.h"
#include "server/api/cds/issuers.h"
#include "server/api/dispatch.h"
#include "server/api/metrics.h"
#include "server/http/listener.h"
#include "server/program/clock.h"
#include "server/program/files.h"
#include "server/program/log.h"
#include "server/store/batches.h"
#include "server/store/provision.h"
#include "server/store/upkeep.h"

#include <math.h>
#include <systemd/sd-daemon.h>

enum { QUICK_THREADS = 4, QUICK_QUEUE = 1024, SLOW_THREADS = 2, SLOW_QUEUE = 32 };

static void announce_ready(const struct settings *settings, const struct listener *listener)
{
    struct buffer url = {0};
    buffer_print(&url, "%s://%s", settings->tls_cert ? "https" : "http", listener->address);
    struct log_line line;
    struct writer *writer = log_begin(&line, "info", "ready");
    write_text(writer, "url", buffer_string(&url));
    write_text(writer, "version", ONCORISK_VERSION);
    log_end(&line);
    buffer_close(&url);
    sd_notify(true, "READY=1");
}

static bool open_parts(struct service *service, struct error *err)
{
    const struct settings *settings = service->settings;
    return (service->vocabulary = vocabulary_open(err)) && (service->metrics = metrics_open(err)) &&
           (!settings->cds_clients ||
            (service->issuers = issuers_open(settings->cds_clients, err))) &&
           (service->store = store_open(settings->data, settings->secret_file, err)) &&
           store_provision(service->store, catalogue_files, err) &&
           batches_abort_unfinished(service->store, err) &&
           (service->upkeep = upkeep_open(service->store,
                                          (int64_t)ceil(settings->retention_days * DAY_MS), err)) &&
           (!settings->head_url || (service->head_poster = ticker_open(head_post, service, err))) &&
           (service->quick_workers =
                workers_open(settings->data, QUICK_THREADS, QUICK_QUEUE, false, err)) &&
           (service->slow_workers =
                workers_open(settings->data, SLOW_THREADS, SLOW_QUEUE, true, err));
}

static bool serve(struct service *service, const char *certificate, const char *private_key,
                  struct error *err)
{
    const struct settings *settings = service->settings;
    struct listener listener;
    /* Bound first, so that a bad address is refused before a data folder is made. */
    if (!listener_open(&listener, settings->listen, certificate || settings->behind_proxy, err) ||
        !open_parts(service, err))
        return false;
    const struct server_settings server_settings = {
        .listener = listener.socket,
        .certificate = certificate,
        .private_key = private_key,
        .spool_folder = settings->data,
        .request_timeout_ms = (int64_t)(settings->request_timeout_s * SECOND_MS),
        .drain_timeout_ms = (int64_t)(settings->drain_timeout_s * SECOND_MS),
    };
    const struct application application = dispatch_application(service);
    service->server = server_open(&server_settings, &application, err);
    if (!service->server)
        return false;
    announce_ready(settings, &listener);
    server_run(service->server);
    return true;
}

bool service_run(const struct settings *settings, struct error *err)
{
    struct service service = {settings, .claiming = PTHREAD_MUTEX_INITIALIZER};
    struct buffer certificate = {0}, private_key = {0};
    server_claim_signals();
    const bool served = settings->tls_cert ? file_read(settings->tls_cert, &certificate, err) &&
                                                 file_read(settings->tls_key, &private_key, err) &&
                                                 serve(&service, buffer_string(&certificate),
                                                       buffer_string(&private_key), err)
                                           : serve(&service, NULL, NULL, err);
    workers_close(service.slow_workers);
    workers_close(service.quick_workers);
    server_close(service.server);
    ticker_close(service.head_poster);
    upkeep_close(service.upkeep);
    store_close(service.store);
    issuers_close(service.issuers);
    rates_close(&service.rates);
    metrics_close(service.metrics);
    json_decref(service.vocabulary);
    buffer_close(&certificate);
    buffer_close(&private_key);
    return served;
}
