/* The subcommands that change a daemon's models. */
#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/cli/reports.h"
#include "server/program/files.h"

#include <stdio.h>
#include <stdlib.h>

#define DRY_RUN "?dry_run=true"

static bool print_upload(const struct client *client, const json_t *reply, bool dry_run,
                         struct error *err)
{
    const bool is_new = client->status == 201 || json_is_true(json_object_get(reply, "new"));
    const char *outcome = dry_run ? "would be" : "is uploaded, not yet active, as";
    printf("The artefact passes its checks and %s version %lld.\nSHA-256 %s\n",
           is_new ? outcome : "is already there as", member_integer(reply, "version"),
           member_text(reply, "sha256"));
    return !json_object_get(reply, "changes") || difference_print(reply, err);
}

bool command_models_push(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    const char *sha256 = NULL;
    bool dry_run = false;
    client_init(&client);
    const struct option_row options[] = {
        {"dry-run", OPTION_FLAG, &dry_run, NULL, "Check it and show what differs; store nothing"},
        {"sha256", OPTION_TEXT, &sha256, "HASH", "The hash of the artefact at the URL"},
        {0},
    };
    const struct usage usage = {
        "oncorisk models push",
        "MODEL FILE|URL",
        2,
        2,
        "Uploads an artefact as a new, inactive version of MODEL. FILE may be - for standard\n"
        "input. A URL is fetched by the daemon, from one of its --fetch-hosts.",
        {options, client.options}};
    options_parse(&usage, argc, argv, &operands);
    const char *source = operands.items[1];
    const bool is_url = strstr(source, "://");
    if (is_url != (sha256 != NULL))
        usage_exit(usage.command, "a URL and --sha256 go together");
    if (is_url) {
        struct writer *body = client_body(&client);
        write_object(body, NULL);
        write_text(body, "url", source);
        write_text(body, "sha256", sha256);
        write_object_end(body);
    } else if (!file_read(source, &client.body, err)) {
        return client_finish(&client, false);
    }
    const json_t *reply = client_call(&client, err, "POST", "/v1/models/%s/versions%s%s",
                                      client_escape(&client, operands.items[0]),
                                      is_url ? "/fetch" : "", dry_run ? DRY_RUN : "");
    return client_finish(&client,
                         reply && (client.json ? client_print_reply(&client, err)
                                               : print_upload(&client, reply, dry_run, err)));
}

struct switching {
    const char *model;          /* escaped */
    int64_t version, replacing; /* the latter is negative if any will do */
    bool breaking, dry_run;
};

#define SWITCH_OPTIONS(switching)                                                                  \
    {"breaking", OPTION_FLAG, &(switching).breaking, NULL,                                         \
     "Go ahead even if callers would break"},                                                      \
    {                                                                                              \
        "dry-run", OPTION_FLAG, &(switching).dry_run, NULL,                                        \
            "Say whether it would work; change nothing"                                            \
    }

static bool switch_version(struct client *client, const struct switching *switching,
                           struct error *err)
{
    if (switching->replacing >= 0 &&
        !(client->header = arena_print(&client->arena, err, "If-Match: \"%lld\"",
                                       (long long)switching->replacing)))
        return false;
    struct writer *body = client_body(client);
    write_object(body, NULL);
    write_integer(body, "version", switching->version);
    write_bool(body, "breaking", switching->breaking);
    write_object_end(body);
    if (!client_call(client, err, "PUT", "/v1/models/%s/active%s", switching->model,
                     switching->dry_run ? DRY_RUN : ""))
        return false;
    if (client->json)
        return client_print_reply(client, err);
    printf("%s version %lld %s.\n", switching->model, (long long)switching->version,
           switching->dry_run ? "can be activated" : "is active");
    return true;
}

bool command_models_activate(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    struct switching switching = {.replacing = -1};
    client_init(&client);
    const struct option_row options[] = {
        {"replacing", OPTION_INTEGER, &switching.replacing, "VERSION",
         "Only if this one is still active; 0 for none"},
        SWITCH_OPTIONS(switching),
        {0},
    };
    const struct usage usage = {"oncorisk models activate",
                                "MODEL VERSION",
                                2,
                                2,
                                "Makes VERSION the one that scores, in one step.",
                                {options, client.options}};
    options_parse(&usage, argc, argv, &operands);
    char *end;
    switching.model = client_escape(&client, operands.items[0]);
    switching.version = strtoll(operands.items[1], &end, 10);
    if (*end || switching.version < 1 || switching.version > INT32_MAX)
        usage_exit(usage.command, "VERSION must be a version's number");
    return client_finish(&client, switch_version(&client, &switching, err));
}

bool command_models_rollback(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    struct switching switching = {0};
    client_init(&client);
    const struct option_row options[] = {SWITCH_OPTIONS(switching), {0}};
    const struct usage usage = {
        "oncorisk models rollback",
        "MODEL",
        1,
        1,
        "Activates the version that was active before, passing over withdrawn ones.",
        {options, client.options}};
    options_parse(&usage, argc, argv, &operands);
    switching.model = client_escape(&client, operands.items[0]);
    const json_t *state = client_call(&client, err, "GET", "/v1/models/%s/active", switching.model);
    switching.version = member_integer(state, "previous");
    switching.replacing = member_integer(state, "version");
    if (state && !switching.version)
        fail(err, ERR_CONFLICT, "", "%s has no earlier version to go back to", switching.model);
    return client_finish(&client, switching.version && switch_version(&client, &switching, err));
}

bool command_models_withdraw(int argc, char **argv, struct error *err)
{
    static const struct column facts[] = {{"Model", "model"},
                                          {"Version", "version"},
                                          {"Withdrawn", "withdrawn.at"},
                                          {"Reason", "withdrawn.reason"},
                                          {0}};
    struct client client;
    struct text_list operands = {0};
    const char *reason = NULL;
    bool breaking = false;
    client_init(&client);
    const struct option_row options[] = {
        {"reason", OPTION_TEXT, &reason, "TEXT", "Shown to callers, so name no patient",
         .required = true},
        {"breaking", OPTION_FLAG, &breaking, NULL,
         "Even if it is active, leaving the model with none"},
        {0},
    };
    const struct usage usage = {
        "oncorisk models withdraw",
        "MODEL VERSION",
        2,
        2,
        "Stops VERSION from scoring anyone, for good. Its results stay readable, and are marked.",
        {options, client.options}};
    options_parse(&usage, argc, argv, &operands);
    struct writer *body = client_body(&client);
    write_object(body, NULL);
    write_text(body, "reason", reason);
    write_bool(body, "breaking", breaking);
    write_object_end(body);
    const json_t *reply = client_call(&client, err, "POST", "/v1/models/%s/versions/%s/withdraw",
                                      client_escape(&client, operands.items[0]),
                                      client_escape(&client, operands.items[1]));
    return client_finish(&client, reply && (client.json ? client_print_reply(&client, err)
                                                        : record_print(reply, facts, err)));
}
