#include "server/store/outcomes.h"

#include "core/base/pack.h"
#include "server/store/changes.h"

enum { STEP_OUTCOMES = 1024 };

static bool seal(const struct secret *secret, const struct outcome *outcome, struct entry *entry,
                 struct arena *arena, struct error *err)
{
    struct buffer plain = {0};
    pack_whole(&plain, (uint64_t)outcome->score);
    pack_whole(&plain, outcome->event);
    pack_whole(&plain, (uint64_t)outcome->day);
    if (outcome->has_subject)
        entry->subject = (struct bytes){outcome->subject, LOOKUP_BYTES};
    const bool sealed =
        (entry->detail = arena_print(arena, err, "{\"entry\":%lld}", (long long)outcome->score)) &&
        entry_seal(entry, secret, NULL, &plain, arena, err);
    buffer_close(&plain);
    return sealed;
}

bool outcome_unseal(const struct secret *secret, const struct entry *entry, struct outcome *outcome,
                    struct arena *arena, struct error *err)
{
    struct bytes plain;
    if (!secret_decrypt(secret, entry->part, &plain, arena, err))
        return false;
    struct unpacker in = {plain.data, plain.data + plain.size};
    *outcome = (struct outcome){(int64_t)unpack_whole(&in)};
    outcome->event = unpack_below(&in, 2);
    outcome->day = (int64_t)unpack_whole(&in);
    return !in.failed ||
           fail(err, ERR_STORAGE, "", "entry %lld is damaged", (long long)entry->number);
}

/* Checked here, in the transaction, so that no outcome can slip in behind an erasure. */
static bool link_to_scores(struct commit *commit, struct database *database, struct error *err)
{
    const struct outcome *outcomes = commit->context;
    struct head head;
    if (!entries_head(database, &head, err))
        return false;
    for (size_t i = 0; i < commit->entry_count; i++) {
        const struct value score = sql_integer(outcomes[i].score);
        int64_t is_kept;
        if (!database_integer(database, "SELECT digest IS NULL FROM audit WHERE number = ?", &score,
                              &is_kept, err))
            return false;
        if (!is_kept)
            return fail(err, ERR_GONE, "", "a score's patient data has just been erased");
        if (!database_run(database, "INSERT INTO outcomes VALUES (?, ?)",
                          SQL_VALUES(score, sql_integer(++head.number)), err))
            return false;
    }
    return true;
}

static bool record_step(struct store *store, const struct key *by, const struct outcome *outcomes,
                        size_t count, struct arena *arena, struct error *err)
{
    struct commit commit = {
        .entry_count = count, .change = link_to_scores, .context = (void *)outcomes};
    if (!ARENA_NEW(arena, commit.entries, count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        commit.entries[i] = entry_by(by, ACTION_OUTCOME, "done");
        if (!seal(&store->secret, &outcomes[i], &commit.entries[i], arena, err))
            return false;
    }
    return journal_commit(store->journal, &commit, err);
}

bool outcomes_record(struct store *store, const struct key *by, const struct outcome *outcomes,
                     size_t count, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    bool recorded = true;
    for (size_t done = 0; recorded && done < count; done += STEP_OUTCOMES) {
        const size_t step = count - done < STEP_OUTCOMES ? count - done : STEP_OUTCOMES;
        recorded = record_step(store, by, outcomes + done, step, &arena, err);
        arena_reset(&arena);
    }
    arena_close(&arena);
    return recorded;
}

bool outcomes_previous(struct database *database, int64_t score, int64_t *entry, struct error *err)
{
    return database_integer(
        database,
        "SELECT entry FROM outcomes WHERE score = ? AND entry < ? ORDER BY entry DESC LIMIT 1",
        SQL_VALUES(sql_integer(score), sql_integer(*entry)), entry, err);
}
