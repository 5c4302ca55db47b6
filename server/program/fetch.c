#include "server/program/fetch.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>

enum { CONNECT_TIMEOUT_MS = 10000 };

struct transfer {
    const struct fetch *fetch;
    CURL *curl;
    struct buffer *body;
    uint64_t received;
    struct error refusal; /* why a callback ended it */
};

bool fetch_start(void)
{
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

static bool take_bytes(struct transfer *transfer, const char *bytes, size_t size, struct error *err)
{
    const struct fetch *fetch = transfer->fetch;
    long status = 0;
    transfer->received += size;
    /* Counted here, since libcurl's own limit holds only where the length is announced. */
    if (fetch->max_bytes && transfer->received > fetch->max_bytes)
        return fail(err, ERR_UPSTREAM, "", "the reply is longer than %llu bytes",
                    (unsigned long long)fetch->max_bytes);
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    if (fetch->take && status / 100 == 2)
        return fetch->take(fetch->context, bytes, size, err);
    if (!transfer->body)
        return true;
    buffer_append(transfer->body, bytes, size);
    return buffer_check(transfer->body, err);
}

static size_t on_bytes(char *bytes, size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;
    return take_bytes(transfer, bytes, one * size, &transfer->refusal) ? one * size : 0;
}

static curl_socket_t on_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
    struct transfer *transfer = context;
    const struct fetch *fetch = transfer->fetch;
    (void)purpose;
    if (fetch->may_connect &&
        !fetch->may_connect(fetch->context, &address->addr, &transfer->refusal))
        return CURL_SOCKET_BAD;
    transfer->refusal.code = 0; /* that was of another of the host's addresses */
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static int on_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    const struct fetch *fetch = ((const struct transfer *)context)->fetch;
    (void)to_get, (void)got, (void)to_send, (void)sent;
    return fetch->abandoned && *fetch->abandoned;
}

static bool list_headers(const struct fetch *fetch, struct curl_slist **list)
{
    for (size_t i = 0; i < COUNT_OF(fetch->headers); i++) {
        if (!fetch->headers[i])
            continue;
        struct curl_slist *longer = curl_slist_append(*list, fetch->headers[i]);
        if (!longer)
            return false;
        *list = longer;
    }
    return true;
}

/* Only the options that copy a text can fail, and then for want of memory. */
static bool configure(struct transfer *transfer, struct curl_slist *headers, char *message)
{
    const struct fetch *fetch = transfer->fetch;
    CURL *curl = transfer->curl;
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)fetch->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (fetch->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)fetch->body_size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, fetch->body);
    }
    return curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_PROXY, "") == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_URL, fetch->url) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, fetch->method) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_USERAGENT, "oncorisk/" ONCORISK_VERSION) == CURLE_OK &&
           (!fetch->ca_file || curl_easy_setopt(curl, CURLOPT_CAINFO, fetch->ca_file) == CURLE_OK);
}

bool fetch_run(const struct fetch *fetch, long *status, struct buffer *body, struct error *err)
{
    struct transfer transfer = {fetch, curl_easy_init(), body};
    struct curl_slist *headers = NULL;
    char message[CURL_ERROR_SIZE] = "";
    const CURLcode code =
        transfer.curl && list_headers(fetch, &headers) && configure(&transfer, headers, message)
            ? curl_easy_perform(transfer.curl)
            : CURLE_OUT_OF_MEMORY;
    if (code == CURLE_OK)
        curl_easy_getinfo(transfer.curl, CURLINFO_RESPONSE_CODE, status);
    else if (transfer.refusal.code)
        *err = transfer.refusal;
    else
        fail(err, ERR_UPSTREAM, "", "%s", message[0] ? message : curl_easy_strerror(code));
    curl_easy_cleanup(transfer.curl);
    curl_slist_free_all(headers);
    return code == CURLE_OK;
}

static bool copy_part(CURLU *parsed, CURLUPart part, char *text, size_t size)
{
    char *value = NULL;
    const bool copied = curl_url_get(parsed, part, &value, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                        (size_t)snprintf(text, size, "%s", value) < size;
    curl_free(value);
    return copied;
}

bool fetch_host(const char *url, struct url_host *host, struct error *err)
{
    CURLU *parsed = curl_url();
    char scheme[sizeof "https"];
    if (!parsed)
        return fail_memory(err);
    errno = 0; /* libcurl reports some failed allocations as faults in the URL */
    const bool read = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                      copy_part(parsed, CURLUPART_SCHEME, scheme, sizeof scheme) &&
                      (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0) &&
                      copy_part(parsed, CURLUPART_HOST, host->name, sizeof host->name) &&
                      copy_part(parsed, CURLUPART_PORT, host->port, sizeof host->port);
    const bool starved = !read && errno == ENOMEM;
    curl_url_cleanup(parsed);
    if (starved)
        return fail_memory(err);
    return read || fail(err, ERR_INVALID, "", "must be a whole http:// or https:// URL");
}
