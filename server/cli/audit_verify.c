#include "core/base/text.h"
#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/program/objects.h"
#include "server/store/schema.h"
#include "server/store/verify.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define VERIFY "oncorisk audit verify"

struct heads {
    struct buffer anchors;
    bool has_key;
    unsigned char public_key[PUBLIC_KEY_BYTES];
};

static bool add_head(void *context, const struct place *object, struct error *err)
{
    struct heads *heads = context;
    struct anchor anchor;
    if (!anchor_read(object, &anchor, err))
        return false;
    if (heads->has_key && memcmp(anchor.public_key, heads->public_key, PUBLIC_KEY_BYTES) != 0)
        return fail(err, ERR_INVALID, "", "the head is signed by another key");
    memcpy(heads->public_key, anchor.public_key, PUBLIC_KEY_BYTES);
    heads->has_key = true;
    buffer_append(&heads->anchors, &anchor, sizeof anchor);
    return buffer_check(&heads->anchors, err);
}

static int by_number(const void *left, const void *right)
{
    const struct anchor *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static bool read_heads(const char *path, struct heads *heads, struct chain *chain,
                       struct error *err)
{
    if (!objects_visit(path, add_head, heads, err))
        return false;
    if (heads->anchors.size == 0)
        return fail(err, ERR_INVALID, "", "%s holds no signed head", path);
    chain->anchors = (const void *)heads->anchors.data;
    chain->anchor_count = heads->anchors.size / sizeof *chain->anchors;
    qsort(heads->anchors.data, chain->anchor_count, sizeof *chain->anchors, by_number);
    return true;
}

static void report(const struct chain *chain, bool key_was_given)
{
    const long long count = chain->head.number;
    printf("%lld entries chain correctly", count);
    if (chain->erased)
        printf("; %lld are erased, each as the log records", (long long)chain->erased);
    if (chain->anchor_count == 0) {
        puts(".\nThe tail is unanchored: without --head, a cut or a rewrite would not show.");
        return;
    }
    const long long anchored = chain->anchors[chain->anchor_count - 1].number;
    printf(".\nEntries 1 to %lld match the signed head.\n", anchored);
    if (anchored < count)
        printf("The %lld after it are unanchored.\n", count - anchored);
    if (!key_was_given)
        puts("Without --public-key, the head is only as trustworthy as the place it was kept.");
}

bool command_audit_verify(int argc, char **argv, struct error *err)
{
    const char *folder = NULL, *export = NULL, *backup = NULL, *head = NULL, *public_key = NULL;
    const struct option_row options[] = {
        {"data", OPTION_TEXT, &folder, "DIR", "A data folder; its daemon may be running"},
        {"export", OPTION_TEXT, &export, "FILE",
         "Or an export of the log, or - for standard input"},
        {"backup", OPTION_TEXT, &backup, "FILE", "Or a backup"},
        {"head", OPTION_TEXT, &head, "FILE", "One or more signed heads that were kept elsewhere"},
        {"public-key", OPTION_TEXT, &public_key, "HEX", "The key that must have signed them"},
        {0},
    };
    const struct usage usage = {
        VERIFY, .description = "Verifies an audit log, or names the first bad entry.",
        .options = {options}};
    options_parse(&usage, argc, argv, NULL);
    if (!folder && !export && !backup)
        folder = getenv("ONCORISK_DATA");
    if (!!folder + !!export + !!backup != 1)
        usage_exit(VERIFY, "give one of --data, --export and --backup");
    struct heads heads = {.has_key = public_key};
    if (public_key && !head)
        usage_exit(VERIFY, "--public-key needs --head");
    if (public_key && !hex_parse(public_key, heads.public_key, PUBLIC_KEY_BYTES))
        usage_exit(VERIFY, "--public-key must be 64 hexadecimal digits");

    char database[PATH_MAX];
    snprintf(database, sizeof database, "%s/" DATABASE_FILE, folder ? folder : "");
    struct chain chain = {0};
    const bool verified = (!head || read_heads(head, &heads, &chain, err)) &&
                          (export ? verify_export(export, &chain, err)
                                  : verify_file(folder ? database : backup, &chain, err));
    if (verified)
        report(&chain, public_key);
    chain_close(&chain);
    buffer_close(&heads.anchors);
    return verified;
}

bool command_audit_head(int argc, char **argv, struct error *err)
{
    struct client client;
    client_init(&client);
    const struct usage usage = {
        "oncorisk audit head",
        .description = "Prints the audit log's signed head. Keep it outside the data folder.",
        .options = {client.options}};
    options_parse(&usage, argc, argv, NULL);
    return client_finish(&client, client_call(&client, err, "GET", "/v1/audit/head") &&
                                      client_print_reply(&client, err));
}
