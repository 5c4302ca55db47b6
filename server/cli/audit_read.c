/* The subcommands that read a daemon's audit log. */
#include "server/cli/client.h"
#include "server/cli/commands.h"

#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_LIMIT = 100, MAX_PAGE = 200 };

struct query {
    const struct option_row *filters; /* each is named as the call's field is */
    int64_t version, limit, cursor;
};

static json_t *search_page(struct client *client, const struct query *query, int64_t room,
                           struct error *err)
{
    struct writer *body = client_body(client);
    write_object(body, NULL);
    for (const struct option_row *filter = query->filters; filter->name; filter++)
        write_optional_text(body, filter->name, *(const char **)filter->into);
    if (query->version >= 0)
        write_integer(body, "version", query->version);
    if (query->cursor)
        write_integer(body, "cursor", query->cursor);
    write_integer(body, "limit", room < MAX_PAGE ? room : MAX_PAGE);
    write_object_end(body);
    return client_call(client, err, "POST", "/v1/scores/search");
}

/* The last page's reply, with every page's scores in it. */
static json_t *search_pages(struct client *client, struct query *query, struct error *err)
{
    json_t *page, *scores = NULL;
    do {
        page = search_page(client, query, query->limit - (int64_t)json_array_size(scores), err);
        if (!page)
            return NULL;
        if (scores && (json_array_extend(scores, json_object_get(page, "scores")) != 0 ||
                       json_object_set(page, "scores", scores) != 0)) {
            fail_memory(err);
            return NULL;
        }
        scores = json_object_get(page, "scores");
        query->cursor = member_integer(page, "next");
    } while (query->cursor && (int64_t)json_array_size(scores) < query->limit);
    return page;
}

static bool print_scores(struct client *client, const json_t *found, struct error *err)
{
    static const struct column columns[] = {
        {"SCORE", "id"},
        {"SCORED", "scored_at"},
        {"CLIENT", "client"},
        {"SUBJECT", "subject"},
        {"MODEL", "model"},
        {"VERSION", "version"},
        {"STATUS", "status"},
        {"BAND", "band"},
        {"WITHDRAWN", "withdrawn.reason", 40},
        {0},
    };
    client->reply.size = 0;
    if (client->json)
        write_json(&(struct writer){&client->reply}, NULL, found);
    return client_print_table(client, json_object_get(found, "scores"), columns, err);
}

bool command_audit_search(int argc, char **argv, struct error *err)
{
    struct client client;
    const char *texts[7] = {0};
    const struct option_row filters[] = {
        {"subject", OPTION_TEXT, &texts[0], "TEXT", "The client's reference for the patient"},
        {"client", OPTION_TEXT, &texts[1], "NAME", "Who asked for the score"},
        {"model", OPTION_TEXT, &texts[2], "NAME", "The model that gave it"},
        {"band", OPTION_TEXT, &texts[3], "NAME", "Its band"},
        {"status", OPTION_TEXT, &texts[4], "STATUS", "Such as scored or bounded"},
        {"from", OPTION_TEXT, &texts[5], "TIME", "At or after this date or RFC 3339 time"},
        {"to", OPTION_TEXT, &texts[6], "TIME", "Before this one"},
        {0},
    };
    struct query query = {filters, .version = -1, .limit = DEFAULT_LIMIT};
    const struct option_row options[] = {
        {"version", OPTION_INTEGER, &query.version, "N", "Of that model"},
        {"limit", OPTION_INTEGER, &query.limit, "N", "At most so many; default 100"},
        {"cursor", OPTION_INTEGER, &query.cursor, "N", "Go on from where a search stopped"},
        {0},
    };
    client_init(&client);
    const struct usage usage = {"oncorisk audit search",
                                .description = "Finds past results, newest first. The search is "
                                               "itself audited.",
                                .options = {filters, options, client.options}};
    options_parse(&usage, argc, argv, NULL);
    const json_t *found = search_pages(&client, &query, err);
    const bool printed = found && print_scores(&client, found, err);
    if (printed && query.cursor && !client.json)
        fprintf(stderr, "There may be more: raise --limit, or go on with --cursor %lld.\n",
                (long long)query.cursor);
    return client_finish(&client, printed);
}

bool command_audit_export(int argc, char **argv, struct error *err)
{
    struct client client;
    int64_t after = 0;
    const char *action = NULL;
    client_init(&client);
    const struct option_row options[] = {
        {"after", OPTION_INTEGER, &after, "N", "Only the entries after this one"},
        {"action", OPTION_TEXT, &action, "ACTION", "Only those of one action, such as activate"},
        {0},
    };
    const struct usage usage = {"oncorisk audit export",
                                .description = "Prints the audit log as NDJSON, without patient "
                                               "data.",
                                .options = {options, client.options}};
    options_parse(&usage, argc, argv, NULL);
    return client_finish(&client, client_download(&client, STDOUT_FILENO, err, "GET",
                                                  "/v1/audit/export?after=%lld%s%s",
                                                  (long long)after, action ? "&action=" : "",
                                                  client_escape(&client, action ? action : "")));
}
