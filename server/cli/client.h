/* Calling a running daemon: what every subcommand that does so shares.
 *
 * client_init, then options_parse with client.options among the tables, then any calls, and last
 * `return client_finish(&client, done)`. Texts and replies last until then. */
#pragma once

#include "core/base/arena.h"
#include "core/base/writer.h"
#include "server/cli/table.h"
#include "server/program/options.h"

struct client {
    const char *url, *key_file, *ca_file;
    bool json;
    struct option_row options[5];
    struct arena arena;

    /* For the next call only. */
    struct buffer body;       /* sent if it is not empty */
    const char *content_type; /* NULL for JSON */
    const char *header;       /* one more, as "Name: value" */

    /* Of the last call. */
    long status;
    struct buffer reply;

    /* The client's own. */
    struct writer writer;
    const char *authorization;
    json_t *replies;
};

void client_init(struct client *client);
/* Releases everything, and returns `done`. */
bool client_finish(struct client *client, bool done);

/* A writer into the next call's body. */
struct writer *client_body(struct client *client);

/* The text, percent-encoded for a path part or a query value. Out of memory, it fails the call. */
const char *client_escape(struct client *client, const char *text);

/* "?name=value" with the value escaped, or "" if that is NULL. */
const char *client_query(struct client *client, const char *name, const char *value);

/* Calls the path that `format` gives and returns the reply's JSON. Any status but 2xx fails, with
 * the daemon's own explanation. */
MUST_USE json_t *client_call(struct client *client, struct error *err, const char *method,
                             const char *format, ...) PRINTF_LIKE(4);

/* The same for a reply of any type and size, which goes to a file descriptor as it comes. */
MUST_USE bool client_download(struct client *client, int descriptor, struct error *err,
                              const char *method, const char *format, ...) PRINTF_LIKE(5);

/* Prints the last reply as the daemon sent it: what --json asks for. */
MUST_USE bool client_print_reply(struct client *client, struct error *err);

/* The last reply under --json, and else a table of `rows`. */
MUST_USE bool client_print_table(struct client *client, const json_t *rows,
                                 const struct column *columns, struct error *err);
