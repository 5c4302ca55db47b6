/* Sending a daemon outcomes, and asking how its models have done on them. */
#include "server/cli/client.h"
#include "server/cli/commands.h"
#include "server/program/files.h"

#include <stdio.h>

bool command_outcomes(int argc, char **argv, struct error *err)
{
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct usage usage = {
        "oncorisk outcomes",
        "FILE",
        1,
        1,
        "Posts the outcomes of past scores. FILE is CSV or NDJSON with the columns id, event and\n"
        "date, which is that of the event or else of the last follow-up; - is standard input.",
        {client.options}};
    options_parse(&usage, argc, argv, &operands);
    client.content_type = "application/octet-stream";
    const json_t *reply = file_read(operands.items[0], &client.body, err)
                              ? client_call(&client, err, "POST", "/v1/outcomes")
                              : NULL;
    if (reply && !client.json)
        printf(
            "Recorded: %lld. Passed over: %lld with a blank event, %lld whose score is erased.\n",
            member_integer(reply, "recorded"), member_integer(reply, "blank"),
            member_integer(reply, "erased"));
    return client_finish(&client, reply && (!client.json || client_print_reply(&client, err)));
}

static const struct line {
    const char *name, *path;
    enum style style;
} lines[] = {
    {"Subjects", "subjects", AS_COUNT},
    {"Horizon in days", "horizon_days", AS_COUNT},
    {"Outcomes known", "outcomes.known", AS_COUNT},
    {"Outcomes missing", "outcomes.missing", AS_COUNT},
    {"… although the horizon has passed", "outcomes.overdue", AS_COUNT},
    {"Cases", "statistics.cases", AS_COUNT},
    {"Censored before the horizon", "statistics.censored", AS_COUNT},
    {"AUC", "statistics.auc", AS_DECIMAL},
    {"Harrell's C", "statistics.c_index", AS_DECIMAL},
    {"Observed / expected", "statistics.calibration.observed_over_expected", AS_RATIO},
    {"Calibration slope", "statistics.calibration.slope", AS_RATIO},
    {"Brier score", "statistics.calibration.brier", AS_DECIMAL},
    {"Median score, earlier", "drift.earlier.median", AS_SCORE},
    {"Median score, recent", "drift.recent.median", AS_SCORE},
    {"Chance that a recent one is higher", "drift.recent_is_higher", AS_PERCENT},
    {"Population stability index", "drift.stability_index", AS_DECIMAL},
};

static void add_remarks(struct summary *summary, const json_t *version, const char *path,
                        enum block_kind kind)
{
    const json_t *remark;
    MEMBER_EACH (remark, member_at(version, path))
        summary_say(summary, kind, "%s: %s", member_text(version, "score.label"),
                    member_text(remark, "detail"));
}

static void add_table(struct summary *summary, const json_t *versions, size_t first, size_t end)
{
    summary_table(summary, "Measure (95% interval)");
    for (size_t i = first; i < end; i++)
        summary_cell(summary, member_text(json_array_get(versions, i), "score.label"));
    for (const struct line *line = lines; line < lines + COUNT_OF(lines); line++) {
        summary_row(summary, line->name);
        for (size_t i = first; i < end; i++) {
            const json_t *version = json_array_get(versions, i);
            summary_cell(summary, json_is_object(member_at(version, line->path))
                                      ? summary_estimate(summary, version, line->path, line->style)
                                      : summary_number(summary, version, line->path, line->style));
        }
    }
}

static void add_versions(struct summary *summary, const json_t *versions)
{
    enum { VERSIONS_ABREAST = 4 };
    const json_t *version;
    for (size_t first = 0, count = json_array_size(versions); first < count;
         first += VERSIONS_ABREAST)
        add_table(summary, versions, first,
                  count - first < VERSIONS_ABREAST ? count : first + VERSIONS_ABREAST);
    MEMBER_EACH (version, versions) {
        add_remarks(summary, version, "statistics.warnings", BLOCK_WARNING);
        add_remarks(summary, version, "statistics.omitted", BLOCK_NOTE);
    }
}

static bool print_monitoring(const json_t *reply, struct error *err)
{
    const json_t *versions = member_at(reply, "versions");
    struct summary summary = {reply};
    summary.title = summary_print(&summary, "Monitoring of %s", member_text(reply, "model"));
    summary.subtitle = "It has scored no one.";
    if (json_array_size(versions)) {
        summary.subtitle =
            summary_print(&summary, "Each subject's first score. Recent is the last %lld days.",
                          member_integer(reply, "recent_days"));
        add_versions(&summary, versions);
    }
    const bool printed = summary.failed ? fail_memory(err) : report_print(&summary, err);
    summary_close(&summary);
    return printed;
}

bool command_models_monitor(int argc, char **argv, struct error *err)
{
    static const char *const parameters[] = {"version",     "client", "horizon_years",
                                             "recent_days", "from",   "to"};
    const char *values[COUNT_OF(parameters)] = {0};
    struct client client;
    struct text_list operands = {0};
    client_init(&client);
    const struct option_row options[] = {
        {"version", OPTION_TEXT, &values[0], "N", "Only this version"},
        {"client", OPTION_TEXT, &values[1], "NAME", "Only this client's patients"},
        {"horizon-years", OPTION_TEXT, &values[2], "YEARS",
         "By when events count; by default the model's own"},
        {"recent-days", OPTION_TEXT, &values[3], "DAYS",
         "The scores that are held against earlier ones (90)"},
        {"from", OPTION_TEXT, &values[4], "DATE", "Only scores from this day on"},
        {"to", OPTION_TEXT, &values[5], "DATE", "Only scores before this day"},
        {0},
    };
    const struct usage usage = {"oncorisk models monitor",
                                "MODEL",
                                1,
                                1,
                                "Prints each version's discrimination, calibration and drift on "
                                "the patients that it scored.",
                                {options, client.options}};
    options_parse(&usage, argc, argv, &operands);
    struct buffer query = {0};
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (values[i])
            buffer_print(&query, "%c%s=%s", query.size ? '&' : '?', parameters[i],
                         client_escape(&client, values[i]));
    const char *text = buffer_string(&query);
    const json_t *reply = buffer_check(&query, err)
                              ? client_call(&client, err, "GET", "/v1/models/%s/monitoring%s",
                                            client_escape(&client, operands.items[0]), text)
                              : NULL;
    buffer_close(&query);
    return client_finish(&client, reply && (client.json ? client_print_reply(&client, err)
                                                        : print_monitoring(reply, err)));
}
