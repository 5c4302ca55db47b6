#include "server/cli/client.h"

#include "core/base/document.h"
#include "core/base/place.h"
#include "server/cli/output.h"
#include "server/program/fetch.h"
#include "server/program/files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define KEY_VARIABLE "ONCORISK_KEY"
#define BLANKS " \t\r\n"

void client_init(struct client *client)
{
    *client = (struct client){
        .url = "http://127.0.0.1:8080",
        .arena = {.budget = ARENA_UNLIMITED},
        .options = {
            {"url", OPTION_TEXT, &client->url, "URL", "The daemon; default http://127.0.0.1:8080",
             .from_environment = true},
            {"key-file", OPTION_TEXT, &client->key_file, "FILE",
             "Holds the API key, unless " KEY_VARIABLE " does", .from_environment = true},
            {"ca-file", OPTION_TEXT, &client->ca_file, "FILE",
             "PEM certificates to trust for HTTPS", .from_environment = true},
            {"json", OPTION_FLAG, &client->json, NULL, "Print JSON, for scripts"},
        }};
}

bool client_finish(struct client *client, bool done)
{
    json_decref(client->replies);
    buffer_close(&client->body);
    buffer_close(&client->reply);
    arena_close(&client->arena);
    return done;
}

struct writer *client_body(struct client *client)
{
    client->writer = (struct writer){&client->body};
    return &client->writer;
}

const char *client_escape(struct client *client, const char *text)
{
    struct error ignored;
    char *escaped = arena_alloc(&client->arena, 3 * strlen(text) + 1, 1, &ignored);
    client->body.failed |= !escaped;
    for (char *end = escaped; end && *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        end += sprintf(end, isalnum(byte) || strchr("-_.", byte) ? "%c" : "%%%02X", byte);
    }
    return escaped ? escaped : "";
}

const char *client_query(struct client *client, const char *name, const char *value)
{
    struct error ignored;
    const char *query =
        value ? arena_print(&client->arena, &ignored, "?%s=%s", name, client_escape(client, value))
              : "";
    client->body.failed |= !query;
    return query ? query : "";
}

static bool use_key(struct client *client, const char *text, struct error *err)
{
    text += strspn(text, BLANKS);
    const size_t length = strcspn(text, BLANKS);
    /* So that a file named by mistake is not sent, and cannot add headers. */
    if (!length || text[length + strspn(text + length, BLANKS)])
        return fail(err, ERR_UNAUTHENTICATED, "", "%s must hold one key and nothing else",
                    client->key_file ? client->key_file : KEY_VARIABLE);
    return (client->authorization =
                arena_print(&client->arena, err, "Authorization: Bearer %.*s", (int)length, text));
}

/* There is no option for the key itself, since other users can read a command line. */
static bool find_key(struct client *client, struct error *err)
{
    const char *variable = getenv(KEY_VARIABLE);
    if (!client->key_file)
        return variable ? use_key(client, variable, err)
                        : fail(err, ERR_UNAUTHENTICATED, "",
                               "no API key: pass --key-file FILE, or set " KEY_VARIABLE);
    struct buffer text = {0};
    const bool found =
        file_read(client->key_file, &text, err) && use_key(client, buffer_string(&text), err);
    buffer_close(&text);
    return found;
}

static const char *whole_url(struct client *client, const char *format, va_list arguments,
                             struct error *err) __attribute__((format(printf, 2, 0)));
static const char *whole_url(struct client *client, const char *format, va_list arguments,
                             struct error *err)
{
    struct url_host host;
    char *path;
    if (!fetch_host(client->url, &host, err)) {
        strcpy(err->field, "--url");
        return NULL;
    }
    if (vasprintf(&path, format, arguments) < 0) {
        fail_memory(err);
        return NULL;
    }
    const size_t length = strlen(client->url);
    const char *url =
        arena_print(&client->arena, err, "%.*s%s", (int)(length - (client->url[length - 1] == '/')),
                    client->url, path);
    free(path);
    return url;
}

static json_t *parse_reply(struct client *client, struct error *err)
{
    if (!client->replies)
        client->replies = json_array();
    json_t *json = document_parse(buffer_string(&client->reply), client->reply.size, SIZE_MAX, err);
    if (json && json_array_append_new(client->replies, json) == 0)
        return json;
    fail(err, ERR_UPSTREAM, "", "%s answered %ld, but not as an oncorisk daemon does", client->url,
         client->status);
    return NULL;
}

/* The daemon's detail repeats the first of its errors, so that one is not printed twice. */
static bool explain_refusal(struct client *client, struct error *err)
{
    const struct place problem = {parse_reply(client, err)};
    const struct place errors = place_member(&problem, "errors");
    if (!problem.json)
        return false;
    fail(err, ERR_UPSTREAM, "", "%s (HTTP %ld)", member_text(problem.json, "detail"),
         client->status);
    for (struct place error = {0}; place_next(&errors, &error);) {
        if (error.index == 0)
            continue;
        print_error(err);
        fail(err, ERR_UPSTREAM, member_text(error.json, "pointer"), "%s",
             member_text(error.json, "detail"));
    }
    return false;
}

static bool send_call(struct client *client, struct fetch fetch, struct error *err)
{
    const char *type =
        arena_print(&client->arena, err, "Content-Type: %s",
                    client->content_type ? client->content_type : "application/json");
    if (!type || !buffer_check(&client->body, err) ||
        (!client->authorization && !find_key(client, err)))
        return false;
    fetch.ca_file = client->ca_file;
    fetch.body = client->body.size ? client->body.data : NULL;
    fetch.body_size = client->body.size;
    fetch.headers[0] = client->authorization;
    fetch.headers[1] = fetch.body ? type : NULL;
    fetch.headers[2] = client->header;
    client->reply.size = 0;
    struct error why;
    const bool answered = fetch_run(&fetch, &client->status, &client->reply, &why);
    client->body.size = 0;
    client->content_type = client->header = NULL;
    if (!answered)
        return fail(err, why.code, "", "the call to %s failed: %s", client->url, why.detail);
    return client->status / 100 == 2 || explain_refusal(client, err);
}

json_t *client_call(struct client *client, struct error *err, const char *method,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *url = whole_url(client, format, arguments, err);
    va_end(arguments);
    return url && send_call(client, (struct fetch){method, url}, err) ? parse_reply(client, err)
                                                                      : NULL;
}

static bool write_piece(void *descriptor, const char *bytes, size_t size, struct error *err)
{
    return file_write_all(*(const int *)descriptor, bytes, size, err);
}

bool client_download(struct client *client, int descriptor, struct error *err, const char *method,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *url = whole_url(client, format, arguments, err);
    va_end(arguments);
    return url &&
           send_call(client,
                     (struct fetch){method, url, .take = write_piece, .context = &descriptor}, err);
}

bool client_print_reply(struct client *client, struct error *err)
{
    return print_document(&client->reply, NULL, err);
}

bool client_print_table(struct client *client, const json_t *rows, const struct column *columns,
                        struct error *err)
{
    return client->json ? client_print_reply(client, err) : table_print(rows, columns, err);
}
