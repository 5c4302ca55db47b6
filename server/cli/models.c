/* The subcommands that look at a daemon's models. */
#include "server/cli/client.h"
#include "server/cli/commands.h"

#include <unistd.h>

bool command_models_list(int argc, char **argv, struct error *err)
{
    static const struct column columns[] = {
        {"MODEL", "name"},
        {"VERSION", "version"},
        {"ACTIVE", "active"},
        {"OFFERED", "offered_version"},
        {"EVIDENCE", "evidence"},
        {"TITLE", "title", 60},
        {0},
    };
    struct client client;
    client_init(&client);
    const struct usage usage = {"oncorisk models list", .description = "Lists a daemon's models.",
                                .options = {client.options}};
    options_parse(&usage, argc, argv, NULL);
    const json_t *reply = client_call(&client, err, "GET", "/v1/models");
    return client_finish(
        &client,
        reply && client_print_table(&client, json_object_get(reply, "models"), columns, err));
}

static bool print_inputs(json_t *card, struct error *err)
{
    static const struct column columns[] = {
        {"INPUT", "name"},
        {"UNIT", "x-unit"},
        {"MIN", "minimum"},
        {"MAX", "maximum"},
        {"OPTIONAL", "x-optional"},
        {"TITLE", "title"},
        {0},
    };
    json_t *inputs = json_object_get(json_object_get(card, "input_schema"), "properties");
    json_t *rows = json_array(), *input;
    const char *name;
    bool listed = rows;
    json_object_foreach (inputs, name, input)
        listed = listed && json_object_set_new(input, "name", json_string(name)) == 0 &&
                 json_array_append(rows, input) == 0;
    const bool printed = listed ? section_print(rows, columns, err) : fail_memory(err);
    json_decref(rows);
    return printed;
}

static bool print_card(json_t *card, const json_t *history, struct error *err)
{
    static const struct column facts[] = {
        {"Model", "name"},
        {"Title", "title"},
        {"Version", "version"},
        {"Active", "active"},
        {"Withdrawn", "withdrawn.reason"},
        {"SHA-256", "sha256"},
        {"Evidence", "evidence"},
        {"Outcome", "about.outcome"},
        {"Population", "about.population"},
        {"Citation", "about.citation"},
        {"Kind", "kind"},
        {"Intercept", "equation.intercept"},
        {"Bands", "bands.names"},
        {"Cuts", "bands.cuts"},
        {0},
    };
    static const struct column terms[] = {
        {"TERM", "name"}, {"WEIGHT", "weight"}, {"VALUE", "value"}, {0}};
    static const struct column versions[] = {
        {"VERSION", "version"},
        {"ACTIVE", "active"},
        {"SHA-256", "sha256", 12},
        {"UPLOADED", "uploaded_at"},
        {"BY KEY", "uploaded_by"},
        {"WITHDRAWN", "withdrawn.reason"},
        {0},
    };
    return record_print(card, facts, err) && print_inputs(card, err) &&
           section_print(json_object_get(json_object_get(card, "equation"), "terms"), terms, err) &&
           section_print(json_object_get(history, "versions"), versions, err);
}

bool command_models_show(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct usage usage = {"oncorisk models show",
                                "MODEL [VERSION]",
                                1,
                                2,
                                "Prints a model's card and lists its versions.",
                                {client.options}};
    options_parse(&usage, argc, argv, &operands);
    const char *model = client_escape(&client, operands.items[0]);
    const json_t *history = client_call(&client, err, "GET", "/v1/models/%s/versions", model);
    json_t *card = history ? client_call(&client, err, "GET", "/v1/models/%s%s", model,
                                         client_query(&client, "version", operands.items[1]))
                           : NULL;
    return client_finish(&client, card && (client.json ? client_print_reply(&client, err)
                                                       : print_card(card, history, err)));
}

bool command_models_pull(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct usage usage = {"oncorisk models pull",
                                "MODEL VERSION",
                                2,
                                2,
                                "Prints a version's artefact, byte for byte as it was uploaded.",
                                {client.options}};
    options_parse(&usage, argc, argv, &operands);
    return client_finish(&client, client_download(&client, STDOUT_FILENO, err, "GET",
                                                  "/v1/models/%s/versions/%s/artefact",
                                                  client_escape(&client, operands.items[0]),
                                                  client_escape(&client, operands.items[1])));
}
