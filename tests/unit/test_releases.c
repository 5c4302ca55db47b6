/* What a start makes of the models that a later release ships. */
#include "server/program/startup.h"
#include "server/store/changes.h"
#include "server/store/provision.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <ftw.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

static char folder[] = "/tmp/oncorisk-releases-XXXXXX";
static struct store *store;
static struct error err;

static void set_up(void)
{
    cr_redirect_stderr();
    program_start();
    cr_assert(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void tear_down(void)
{
    store_close(store);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

TestSuite(releases, .init = set_up, .fini = tear_down);

static struct version *version(int64_t number)
{
    return versions_find(store->versions, "c", number);
}

/* Starts a release whose one model is a constant, and which marks `wrong` as such if it is set. */
static void start_release(int value, const struct version *wrong)
{
    char hash[2 * MODEL_HASH_BYTES + 1] = "", text[512];
    if (wrong)
        sodium_bin2hex(hash, sizeof hash, wrong->name.sha256, MODEL_HASH_BYTES);
    const int size = snprintf(
        text, sizeof text,
        "{\"format\":1,\"name\":\"c\",\"kind\":\"linear\",\"intercept\":%d,"
        "\"about\":{\"replaces\":[\"%s\"]},\"outputs\":{\"index\":{\"type\":\"index\","
        "\"meaning\":\"A constant.\"}},\"checks\":[{\"inputs\":{},\"outputs\":{\"index\":%d}}]}",
        value, hash, value);
    const struct embedded_file shipped[] = {{"c.json", text, (size_t)size}, {0}};
    store_close(store);
    store = store_open(folder, NULL, &err);
    cr_assert(store && store_provision(store, shipped, &err), "%s", err.detail);
}

static int64_t entry_count(void)
{
    return journal_figures(store->journal)->entries;
}

Test(releases, a_changed_artefact_is_offered_once_and_not_activated)
{
    start_release(1, NULL);
    start_release(2, NULL);
    const int64_t entries = entry_count();
    start_release(2, NULL);
    cr_expect_eq(entry_count(), entries);
    cr_expect(version(1)->active && version_is_offered(store->versions, version(2)));
    cr_assert(store_activate(store, NULL, version(2), version(1), &err));
    cr_expect_not(version_is_offered(store->versions, version(2)));
}

Test(releases, a_version_marked_as_wrong_is_replaced_on_the_record_and_a_roll_back_holds)
{
    start_release(1, NULL);
    const int64_t entries = entry_count();
    start_release(2, version(1));
    cr_expect(version(2)->active);
    cr_expect_eq(entry_count(), entries + 2);
    cr_assert(store_activate(store, NULL, version(1), version(2), &err));
    start_release(2, version(1));
    cr_expect(version(1)->active);
}

Test(releases, no_start_undoes_a_withdrawal)
{
    start_release(1, NULL);
    cr_assert(store_withdraw(store, NULL, version(1), "Wrong.", true, &err));
    start_release(1, NULL);
    cr_expect_null(version(VERSION_ACTIVE));
    start_release(2, NULL);
    cr_expect_null(version(VERSION_ACTIVE));
    cr_expect(version_is_offered(store->versions, version(2)));
    cr_assert(store_withdraw(store, NULL, version(2), "Wrong too.", false, &err));
    start_release(2, NULL);
    cr_expect_not(version(2)->active || version_is_offered(store->versions, version(2)));
}
