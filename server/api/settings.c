#include "server/api/settings.h"

#include "server/program/fetch.h"
#include "server/program/startup.h"

#include <string.h>
#include <strings.h>

#define PROGRAM "oncoriskd"
#define SETTING(...)                                                                               \
    {                                                                                              \
        __VA_ARGS__, .from_environment = true                                                      \
    }

static const double longest_timeout_s = 86400, shortest_head_interval_s = 0.1;
static const double longest_retention_days = 73000;

static void check(const struct settings *settings)
{
    if (!settings->data)
        usage_exit(PROGRAM, "--data is required");
    if (!settings->tls_cert != !settings->tls_key)
        usage_exit(PROGRAM, "--tls-cert and --tls-key go together");
    if (settings->request_timeout_s <= 0 || settings->request_timeout_s > longest_timeout_s ||
        settings->drain_timeout_s <= 0 || settings->drain_timeout_s > longest_timeout_s)
        usage_exit(PROGRAM, "a time-out must be above 0 and at most %g seconds", longest_timeout_s);
    if (settings->retention_days < 0 || settings->retention_days > longest_retention_days)
        usage_exit(PROGRAM, "--retention-days must be from 0, for never, to %g",
                   longest_retention_days);
    struct error err;
    if (settings->head_url && !fetch_host(settings->head_url, &(struct url_host){0}, &err))
        usage_exit(PROGRAM, "--head-url %s", err.detail);
    if (settings->head_interval_s < shortest_head_interval_s ||
        settings->head_interval_s > longest_timeout_s)
        usage_exit(PROGRAM, "--head-interval must be from %g to %g seconds",
                   shortest_head_interval_s, longest_timeout_s);
    if (!settings->fetch_timeout_s || !settings->fetch_max_mib ||
        settings->fetch_max_mib > ARTEFACT_MAX_MIB)
        usage_exit(PROGRAM, "--fetch-timeout must be 1 or more, and --fetch-max-mib 1 to %d",
                   ARTEFACT_MAX_MIB);
    if (settings->fetch_hosts && strpbrk(settings->fetch_hosts, "*/"))
        usage_exit(PROGRAM, "--fetch-hosts takes whole hosts, such as models.example.org:8443, "
                            "with no scheme, path or *");
    if (settings->cors_origins && strchr(settings->cors_origins, '*'))
        usage_exit(PROGRAM,
                   "--cors-origins takes whole origins, such as https://app.example.org, and no *");
}

void settings_parse(struct settings *settings, int argc, char **argv)
{
    *settings = (struct settings){.listen = "127.0.0.1:8080",
                                  .request_timeout_s = 30,
                                  .drain_timeout_s = 20,
                                  .head_interval_s = 300,
                                  .fetch_timeout_s = 60,
                                  .fetch_max_mib = ARTEFACT_MAX_MIB};
    bool version = false;
    const struct option_row options[] = {
        SETTING("data", OPTION_TEXT, &settings->data, "DIR",
                "The data folder, made at the first start (required)"),
        SETTING("listen", OPTION_TEXT, &settings->listen, "HOST:PORT",
                "Default 127.0.0.1:8080; port 0 takes a free one"),
        SETTING("secret-file", OPTION_TEXT, &settings->secret_file, "FILE",
                "Default DIR/secret.key"),
        SETTING("tls-cert", OPTION_TEXT, &settings->tls_cert, "FILE",
                "Serve HTTPS with this PEM certificate chain"),
        SETTING("tls-key", OPTION_TEXT, &settings->tls_key, "FILE", "Its PEM private key"),
        SETTING("behind-proxy", OPTION_FLAG, &settings->behind_proxy, NULL,
                "Allow plain HTTP off loopback, since a proxy ends TLS"),
        SETTING("cors-origins", OPTION_TEXT, &settings->cors_origins, "LIST",
                "Web origins that may call, separated by commas"),
        SETTING("cds-clients", OPTION_TEXT, &settings->cds_clients, "FILE",
                "Issuers and public keys of CDS Hooks clients"),
        SETTING("request-timeout", OPTION_NUMBER, &settings->request_timeout_s, "SECONDS",
                "For a whole request; default 30"),
        SETTING("drain-timeout", OPTION_NUMBER, &settings->drain_timeout_s, "SECONDS",
                "For work in progress after SIGTERM; default 20"),
        SETTING("rate-limit", OPTION_INTEGER, &settings->rate_limit, "CALLS",
                "Calls a minute for each key; default no limit"),
        SETTING("retention-days", OPTION_NUMBER, &settings->retention_days, "DAYS",
                "Erase patient data once it is this old; default never"),
        SETTING("head-url", OPTION_TEXT, &settings->head_url, "URL",
                "Post the audit log's signed head here"),
        SETTING("head-interval", OPTION_NUMBER, &settings->head_interval_s, "SECONDS",
                "Between those posts; default 300"),
        SETTING("log-requests", OPTION_FLAG, &settings->log_requests, NULL,
                "Log each request's route, status and time"),
        SETTING("second-key", OPTION_FLAG, &settings->second_key, NULL,
                "The key that uploaded a version may not be the first to activate it"),
        SETTING("fetch-hosts", OPTION_TEXT, &settings->fetch_hosts, "LIST",
                "Each HOST or HOST:PORT that artefacts may be fetched from; default none"),
        SETTING("fetch-private", OPTION_FLAG, &settings->fetch_private, NULL,
                "Let those hosts' names resolve to private or loopback addresses"),
        SETTING("fetch-timeout", OPTION_INTEGER, &settings->fetch_timeout_s, "SECONDS",
                "For fetching an artefact; default 60"),
        SETTING("fetch-max-mib", OPTION_INTEGER, &settings->fetch_max_mib, "MIB",
                "The largest artefact to fetch; default 2048"),
        {"version", OPTION_FLAG, &version, NULL, "Print the version"},
        {0},
    };
    const struct usage usage = {
        PROGRAM, .description = "Serves cancer-risk models over HTTP, versioned and audited.",
        .options = {options}};
    options_parse(&usage, argc, argv, NULL);
    if (version)
        version_exit(PROGRAM);
    check(settings);
}

bool setting_lists(const char *list, const char *item)
{
    for (size_t length; list && *list; list += length) {
        list += strspn(list, ", ");
        length = strcspn(list, ", ");
        if (length && length == strlen(item) && strncasecmp(list, item, length) == 0)
            return true;
    }
    return false;
}
