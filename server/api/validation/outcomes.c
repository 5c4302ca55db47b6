#include "server/api/validation/outcomes.h"

#include "core/evaluation/monitoring.h"
#include "core/table/outcome.h"
#include "server/api/lists/table_body.h"
#include "server/api/scores/scoring.h"
#include "server/program/clock.h"
#include "server/store/outcomes.h"

#include <math.h>

enum { MAX_ROWS = 5000000 };

/* Only the client that asked for a score knows who it was of, whatever other roles a key has. */
static bool find_own_score(struct request *request, const char *id, struct entry *score,
                           struct arena *arena, struct error *err)
{
    if (!scoring_find_in(request, id, score, arena, err))
        return false;
    if (strcmp(score->client, request->key->client) != 0)
        return fail(err, ERR_FORBIDDEN, "",
                    "only the client that asked for a score may post its outcome");
    return !score->erased || fail(err, ERR_GONE, "", "this score's patient data has been erased");
}

static bool fill_outcome(const struct entry *score, bool event, const char *date,
                         struct outcome *outcome, struct error *err)
{
    *outcome = (struct outcome){score->number, .event = event, .has_subject = score->subject.data};
    if (score->subject.data)
        memcpy(outcome->subject, score->subject.data, LOOKUP_BYTES);
    if (!date_parse(date, "/date", &outcome->day, err))
        return false;
    if (outcome->day < score->time_ms / DAY_MS - ZONE_DAYS)
        return fail(err, ERR_INVALID, "/date", "is before the day of the score");
    return outcome->day <= clock_now_ms() / DAY_MS + ZONE_DAYS ||
           fail(err, ERR_INVALID, "/date", "is in the future");
}

static void reply_with_outcome(struct request *request, const struct outcome *outcome)
{
    struct writer *writer = reply_json(request, 200);
    char date[DATE_TEXT_BYTES];
    date_format(outcome->day, date);
    write_object(writer, NULL);
    write_text(writer, "id", request->parameters[0]);
    write_bool(writer, "event", outcome->event);
    write_text(writer, "date", date);
    write_object_end(writer);
}

bool outcome_post(struct request *request, struct error *err)
{
    bool event = false;
    const char *date = NULL;
    const struct field fields[] = {
        {"event", FIELD_BOOL, &event, true},
        {"date", FIELD_TEXT, &date, true},
        {0},
    };
    struct entry score;
    struct outcome outcome;
    if (!request_fields(request, fields, err) ||
        !find_own_score(request, request->parameters[0], &score, request->arena, err) ||
        !fill_outcome(&score, event, date, &outcome, err) ||
        !outcomes_record(request->service->store, request->key, &outcome, 1, err))
        return false;
    reply_with_outcome(request, &outcome);
    return true;
}

bool outcome_get(struct request *request, struct error *err)
{
    const struct store *store = request->service->store;
    struct database *database = request_database(request, err);
    struct entry score, entry;
    struct outcome outcome;
    int64_t number = INT64_MAX;
    if (!database || !scoring_find(request, request->parameters[0], &score, err) ||
        !outcomes_previous(database, score.number, &number, err))
        return false;
    if (!number)
        return fail(err, ERR_NOT_FOUND, "", "no outcome has been posted for this score");
    if (!entries_read(database, store->versions, number, &entry, request->arena, err))
        return false;
    if (entry.erased)
        return fail(err, ERR_GONE, "", "this outcome has been erased");
    if (!outcome_unseal(&store->secret, &entry, &outcome, request->arena, err))
        return false;
    reply_with_outcome(request, &outcome);
    return scoring_note_read(request, &entry, err);
}

struct outcome_list {
    struct request *request;
    struct table *table;
    struct outcome_coder events;
    size_t id_column, date_column;
    struct arena scratch;
    struct buffer outcomes;
    int64_t rows, blank, erased;
};

static bool refuse_cell(const struct outcome_list *list, const struct row *row, size_t column,
                        struct error *err)
{
    const struct error why = *err;
    const bool is_theirs =
        why.code == ERR_INVALID || why.code == ERR_NOT_FOUND || why.code == ERR_FORBIDDEN;
    return is_theirs && table_fail(list->table, row->line, column, err, "%s", why.detail);
}

static bool read_row(struct outcome_list *list, const struct row *row, struct error *err)
{
    struct entry score;
    struct outcome outcome;
    double event;
    if (++list->rows > MAX_ROWS)
        return fail(err, ERR_TOO_LARGE, "", "the list has more than %d rows", MAX_ROWS);
    if (!outcome_code(&list->events, row->cells[list->events.column], row->line, &event, err))
        return false;
    if (isnan(event)) {
        list->blank++;
        return true;
    }
    arena_reset(&list->scratch);
    if (!find_own_score(list->request, row->cells[list->id_column].text, &score, &list->scratch,
                        err)) {
        list->erased += err->code == ERR_GONE;
        return err->code == ERR_GONE || refuse_cell(list, row, list->id_column, err);
    }
    if (!fill_outcome(&score, event == 1, row->cells[list->date_column].text, &outcome, err))
        return refuse_cell(list, row, list->date_column, err);
    buffer_append(&list->outcomes, &outcome, sizeof outcome);
    return true;
}

static bool read_list(struct outcome_list *list, struct error *err)
{
    static const char *const columns[] = {"id", "event", "date", NULL};
    struct table_options options = {.expected = columns, .max_bytes = MIB(8192)};
    struct table_source source;
    struct row row;
    bool ok = table_body_find(list->request, &source, &options.format, err) &&
              (list->events.table = list->table = table_open(source, &options, err)) &&
              table_find(list->table, "id", &list->id_column, err) &&
              table_find(list->table, "event", &list->events.column, err) &&
              table_find(list->table, "date", &list->date_column, err);
    while (ok && (ok = table_next(list->table, &row, err)) && row.cells)
        ok = read_row(list, &row, err);
    table_close(list->table);
    arena_close(&list->scratch);
    return ok && buffer_check(&list->outcomes, err);
}

/* Every row is checked before any is recorded. */
bool outcomes_post(struct request *request, struct error *err)
{
    struct outcome_list list = {request, .scratch.budget = ARENA_UNLIMITED};
    bool ok = read_list(&list, err);
    const size_t count = list.outcomes.size / sizeof(struct outcome);
    ok = ok && outcomes_record(request->service->store, request->key, (void *)list.outcomes.data,
                               count, err);
    buffer_close(&list.outcomes);
    if (!ok)
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_integer(writer, "recorded", (int64_t)count);
    write_integer(writer, "blank", list.blank);
    write_integer(writer, "erased", list.erased);
    write_object_end(writer);
    return true;
}
