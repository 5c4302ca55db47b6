#include "server/api/audit/head_post.h"

#include "server/api/service.h"
#include "server/program/clock.h"
#include "server/program/fetch.h"
#include "server/program/log.h"
#include "server/store/anchor.h"
#include "server/store/schema.h"

enum { TIMEOUT_MS = 5 * SECOND_MS, RETRY_MS = 30 * SECOND_MS };

static bool sign_head(const struct store *store, struct buffer *line, struct error *err)
{
    struct database *reader = schema_open_reader(store->folder, err);
    const bool written =
        reader && anchor_write_current(&(struct writer){line}, reader, &store->secret, err);
    database_close(reader);
    buffer_byte(line, '\n');
    return written && buffer_check(line, err);
}

static bool send_head(const char *url, const struct buffer *line, struct error *err)
{
    const struct fetch fetch = {"POST",
                                url,
                                {"Content-Type: application/json"},
                                line->data,
                                line->size,
                                .timeout_ms = TIMEOUT_MS,
                                .max_bytes = KIB(64)};
    struct buffer reply = {0};
    long status = 0;
    const bool answered = fetch_run(&fetch, &status, &reply, err);
    buffer_close(&reply);
    return answered &&
           (status / 100 == 2 || fail(err, ERR_UPSTREAM, "", "the receiver answered %ld", status));
}

int64_t head_post(void *context)
{
    const struct service *service = context;
    const int64_t interval_ms = (int64_t)(service->settings->head_interval_s * SECOND_MS);
    struct buffer line = {0};
    struct error err;
    const bool sent = sign_head(service->store, &line, &err) &&
                      send_head(service->settings->head_url, &line, &err);
    buffer_close(&line);
    if (!sent)
        log_message("warning", "head_not_posted", err.detail);
    return sent || interval_ms < RETRY_MS ? interval_ms : RETRY_MS;
}
