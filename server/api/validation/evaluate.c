#include "server/api/validation/evaluate.h"

#include "core/base/number.h"
#include "core/base/parallel.h"
#include "core/evaluation/evaluation.h"
#include "core/report/validation.h"
#include "server/api/lists/table_body.h"
#include "server/api/scores/scoring.h"

struct study evaluate_study(struct request *request)
{
    return (struct study){.seed = 1,
                          .option_mark = "",
                          .threads = parallel_processors(),
                          .max_rows = 10000000,
                          .memory_bytes = MIB(2048),
                          .max_draws = 1e10,
                          .abandoned = &request->exchange->abandoned};
}

static struct version *find_source(struct request *request, const char *name, const char *number,
                                   struct score_source *source, struct error *err)
{
    struct version *version = scoring_version(request, name, number, err);
    if (!version || !(source->model = request_model(request, version, err)))
        return NULL;
    source->version = version->name.number;
    return version;
}

static bool find_active(void *request, const char *name, struct score_source *found,
                        struct error *err)
{
    return find_source(request, name, NULL, found, err);
}

static bool read_study(struct request *request, struct study *study, struct error *err)
{
    const struct exchange *exchange = request->exchange;
    const char *horizon = exchange_query(exchange, "horizon");
    const char *against = study->against.column = exchange_query(exchange, "against");
    const char *against_version = exchange_query(exchange, "against_version");
    study->outcome = exchange_query(exchange, "outcome");
    study->case_value = exchange_query(exchange, "case");
    study->time = exchange_query(exchange, "time");
    study->time_unit = exchange_query(exchange, "time_unit");
    study->by = exchange_query(exchange, "by");
    study->design = exchange_query(exchange, "design");
    study->type = exchange_query(exchange, "type");
    study->cuts = exchange_query(exchange, "cuts");
    if (horizon && !(number_parse(horizon, strlen(horizon), &study->horizon) && study->horizon > 0))
        return fail(err, ERR_INVALID, "", "horizon must be a time above 0");
    return request_integer("top", exchange_query(exchange, "top"), 1, INT32_MAX, &study->top,
                           err) &&
           request_integer("seed", exchange_query(exchange, "seed"), 0, INT32_MAX, &study->seed,
                           err) &&
           request_integer("bootstrap", exchange_query(exchange, "bootstrap"), STUDY_MIN_REPLICATES,
                           STUDY_MAX_REPLICATES, &study->replicates, err) &&
           (!against_version || find_source(request, against ? against : request->parameters[0],
                                            against_version, &study->against, err));
}

static bool replace_with_page(struct reply *reply, struct error *err)
{
    struct buffer evaluation = reply->body;
    reply->body = (struct buffer){0};
    reply->content_type = "text/html; charset=utf-8";
    const bool written = validation_write_page(&evaluation, &reply->body, err);
    buffer_close(&evaluation);
    return written;
}

static bool record(struct request *request, const struct version *version, size_t rows,
                   struct error *err)
{
    struct entry *entry = request_add_entry(request, "done", err);
    if (!entry)
        return false;
    entry->version = &version->name;
    return (entry->detail = arena_print(request->arena, err, "{\"rows\":%zu}", rows));
}

bool evaluate_post(struct request *request, struct error *err)
{
    const char *format = exchange_query(request->exchange, "format");
    const bool as_page = format && strcmp(format, "html") == 0;
    if (format && !as_page && strcmp(format, "json") != 0)
        return fail(err, ERR_INVALID, "", "format must be json or html");
    struct study study = evaluate_study(request);
    struct cohort_file file = {.max_bytes = MIB(8192),
                               .vocabulary = request->service->vocabulary,
                               .find_model = find_active,
                               .context = request};
    const struct version *version =
        find_source(request, request->parameters[0], exchange_query(request->exchange, "version"),
                    &study.score, err);
    size_t rows;
    return version && read_study(request, &study, err) &&
           table_body_find(request, &file.source, &file.format, err) &&
           table_body_options(request, &file.mapping, err) &&
           evaluation_run(&study, &file, reply_json(request, 200), &rows, err) &&
           (!as_page || replace_with_page(&request->exchange->reply, err)) &&
           record(request, version, rows, err);
}
