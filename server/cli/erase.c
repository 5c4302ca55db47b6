#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/store/backup.h"

#include <stdio.h>

#define ERASE "oncorisk erase"

struct erasing {
    struct client client;
    long long erased, scores;
    bool unpurged;
};

static bool post(struct erasing *erasing, struct error *err)
{
    struct client *client = &erasing->client;
    const json_t *reply = client_call(client, err, "POST", "/v1/erasures");
    if (!reply)
        return false;
    erasing->erased += member_integer(reply, "erased");
    erasing->scores += member_integer(reply, "scores");
    erasing->unpurged = !json_is_true(json_object_get(reply, "purged"));
    return !client->json || client_print_reply(client, err);
}

static bool erase_ids(void *context, const char *const *ids, struct error *err)
{
    struct erasing *erasing = context;
    struct writer *body = client_body(&erasing->client);
    write_object(body, NULL);
    write_bool(body, "again", true);
    write_array(body, "ids");
    for (; *ids; ids++)
        write_text(body, NULL, *ids);
    write_array_end(body);
    write_object_end(body);
    return post(erasing, err);
}

static bool erase_subject(struct erasing *erasing, const char *client, const char *subject,
                          struct error *err)
{
    struct writer *body = client_body(&erasing->client);
    write_object(body, NULL);
    write_text(body, "client", client);
    write_text(body, "subject", subject);
    write_object_end(body);
    return post(erasing, err);
}

bool command_erase(int argc, char **argv, struct error *err)
{
    struct erasing erasing = {0};
    struct text_list operands = {0};
    const char *again = NULL;
    client_init(&erasing.client);
    const struct option_row options[] = {
        {"again", OPTION_TEXT, &again, "FILE",
         "Instead, repeat the erasures in an export, in saved replies or in a data folder"},
        {0},
    };
    const struct usage usage = {ERASE,
                                "CLIENT SUBJECT",
                                0,
                                2,
                                "Erases everything that a daemon holds on one client's subject. It "
                                "cannot be undone.",
                                {options, erasing.client.options}};
    options_parse(&usage, argc, argv, &operands);
    if (operands.count != (again ? 0 : 2))
        usage_exit(ERASE, "give a client and a subject, or else --again");
    const bool done = again ? erasures_visit(again, erase_ids, &erasing, err)
                            : erase_subject(&erasing, operands.items[0], operands.items[1], err);
    if (done && !erasing.client.json)
        printf("Entries erased: %lld, of which scores: %lld.\n%s", erasing.erased, erasing.scores,
               erasing.unpurged ? "A long read, such as a backup, holds the last copies in the "
                                  "files. They go when it ends.\n"
                                : "");
    return client_finish(&erasing.client, done);
}
