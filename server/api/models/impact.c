#include "server/api/models/impact.h"

#include "server/api/models/rescoring.h"
#include "server/api/models/versions.h"
#include "server/program/clock.h"

#define SPOOL_BYTES KIB(64)

static void write_report(struct writer *writer, const struct rescoring *rescoring)
{
    write_text(writer, "model", rescoring->from->name.model);
    write_integer(writer, "from", rescoring->from->name.number);
    write_integer(writer, "to", rescoring->to->name.number);
    write_integer(writer, "last_entry", rescoring->last_entry);
    impact_write(writer, rescoring->impact);
}

/* The entry names the version whose results were read. */
static bool record_report(struct request *request, const struct rescoring *rescoring,
                          struct error *err)
{
    struct entry *entry = request_add_entry(request, "done", err);
    if (!entry)
        return false;
    entry->version = &rescoring->from->name;
    return (entry->detail = arena_print(request->arena, err, "{\"to\":%lld,\"last_entry\":%lld}",
                                        (long long)rescoring->to->name.number,
                                        (long long)rescoring->last_entry));
}

/* A version set against itself changes nobody, which would pass for an all-clear. */
static bool check_two_versions(const struct rescoring *rescoring, const char *parameter,
                               struct error *err)
{
    return rescoring->from != rescoring->to ||
           fail(err, ERR_CONFLICT, "",
                "that would compare version %lld with itself; name another with ?%s=N (--%s N)",
                (long long)rescoring->to->name.number, parameter, parameter);
}

/* A version named in a body would be passed over, and the report taken for that one's. */
static bool check_no_fields(struct request *request, struct error *err)
{
    return !request->exchange->body.size || request_fields(request, (struct field[]){{0}}, err);
}

bool impact_post(struct request *request, struct error *err)
{
    struct rescoring rescoring = {.to = version_in_path(request, err)};
    if (!rescoring.to || !check_no_fields(request, err) ||
        !(rescoring.from = version_in_query(request, "from", VERSION_LAST_SERVED, err)) ||
        !check_two_versions(&rescoring, "from", err) || !rescoring_run(request, &rescoring, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_report(writer, &rescoring);
    write_object_end(writer);
    return record_report(request, &rescoring, err);
}

static void write_verdict(struct writer *writer, const char *key, const struct verdict *verdict)
{
    write_object(writer, key);
    write_text(writer, "status", status_names[verdict->status]);
    write_text(writer, "band", verdict->band);
    write_number(writer, "value", verdict->value);
    write_object_end(writer);
}

static bool list_result(void *context, const struct rescored *result, struct error *err)
{
    struct request *request = context;
    struct writer *writer = &request->writer;
    const struct shift *shift = &result->shift;
    write_object(writer, NULL);
    write_text(writer, "id", result->id);
    write_time(writer, "scored_at", result->time_ms);
    write_text(writer, "client", result->client);
    write_text(writer, "subject", result->subject);
    write_optional_text(writer, "user", result->user);
    write_text(writer, "why", shift_kind_names[shift->kind]);
    if (shift->kind != SHIFT_ERASED)
        write_verdict(writer, "before", &shift->before);
    if (shift->kind == SHIFT_BAND || shift->kind == SHIFT_OUTPUTS)
        write_verdict(writer, "after", &shift->after);
    if (shift->kind == SHIFT_REFUSED && shift->input[0])
        write_text(writer, "input", shift->input);
    write_object_end(writer);
    return writer->out->size < SPOOL_BYTES || reply_spool(request, writer->out, err);
}

/* The list is whole in one reply, which is sent with its length: nobody is lost on a later page. */
bool recall_post(struct request *request, struct error *err)
{
    struct rescoring rescoring = {version_in_path(request, err), .visit = list_result,
                                  .context = request};
    if (!rescoring.from || !check_no_fields(request, err) ||
        !(rescoring.to = version_in_query(request, "to", VERSION_ACTIVE, err)) ||
        !check_two_versions(&rescoring, "to", err) || !version_check_usable(rescoring.to, err) ||
        !reply_open_file(request, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_array(writer, "subjects");
    if (!rescoring_run(request, &rescoring, err))
        return false;
    write_array_end(writer);
    write_report(writer, &rescoring);
    version_write_withdrawal(writer, rescoring.from);
    write_object_end(writer);
    return reply_spool(request, writer->out, err) && record_report(request, &rescoring, err);
}
