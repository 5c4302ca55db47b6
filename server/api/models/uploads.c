#include "server/api/models/uploads.h"

#include "core/base/sha256.h"
#include "server/api/models/sources.h"
#include "server/api/models/versions.h"
#include "server/program/clock.h"
#include "server/store/artefacts.h"
#include "server/store/changes.h"

#include <sodium.h>

static bool reply_to_dry_run(struct request *request, const struct model *model, struct error *err)
{
    struct versions *versions = request->service->store->versions;
    const struct version *same = versions_by_hash(versions, model->sha256);
    const struct version *latest = versions_find(versions, model->name, VERSION_LATEST);
    struct version *served = versions_find(versions, model->name, VERSION_LAST_SERVED);
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_bool(writer, "dry_run", true);
    write_text(writer, "model", model->name);
    write_integer(writer, "version",
                  same ? same->name.number : 1 + (latest ? latest->name.number : 0));
    write_text(writer, "sha256", model->sha256_hex);
    write_bool(writer, "new", !same);
    if (served && !version_compare(request, served, model, err))
        return false;
    write_object_end(writer);
    return true;
}

static bool check_name(const struct request *request, const struct model *model, struct error *err)
{
    return strcmp(model->name, request->parameters[0]) == 0 ||
           fail(err, ERR_INVALID, "/name", "is %s, and must be the model that the URL names",
                model->name);
}

static bool add_artefact(struct request *request, struct body *body, bool dry_run,
                         struct error *err)
{
    const char *artefact = body_view(body, err);
    struct model *model = !artefact       ? NULL
                          : body->mapping ? model_open_pages(body->mapping, body->size, err)
                                          : model_open(artefact, body->size, err);
    size_t stored = 0;
    const bool valid = model && check_name(request, model, err) &&
                       (dry_run || !body->mapping ||
                        artefacts_add_pieces(request->service->store->journal, model->sha256,
                                             body->file, body->size, &stored, err));
    if (!valid || dry_run) {
        const bool answered = valid && reply_to_dry_run(request, model, err);
        model_close(model);
        return answered;
    }
    struct version *version;
    bool added;
    if (!store_add_version(request->service->store, request->key, model,
                           (struct bytes){(const void *)(artefact + stored), body->size - stored},
                           &version, &added, err))
        return false;
    version_write(reply_json(request, added ? 201 : 200), version);
    return true;
}

bool version_post(struct request *request, struct error *err)
{
    bool dry_run;
    return read_dry_run(request, &dry_run, err) &&
           add_artefact(request, &request->exchange->body, dry_run, err);
}

struct download {
    const struct settings *settings;
    struct url_host host;
    struct body body;
};

static bool may_connect(void *context, const struct sockaddr *address, struct error *err)
{
    const struct download *download = context;
    return source_check_address(&download->host, address, download->settings->fetch_private, err);
}

static bool take_piece(void *context, const char *bytes, size_t size, struct error *err)
{
    struct download *download = context;
    return body_append(&download->body, bytes, size, download->settings->data, err);
}

/* Nothing of the other server's reply is passed on, unless it has the hash that the caller knew. */
static bool download_artefact(const struct request *request, struct download *download,
                              const char *url, const unsigned char *sha256, struct error *err)
{
    const struct fetch fetch = {
        "GET",
        url,
        .timeout_ms = download->settings->fetch_timeout_s * SECOND_MS,
        .max_bytes = MIB(download->settings->fetch_max_mib),
        .abandoned = &request->exchange->abandoned,
        .may_connect = may_connect,
        .take = take_piece,
        .context = download,
    };
    long status;
    unsigned char found[MODEL_HASH_BYTES];
    if (!fetch_run(&fetch, &status, NULL, err))
        return fail(err, err->code, "", "the artefact could not be fetched: %s", err->detail);
    if (status != 200)
        return fail(err, ERR_UPSTREAM, "", "the host answered %ld%s", status,
                    status / 100 == 3 ? ", and redirects are not followed" : "");
    const char *artefact = body_view(&download->body, err);
    if (!artefact)
        return false;
    sha256_of(artefact, download->body.size, found);
    return memcmp(found, sha256, sizeof found) == 0 ||
           fail(err, ERR_INVALID, "/sha256", "is not the hash of what the URL gave");
}

static bool read_hash(const char *hex, unsigned char sha256[MODEL_HASH_BYTES], struct error *err)
{
    size_t size = 0;
    return (sodium_hex2bin(sha256, MODEL_HASH_BYTES, hex, strlen(hex), NULL, &size, NULL) == 0 &&
            size == MODEL_HASH_BYTES) ||
           fail(err, ERR_INVALID, "/sha256", "must be 64 hexadecimal digits");
}

bool fetch_post(struct request *request, struct error *err)
{
    const char *url = "", *hex = "";
    const struct field fields[] = {
        {"url", FIELD_TEXT, &url, true},
        {"sha256", FIELD_TEXT, &hex, true},
        {0},
    };
    struct download download = {request->service->settings, .body.file = -1};
    unsigned char sha256[MODEL_HASH_BYTES];
    bool dry_run;
    if (!read_dry_run(request, &dry_run, err) || !request_fields(request, fields, err) ||
        !read_hash(hex, sha256, err))
        return false;
    if (!fetch_host(url, &download.host, err))
        return fail(err, err->code, "/url", "%s", err->detail);
    const bool added = source_check_host(download.settings->fetch_hosts, &download.host, err) &&
                       download_artefact(request, &download, url, sha256, err) &&
                       add_artefact(request, &download.body, dry_run, err);
    body_close(&download.body);
    return added;
}
