#include "server/api/keys.h"

#include "server/store/changes.h"

static void write_key(struct writer *writer, const struct key *key, const char *token)
{
    write_object(writer, NULL);
    key_write(writer, key);
    write_optional_text(writer, "key", token);
    write_object_end(writer);
}

bool keys_get(struct request *request, struct error *err)
{
    (void)err;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "keys");
    const struct key *key;
    for (int64_t id = 1; (key = keys_by_id(request->service->store->keys, id)); id++)
        write_key(writer, key, NULL);
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

bool current_key_get(struct request *request, struct error *err)
{
    (void)err;
    write_key(reply_json(request, 200), request->key, NULL);
    return true;
}

static bool check_client(const char *client, struct error *err)
{
    const size_t length = strlen(client);
    bool plain =
        length && length <= CLIENT_MAX_BYTES && client[0] != ' ' && client[length - 1] != ' ';
    for (size_t i = 0; plain && i < length; i++)
        plain = (unsigned char)client[i] >= ' ' && client[i] != 0x7f;
    return plain || fail(err, ERR_INVALID, "/client",
                         "must be 1 to %d bytes, without control characters or spaces at the ends",
                         CLIENT_MAX_BYTES);
}

static bool read_roles(const struct place *list, unsigned *roles, struct error *err)
{
    *roles = 0;
    for (struct place role = {0}; place_next(list, &role);) {
        size_t bit;
        if (!place_choice(&role, role_names, &bit, err))
            return false;
        *roles |= 1U << bit;
    }
    return *roles || place_fail(list, err, "must name at least one role");
}

bool key_post(struct request *request, struct error *err)
{
    const char *client = "";
    struct place role_list;
    const struct field fields[] = {
        {"client", FIELD_TEXT, &client, true},
        {"roles", FIELD_ARRAY, &role_list, true},
        {0},
    };
    unsigned roles;
    if (!request_fields(request, fields, err) || !check_client(client, err) ||
        !read_roles(&role_list, &roles, err))
        return false;
    char token[TOKEN_BYTES];
    const struct key *key =
        store_add_key(request->service->store, request->key, client, roles, NULL, token, err);
    if (key)
        write_key(reply_json(request, 201), key, token);
    return key;
}

bool key_delete(struct request *request, struct error *err)
{
    struct store *store = request->service->store;
    int64_t id = 0;
    if (!request_integer("the key's id", request->parameters[0], 1, INT32_MAX, &id, err))
        return false;
    struct key *key = keys_by_id(store->keys, id);
    if (!key)
        return fail(err, ERR_NOT_FOUND, "", "there is no such key");
    if (!store_revoke_key(store, request->key, key, err))
        return false;
    write_key(reply_json(request, 200), key, NULL);
    return true;
}
