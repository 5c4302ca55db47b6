#include "server/cli/trainer_summary.h"

#include "core/base/document.h"
#include "core/base/member.h"
#include "core/base/place.h"
#include "core/stats/distributions.h"
#include "server/cli/table.h"

#include <stdio.h>

static void print_estimate(const json_t *estimate)
{
    const json_t *interval = json_object_get(estimate, "ci");
    if (!json_is_object(estimate) || json_is_null(json_array_get(interval, 1))) {
        fputs("too large to show: use a smaller unit", stderr);
        return;
    }
    fprintf(stderr, "%#.4g", member_number(estimate, "value"));
    if (interval)
        fprintf(stderr, " (%#.4g to %#.4g)", json_number_value(json_array_get(interval, 0)),
                json_number_value(json_array_get(interval, 1)));
}

/* A category's name comes from the data, which must not steer the terminal. */
static size_t fill_name(struct buffer *cell, const char *name)
{
    cell->size = 0;
    buffer_text(cell, name);
    return tidy_cell(cell, 0);
}

static void print_coefficients(const struct place *coefficients)
{
    size_t width = strlen("Term");
    struct buffer cell = {0};
    for (struct place term = {0}; place_next(coefficients, &term);) {
        const size_t own = fill_name(&cell, term.key);
        width = own > width ? own : width;
    }
    for (struct place term = {0}; place_next(coefficients, &term);) {
        const json_t *odds = json_object_get(term.json, "odds_ratio");
        const json_t *ratio = odds ? odds : json_object_get(term.json, "hazard_ratio");
        if (term.index == 0)
            fprintf(stderr, "%-*s %11s %10s %9s  %s ratio (95%% CI)\n", (int)width, "Term",
                    "Weight", "SE", "P", odds ? "Odds" : "Hazard");
        const size_t padding = width - fill_name(&cell, term.key);
        fprintf(stderr, "%s%*s", buffer_string(&cell), (int)padding, "");
        const double weight = member_number(term.json, "weight");
        const double error = member_number(term.json, "se");
        fprintf(stderr, " %11.4g %10.3g %9.2g  ", weight, error,
                normal_two_sided_p(weight / error));
        print_estimate(ratio);
        fputc('\n', stderr);
    }
    buffer_close(&cell);
}

static void print_performance(const json_t *performance)
{
    static const char *const keys[] = {"cross_validated", "apparent", "source"};
    static const char *const words[] = {"Cross-validated", "Apparent", "The original score's"};
    const char *metric = json_string_value(json_object_get(performance, "metric"));
    metric = metric && strcmp(metric, "harrell_c") == 0 ? "C" : "AUC";
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (json_is_object(json_object_get(performance, keys[i]))) {
            fprintf(stderr, "%s %s ", words[i], metric);
            print_estimate(json_object_get(performance, keys[i]));
            fputc('\n', stderr);
        }
    }
    if (json_object_get(performance, "bootstrap_corrected"))
        fprintf(stderr, "Bootstrap-corrected %s %#.4g\n", metric,
                member_number(performance, "bootstrap_corrected"));
}

void print_training_summary(const struct buffer *artefact)
{
    struct error ignored;
    json_t *document = document_parse(artefact->data, artefact->size, SIZE_MAX, &ignored);
    const json_t *report = json_object_get(json_object_get(document, "about"), "training");
    if (json_object_get(report, "events"))
        fprintf(stderr, "Trained on %.0f people, %.0f with the outcome.\n",
                member_number(report, "rows"), member_number(report, "events"));
    print_coefficients(&(struct place){json_object_get(report, "coefficients")});
    const struct place calibration = {json_object_get(report, "calibration")};
    for (struct place part = {0}; place_next(&calibration, &part);) {
        fprintf(stderr, "Calibration %s ", part.key);
        print_estimate(part.json);
        fputc('\n', stderr);
    }
    print_performance(json_object_get(report, "performance"));
    json_decref(document);
}
