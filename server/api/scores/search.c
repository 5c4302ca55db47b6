#include "server/api/scores/search.h"

#include "server/api/scores/scores.h"
#include "server/program/clock.h"
#include "server/store/erasure.h"
#include "server/store/subjects.h"

enum {
    DEFAULT_PAGE = 50,
    MAX_PAGE = 200, /* so that the entry which lists a page fits in one of the database's */
    SCAN_ENTRIES = 2048,
    QUICK_SCANS = 16, /* before a search moves to the slow lane */
};

struct search {
    struct request *request;
    const char *subject, *client, *model, *band, *status;
    int64_t version, from_ms, to_ms, limit;
    int64_t below; /* entries from here up have been looked at */

    struct arena scratch;
    int64_t shown[MAX_PAGE];
    int64_t shown_count;
};

static bool read_time(const char *pointer, const char *text, int64_t *time_ms, struct error *err)
{
    return !text || time_parse(text, time_ms) ||
           fail(err, ERR_INVALID, pointer,
                "must be a date, such as 2027-01-31, or a time with its zone, such as "
                "2027-01-31T09:30:00Z");
}

/* A mistyped band must not look like one that nobody is in. */
static bool check_band(struct search *search, struct error *err)
{
    struct request *request = search->request;
    struct versions *versions = request->service->store->versions;
    struct database *database = request_database(request, err);
    struct version *version;
    bool known = false;
    for (int64_t id = 1; database && !known && (version = versions_by_id(versions, id)); id++) {
        if (search->model && strcmp(search->model, version->name.model) != 0)
            continue;
        const struct model *model = version_acquire(versions, version, database, err);
        if (!model)
            return false;
        for (size_t i = 0; i < model->bands.count; i++)
            known |= strcmp(model->bands.names[i], search->band) == 0;
        version_release(versions, version);
    }
    return database && (known || fail(err, ERR_INVALID, "/band", "is not a band of %s",
                                      search->model ? search->model : "any model"));
}

static bool check_names(struct search *search, struct error *err)
{
    struct request *request = search->request;
    if (search->version && !search->model)
        return fail(err, ERR_INVALID, "/version", "needs a model");
    return request_client_scope(request, &search->client, err) &&
           (!search->model ||
            request_version(request, search->model,
                            search->version ? search->version : VERSION_LATEST, err));
}

static bool read_query(struct search *search, struct error *err)
{
    const char *from = NULL, *to = NULL;
    struct place status = {0};
    int64_t cursor = INT64_MAX, version = INT64_MIN;
    const struct field fields[] = {
        {"subject", FIELD_TEXT, &search->subject},
        {"client", FIELD_TEXT, &search->client},
        {"model", FIELD_TEXT, &search->model},
        {"version", FIELD_INTEGER, &version},
        {"band", FIELD_TEXT, &search->band},
        {"status", FIELD_ANY, &status},
        {"from", FIELD_TEXT, &from},
        {"to", FIELD_TEXT, &to},
        {"limit", FIELD_INTEGER, &search->limit},
        {"cursor", FIELD_INTEGER, &cursor},
        {0},
    };
    size_t status_index = 0;
    if (!request_fields(search->request, fields, err) ||
        (status.json && !place_choice(&status, status_names, &status_index, err)) ||
        !read_time("/from", from, &search->from_ms, err) ||
        !read_time("/to", to, &search->to_ms, err))
        return false;
    if (search->subject && (!search->subject[0] || strlen(search->subject) > REFERENCE_MAX_BYTES))
        return fail(err, ERR_INVALID, "/subject", "must be 1 to %d bytes", REFERENCE_MAX_BYTES);
    if (search->from_ms >= search->to_ms)
        return fail(err, ERR_INVALID, "/to", "must be later than from; it is itself left out");
    if (search->limit < 1 || search->limit > MAX_PAGE)
        return fail(err, ERR_INVALID, "/limit", "must be from 1 to %d", MAX_PAGE);
    if (version != INT64_MIN && version < 1)
        return fail(err, ERR_INVALID, "/version", "must be at least 1");
    if (cursor < 1)
        return fail(err, ERR_INVALID, "/cursor", "must be the last page's next");
    search->status = status.json ? status_names[status_index] : NULL;
    search->version = version == INT64_MIN ? 0 : version;
    search->below = cursor < search->below ? cursor : search->below;
    return check_names(search, err);
}

static bool is_full(const struct search *search)
{
    return search->shown_count == search->limit;
}

static bool allows(const char *wanted, const char *text)
{
    return !wanted || (text && strcmp(wanted, text) == 0);
}

static bool matches_in_the_clear(const struct search *search, const struct entry *entry)
{
    enum status status;
    return entry->part.data && entry->time_ms >= search->from_ms &&
           entry->time_ms < search->to_ms && allows(search->client, entry->client) &&
           allows(search->status, entry->status) && entry_result_status(entry, &status) &&
           allows(search->model, entry->version->model) &&
           (!search->version || search->version == entry->version->number);
}

static bool show_if_in_band(struct search *search, const struct entry *entry,
                            struct version *version, const struct model *model, struct error *err)
{
    struct bytes plain;
    struct record record;
    struct result fresh;
    arena_reset(&search->scratch);
    if (!secret_decrypt(&search->request->service->store->secret, entry->part, &plain,
                        &search->scratch, err) ||
        !record_unpack(&record, model, plain.data, plain.size, &search->scratch, err))
        return false;
    if (!allows(search->band, record.result.band))
        return true;
    if (!record_explain(&record, &fresh, err))
        return false;
    score_write_past(&search->request->writer,
                     &(struct scoring){version, record.patient, record.result}, entry);
    search->shown[search->shown_count++] = entry->number;
    return true;
}

static bool consider(void *context, struct entry *entry, struct error *err)
{
    struct search *search = context;
    if (is_full(search) || !matches_in_the_clear(search, entry))
        return true;
    struct versions *versions = search->request->service->store->versions;
    struct version *version = versions_by_id(versions, entry->version->id);
    const struct model *model =
        version_acquire(versions, version, request_database(search->request, err), err);
    if (!model)
        return false;
    const bool considered = show_if_in_band(search, entry, version, model, err);
    version_release(versions, version);
    return considered;
}

static bool consider_range(struct search *search, int64_t first, int64_t last, struct error *err)
{
    struct request *request = search->request;
    struct database *database = request_database(request, err);
    return database && request_check_awaited(request, err) &&
           entries_visit(database, request->service->store->versions, first, last, consider, search,
                         err);
}

/* The query is sealed under the subject that it names, so that erasing the subject erases it. */
static bool record_search(struct search *search, struct error *err)
{
    struct request *request = search->request;
    struct buffer text = {0};
    struct writer writer = {&text};
    write_object(&writer, NULL);
    write_array(&writer, "entries");
    for (int64_t i = 0; i < search->shown_count; i++)
        write_integer(&writer, NULL, search->shown[i]);
    write_array_end(&writer);
    write_object_end(&writer);
    struct entry *entry = buffer_check(&text, err) ? request_add_entry(request, "done", err) : NULL;
    const bool listed =
        entry && (entry->detail = arena_copy(request->arena, text.data, text.size, err));

    text.size = 0;
    const json_t *query = listed ? request_json(request, err) : NULL;
    write_json(&(struct writer){&text}, NULL, query);
    const bool sealed = query && entry_seal_for(entry, &request->service->store->secret,
                                                search->client ? search->client : ANY_CLIENT,
                                                search->subject, &text, request->arena, err);
    buffer_close(&text);
    return sealed;
}

static bool finish(struct search *search, struct error *err)
{
    struct writer *writer = &search->request->writer;
    if (search->band && search->shown_count == 0 && !check_band(search, err))
        return false;
    write_array_end(writer);
    if (is_full(search))
        write_integer(writer, "next", search->shown[search->shown_count - 1]);
    else
        write_null(writer, "next");
    write_object_end(writer);
    return record_search(search, err);
}

/* Far quicker than reading the entries. The clock may have been set back, so every time is checked.
 */
static bool consider_if_in_time(struct search *search, int64_t first, int64_t last,
                                struct error *err)
{
    struct database *database = request_database(search->request, err);
    int64_t any;
    return database &&
           database_integer(
               database,
               "SELECT 1 FROM audit WHERE number BETWEEN ? AND ? AND time >= ? AND time < ?",
               SQL_VALUES(sql_integer(last), sql_integer(first), sql_integer(search->from_ms),
                          sql_integer(search->to_ms)),
               &any, err) &&
           (!any || consider_range(search, first, last, err));
}

static bool scan(struct request *request, struct error *err)
{
    struct search *search = request->state;
    for (size_t scans = 0; search->below > 1 && !is_full(search); scans++) {
        if (scans == QUICK_SCANS && request->lane != LANE_SLOW)
            return request_continue(request, LANE_SLOW, scan);
        const int64_t last = search->below > SCAN_ENTRIES ? search->below - SCAN_ENTRIES : 1;
        if (!consider_if_in_time(search, search->below - 1, last, err))
            return false;
        search->below = last;
    }
    return finish(search, err);
}

/* Each client has a hash of its own for the same text. */
static void hash_subject(const struct search *search, struct buffer *hashes)
{
    const struct store *store = search->request->service->store;
    const struct key *key;
    for (int64_t id = 1; (key = keys_by_id(store->keys, id)); id++) {
        unsigned char hash[LOOKUP_BYTES];
        if (!allows(search->client, key->client))
            continue;
        entry_subject_hash(&store->secret, key->client, search->subject, hash);
        if (!hashes->size || !memmem(hashes->data, hashes->size, hash, sizeof hash))
            buffer_append(hashes, hash, sizeof hash);
    }
}

static bool look_up(struct search *search, struct error *err)
{
    struct database *database = request_database(search->request, err);
    struct buffer hashes = {0}, found = {0};
    hash_subject(search, &hashes);
    bool going = database && buffer_check(&hashes, err);
    while (going && search->below && !is_full(search)) {
        going = subjects_find(database, (struct bytes){(void *)hashes.data, hashes.size},
                              &search->below, &found, err);
        const int64_t *numbers = (const void *)found.data;
        for (size_t i = 0; going && !is_full(search) && i < found.size / sizeof *numbers; i++)
            going = consider_range(search, numbers[i], numbers[i], err);
    }
    buffer_close(&hashes);
    buffer_close(&found);
    return going && finish(search, err);
}

static void close_search(struct request *request, void *search)
{
    (void)request;
    arena_close(&((struct search *)search)->scratch);
}

bool search_post(struct request *request, struct error *err)
{
    struct search *search;
    if (!ARENA_NEW(request->arena, search, 1, err))
        return false;
    *search = (struct search){
        request,
        .from_ms = INT64_MIN,
        .to_ms = INT64_MAX,
        .limit = DEFAULT_PAGE,
        .below = journal_figures(request->service->store->journal)->entries + 1,
        .scratch = {.budget = ARENA_UNLIMITED},
    };
    request->state = search;
    if (!request_own(request, close_search, search, err) || !read_query(search, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "scores");
    return search->subject ? look_up(search, err) : scan(request, err);
}
