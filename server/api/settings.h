/* What an operator can set. Each flag is also an ONCORISK_* variable. */
#pragma once

#include "server/program/options.h"

enum { ARTEFACT_MAX_MIB = 2048 };

struct settings {
    const char *data, *listen, *secret_file;
    const char *tls_cert, *tls_key;
    bool behind_proxy;
    const char *cds_clients;
    const char *cors_origins; /* separated by commas */
    double request_timeout_s, drain_timeout_s;
    bool log_requests;
    int64_t rate_limit;    /* calls a minute for each key, or 0 */
    double retention_days; /* or 0 */
    const char *head_url;
    double head_interval_s;
    bool second_key;
    const char *fetch_hosts; /* separated by commas */
    bool fetch_private;
    int64_t fetch_timeout_s, fetch_max_mib;
};

/* Exits on --help, --version or a mistake. */
void settings_parse(struct settings *settings, int argc, char **argv);

/* Whether `item` is in a list separated by commas or spaces, in any letter case. The list may be
 * NULL. */
bool setting_lists(const char *list, const char *item);
