#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/store/provision.h"
#include "server/store/schema.h"

#include <stdio.h>

static const struct column key_columns[] = {
    {"ID", "id"},
    {"CLIENT", "client"},
    {"ROLES", "roles"},
    {"CREATED", "created_at"},
    {"REVOKED", "revoked_at"},
    {0},
};

bool command_keys_list(int argc, char **argv, struct error *err)
{
    struct client client;
    client_init(&client);
    const struct usage usage = {"oncorisk keys list",
                                .description = "Lists a daemon's keys, revoked ones included.",
                                .options = {client.options}};
    options_parse(&usage, argc, argv, NULL);
    const json_t *reply = client_call(&client, err, "GET", "/v1/keys");
    return client_finish(
        &client,
        reply && client_print_table(&client, json_object_get(reply, "keys"), key_columns, err));
}

bool command_keys_create(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct usage usage = {
        "oncorisk keys create",
        "CLIENT ROLE...",
        2,
        TEXT_LIST_MAX,
        "Creates a key for the client of that name, and prints it this once.\n"
        "The roles are score, audit, admin and metrics.",
        {client.options}};
    options_parse(&usage, argc, argv, &operands);
    struct writer *body = client_body(&client);
    write_object(body, NULL);
    write_text(body, "client", operands.items[0]);
    write_array(body, "roles");
    for (size_t i = 1; i < operands.count; i++)
        write_text(body, NULL, operands.items[i]);
    write_array_end(body);
    write_object_end(body);
    const json_t *reply = client_call(&client, err, "POST", "/v1/keys");
    if (!reply || client.json)
        return client_finish(&client, reply && client_print_reply(&client, err));
    /* The key alone goes to standard output, so that it can be sent to a file. */
    fprintf(stderr, "Created key %lld. It cannot be shown again.\n", member_integer(reply, "id"));
    puts(member_text(reply, "key"));
    return client_finish(&client, true);
}

bool command_keys_revoke(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct usage usage = {
        "oncorisk keys revoke", "ID", 1, 1, "Revokes a key at once. Its client's results stay.",
        {client.options}};
    options_parse(&usage, argc, argv, &operands);
    const json_t *reply = client_call(&client, err, "DELETE", "/v1/keys/%s",
                                      client_escape(&client, operands.items[0]));
    return client_finish(&client, reply && client_print_table(&client, reply, key_columns, err));
}

/* store_open would make a new data set out of a mistyped path. */
static bool holds_database(const char *folder, struct error *err)
{
    struct database *reader = schema_open_reader(folder, err);
    const bool opened = reader;
    database_close(reader);
    return opened;
}

bool command_keys_recover(int argc, char **argv, struct error *err)
{
    const char *folder = NULL, *secret_file = NULL;
    const struct option_row options[] = {
        {"data", OPTION_TEXT, &folder, "DIR", "The data folder", .required = true,
         .from_environment = true},
        {"secret-file", OPTION_TEXT, &secret_file, "FILE", "Default DIR/secret.key",
         .from_environment = true},
        {0},
    };
    const struct usage usage = {
        "oncorisk keys recover",
        .description = "Writes a new key with every role to DIR/" OWNER_KEY_FILE
                       ", and records that in the audit log.\nStop the daemon first, and run this "
                       "as the folder's owner.",
        .options = {options}};
    options_parse(&usage, argc, argv, NULL);
    struct store *store = holds_database(folder, err) ? store_open(folder, secret_file, err) : NULL;
    if (!store && err->code == ERR_CONFLICT)
        return fail(err, ERR_CONFLICT, "", "a daemon is using %s; stop it first", folder);
    const struct key *key = store ? store_add_owner_key(store, err) : NULL;
    const bool added = key;
    if (added)
        printf("Key %lld is in %s/" OWNER_KEY_FILE ". Start the daemon, then revoke the lost key "
               "with 'oncorisk keys revoke'.\n",
               (long long)key->id, folder);
    store_close(store);
    return added;
}
