/* The door to libcurl: one HTTP or HTTPS request to another server, from any thread.
 *
 * It blocks, follows no redirect, and connects directly whatever the proxy variables say. */
#pragma once

#include "core/base/buffer.h"

#include <stdatomic.h>
#include <sys/socket.h>

/* Called by program_start. */
MUST_USE bool fetch_start(void);

struct fetch {
    const char *method, *url;
    const char *headers[4]; /* "Name: value"; NULL ones are skipped */
    const char *body;       /* NULL for none */
    size_t body_size;
    const char *ca_file; /* NULL for the system's authorities */

    int64_t timeout_ms;           /* for the whole transfer; 0 limits only the connecting */
    uint64_t max_bytes;           /* of the reply's body; 0 for no limit */
    const atomic_bool *abandoned; /* may be NULL; ends the transfer within a second */

    /* If set, asked about each resolved address before any packet goes to it. */
    bool (*may_connect)(void *context, const struct sockaddr *address, struct error *err);
    /* If set, takes the body of a 2xx reply piece by piece, in place of the buffer. */
    bool (*take)(void *context, const char *bytes, size_t size, struct error *err);
    void *context;
};

/* True once a whole reply has come, whatever its status; its body is appended to `body`, or
 * dropped if that is NULL. Fails with a callback's error or else with ERR_UPSTREAM. */
MUST_USE bool fetch_run(const struct fetch *fetch, long *status, struct buffer *body,
                        struct error *err);

struct url_host {
    char name[256]; /* an IPv6 address keeps its brackets */
    char port[8];   /* the scheme's, if the URL has none */
};

/* Where fetch_run would connect. ERR_INVALID unless the URL is http or https. */
MUST_USE bool fetch_host(const char *url, struct url_host *host, struct error *err);
