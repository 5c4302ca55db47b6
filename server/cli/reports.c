/* The subcommands that compare two versions, or a result with its replay. */
#include "server/cli/reports.h"

#include "server/cli/client.h"
#include "server/cli/commands.h"

#include <stdio.h>
#include <unistd.h>

bool difference_print(const json_t *difference, struct error *err)
{
    static const struct column columns[] = {{"WHAT", "path"},
                                            {"CHANGE", "change"},
                                            {"BEFORE", "before", 48},
                                            {"AFTER", "after", 96},
                                            {0}};
    static const struct column warning[] = {{"Breaks callers:", "breaking"}, {0}};
    const json_t *changes = json_object_get(difference, "changes");
    const long long count = member_integer(difference, "change_count");
    printf("Changes from version %lld to %lld: %lld", member_integer(difference, "from"),
           member_integer(difference, "version"), count);
    if ((size_t)count > json_array_size(changes))
        printf(", of which the first %zu follow", json_array_size(changes));
    putchar('\n');
    return record_print(difference, warning, err) && section_print(changes, columns, err);
}

static bool print_impact(const json_t *report, struct error *err)
{
    static const struct column counts[] = {
        {"Results", "results"},           {"Replayed", "replayed"},  {"Changed", "changed"},
        {"Not replayed", "not_replayed"}, {"  as erased", "erased"}, {0},
    };
    static const struct column obstacles[] = {
        {"INPUT MISSING OR REFUSED", "input"}, {"RESULTS", "count"}, {0}};
    static const struct column shifts[] = {
        {"OUTPUT", "output"},
        {"ROSE", "rose"},
        {"FELL", "fell"},
        {"MEAN SHIFT", "mean", .digits = 4},
        {"MIN", "min", .digits = 4},
        {"MAX", "max", .digits = 4},
        {0},
    };
    static const struct column bands[] = {
        {"BAND BEFORE", "before"}, {"BAND AFTER", "after"}, {"RESULTS", "count"}, {0}};
    printf("The results of version %lld, replayed on version %lld\n\n",
           member_integer(report, "from"), member_integer(report, "to"));
    return record_print(report, counts, err) &&
           section_print(json_object_get(report, "obstacles"), obstacles, err) &&
           section_print(json_object_get(report, "shifts"), shifts, err) &&
           section_print(json_object_get(report, "bands"), bands, err);
}

static bool print_recall(const json_t *report, struct error *err)
{
    static const struct column columns[] = {
        {"CLIENT", "client"},
        {"SUBJECT", "subject"},
        {"SCORE", "id"},
        {"SCORED", "scored_at"},
        {"WHY", "why"},
        {"WAS", "before.band"},
        {"VALUE", "before.value", .digits = 4},
        {"NOW", "after.band"},
        {"VALUE", "after.value", .digits = 4},
        {0},
    };
    return print_impact(report, err) &&
           section_print(json_object_get(report, "subjects"), columns, err);
}

/* A call on one version that names another in its query. */
struct comparison {
    const char *command, *description;
    const char *method, *resource;
    const char *other, *other_help;
    bool (*print)(const json_t *reply, struct error *err);
};

static bool run_comparison(const struct comparison *comparison, int argc, char **argv,
                           struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    const char *other = NULL;
    client_init(&client);
    const struct option_row options[] = {
        {comparison->other, OPTION_TEXT, &other, "VERSION", comparison->other_help}, {0}};
    const struct usage usage = {comparison->command,     "MODEL VERSION",          2, 2,
                                comparison->description, {options, client.options}};
    options_parse(&usage, argc, argv, &operands);
    const char *path = arena_print(&client.arena, err, "/v1/models/%s/versions/%s/%s%s",
                                   client_escape(&client, operands.items[0]),
                                   client_escape(&client, operands.items[1]), comparison->resource,
                                   client_query(&client, comparison->other, other));
    /* Passed on as it comes, since a recall can be long. */
    if (path && client.json)
        return client_finish(
            &client, client_download(&client, STDOUT_FILENO, err, comparison->method, "%s", path) &&
                         puts("") != EOF);
    const json_t *reply = path ? client_call(&client, err, comparison->method, "%s", path) : NULL;
    return client_finish(&client, reply && comparison->print(reply, err));
}

bool command_models_diff(int argc, char **argv, struct error *err)
{
    static const struct comparison comparison = {
        "oncorisk models diff",
        "Lists what VERSION changes: inputs, terms, cuts and the rest.",
        "GET",
        "difference",
        "from",
        "Compare with this one, not the active one",
        difference_print};
    return run_comparison(&comparison, argc, argv, err);
}

bool command_models_impact(int argc, char **argv, struct error *err)
{
    static const struct comparison comparison = {
        "oncorisk models impact",
        "Replays the active version's stored results on VERSION, and sums up what would change.",
        "POST",
        "impact",
        "from",
        "Replay this one's results instead",
        print_impact};
    return run_comparison(&comparison, argc, argv, err);
}

bool command_models_recall(int argc, char **argv, struct error *err)
{
    static const struct comparison comparison = {
        "oncorisk models recall",
        "Lists the subjects scored by VERSION whose band differs under the active version, and\n"
        "those who cannot be replayed. Needs the role audit.",
        "POST",
        "recall",
        "to",
        "Replay on this one, not the active one",
        print_recall};
    return run_comparison(&comparison, argc, argv, err);
}

bool command_replay(int argc, char **argv, struct error *err)
{
    static const struct column facts[] = {
        {"Identical", "identical"},
        {"Model", "original.model"},
        {"Version", "original.version"},
        {"Withdrawn", "original.withdrawn.reason"},
        {"Scored", "original.scored_at"},
        {"Status", "original.status"},
        {"Outputs", "original.outputs"},
        {"  replayed", "replayed.outputs"},
        {"Bounds", "original.bounds"},
        {"  replayed", "replayed.bounds"},
        {"Band", "original.band"},
        {"  replayed", "replayed.band"},
        {0},
    };
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct usage usage = {
        "oncorisk replay",
        "ID",
        1,
        1,
        "Computes a past result again on its own version, and fails unless it is identical.",
        {client.options}};
    options_parse(&usage, argc, argv, &operands);
    const json_t *reply = client_call(&client, err, "POST", "/v1/scores/%s/replay",
                                      client_escape(&client, operands.items[0]));
    return client_finish(
        &client,
        reply &&
            (client.json ? client_print_reply(&client, err) : record_print(reply, facts, err)) &&
            (json_is_true(json_object_get(reply, "identical")) ||
             fail(err, ERR_CONFLICT, "", "the replayed result differs from the stored one")));
}
