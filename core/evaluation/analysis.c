#include "core/evaluation/analysis.h"

#include "core/base/parallel.h"

#include <stdio.h>

enum { FEW_EVENTS = 10, ENOUGH_EVENTS = 100, LEAST_ROWS_FOR_THREADS = 20000 };

__attribute__((format(printf, 3, 0))) static void remark(struct remarks *remarks, const char *topic,
                                                         const char *format, va_list arguments)
{
    if (remarks->count == ANALYSIS_MAX_REMARKS)
        return;
    struct remark *added = &remarks->items[remarks->count++];
    added->topic = topic;
    vsnprintf(added->text, sizeof added->text, format, arguments);
}

void remarks_add(struct remarks *remarks, const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(remarks, topic, format, arguments);
    va_end(arguments);
}

bool analysis_omit(struct analysis *analysis, const char *what, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(&analysis->omissions, what, format, arguments);
    va_end(arguments);
    return true;
}

static void write_remarks(struct writer *writer, const char *key, const char *topic_key,
                          const struct remarks *remarks)
{
    write_array(writer, key);
    for (size_t i = 0; i < remarks->count; i++) {
        write_object(writer, NULL);
        write_text(writer, topic_key, remarks->items[i].topic);
        write_text(writer, "detail", remarks->items[i].text);
        write_object_end(writer);
    }
    write_array_end(writer);
}

void write_scores_identity(struct writer *writer, const char *key, const struct scores *scores)
{
    const struct model *model = scores->source.model;
    write_object(writer, key);
    write_text(writer, "name", model ? model->name : scores->source.column);
    write_text(writer, "label", scores->label);
    if (model) {
        const struct output *output = &model->outputs[model->primary];
        write_optional_text(writer, "title", model->title);
        if (scores->source.version)
            write_integer(writer, "version", scores->source.version);
        write_text(writer, "sha256", model->sha256_hex);
        write_text(writer, "evidence", evidence_names[model->evidence]);
        write_text(writer, "output", output->name);
        write_text(writer, "type", output_type_names[output->type]);
        write_text(writer, "meaning", output->meaning);
    } else {
        write_text(writer, "type", scores->is_probability ? "probability" : "index");
    }
    write_object_end(writer);
}

static bool settle_outcome(struct analysis *analysis, struct error *err)
{
    const struct observations *observations = analysis->observations;
    const size_t rows = observations->rows;
    analysis->outcome = observations->outcome;
    if (observations->time && !follow_up_make(observations->time, observations->outcome, rows,
                                              &analysis->follow_up, &analysis->arena, err))
        return false;
    if (analysis->study->horizon > 0) {
        uint8_t *outcome;
        double *weight;
        if (!ARENA_NEW(&analysis->arena, outcome, rows, err) ||
            !ARENA_NEW(&analysis->arena, weight, rows, err))
            return false;
        survival_at_horizon(&analysis->follow_up, analysis->study->horizon, outcome, weight);
        analysis->outcome = outcome;
        analysis->weight = weight;
    }
    for (size_t row = 0; row < rows; row++) {
        analysis->cases += analysis->outcome[row];
        analysis->controls +=
            !analysis->outcome[row] && (!analysis->weight || analysis->weight[row] > 0);
    }
    return true;
}

static bool rank_scores(struct analysis *analysis, struct error *err)
{
    const struct observations *observations = analysis->observations;
    for (size_t i = 0; i < observations->score_count; i++) {
        const struct scores *scores = &observations->scores[i];
        struct ranking *ranking = &analysis->ranking[i];
        if (!ranking_make(scores->values, observations->rows, ranking, &analysis->arena, err) ||
            (analysis_has_roc(analysis) &&
             !roc_from_ranking(ranking, analysis->outcome, analysis->weight, &analysis->roc[i],
                               &analysis->arena, err)))
            return false;
        if (ranking->levels == 1)
            analysis_warn(analysis, "all_tied",
                          "All scores of %s are the same (tied), so it tells no one apart.",
                          scores->label);
    }
    return true;
}

static void judge_size(struct analysis *analysis)
{
    const bool timed = analysis->observations->time;
    const bool by_cases = timed || analysis->cases <= analysis->controls;
    const size_t count = by_cases ? analysis->cases : analysis->controls;
    const char *noun = timed ? "events" : by_cases ? "cases" : "controls";
    if (!analysis_has_roc(analysis))
        analysis_omit(analysis, "auc", "There is no AUC or calibration, as %s.",
                      !analysis->weight ? "the outcome has only one class"
                      : analysis->cases
                          ? "no one has been followed to the horizon without the event"
                          : "there is no event by the horizon");
    if (count < FEW_EVENTS)
        analysis_warn(analysis, "too_few_events",
                      "Too few %s (%zu): the intervals and P values cannot be trusted.", noun,
                      count);
    else if (count < ENOUGH_EVENTS)
        analysis_warn(analysis, "few_events",
                      "With %zu %s the estimates are imprecise; a validation usually needs %d.",
                      count, noun, ENOUGH_EVENTS);
}

static void judge_bands(struct analysis *analysis)
{
    const struct scores *scores = &analysis->observations->scores[0];
    size_t withheld = 0;
    for (size_t row = 0; scores->bands && row < analysis->observations->rows; row++)
        withheld += scores->bands[row] == (double)scores->band_count;
    if (withheld)
        analysis_warn(analysis, "band_withheld",
                      "%s gave no band to %zu rows, which the tables by band leave out.",
                      scores->label, withheld);
}

static void write_counts(const struct analysis *analysis)
{
    struct writer *writer = analysis->writer;
    const size_t rows = analysis->observations->rows;
    write_integer(writer, "n", (int64_t)rows);
    write_integer(writer, "cases", (int64_t)analysis->cases);
    write_integer(writer, "controls", (int64_t)analysis->controls);
    if (analysis->weight)
        write_integer(writer, "censored", (int64_t)(rows - analysis->cases - analysis->controls));
    if (analysis->observations->time)
        write_integer(writer, "events", (int64_t)analysis->follow_up.events);
}

/* One section's own text and remarks, so that sections can run side by side. */
struct part {
    analysis_section *section;
    struct analysis analysis;
    struct writer writer;
    struct buffer text;
};

static bool run_part(void *parts, size_t index, size_t worker, struct error *err)
{
    (void)worker;
    struct part *part = (struct part *)parts + index;
    struct arena scratch = {.budget = part->analysis.arena.budget};
    const bool ok = study_continues(part->analysis.study, err) &&
                    part->section(&part->analysis, &scratch, err) && buffer_check(&part->text, err);
    arena_close(&scratch);
    return ok;
}

static void merge_remarks(struct remarks *all, const struct remarks *more)
{
    for (size_t i = 0; i < more->count; i++)
        remarks_add(all, more->items[i].topic, "%s", more->items[i].text);
}

static bool run_sections(struct analysis *analysis, analysis_section *const *sections,
                         struct error *err)
{
    struct part *parts;
    size_t count = 0;
    while (sections[count])
        count++;
    if (!ARENA_NEW(&analysis->arena, parts, count, err))
        return false;
    for (struct part *part = parts; part < parts + count; part++) {
        *part = (struct part){sections[part - parts], *analysis, *analysis->writer};
        part->analysis.warnings.count = part->analysis.omissions.count = 0;
        part->analysis.writer = &part->writer;
        part->writer.out = &part->text;
    }
    const bool is_large = analysis->observations->rows >= LEAST_ROWS_FOR_THREADS;
    const bool ok =
        parallel_for(count, is_large ? analysis->study->threads : 1, run_part, parts, err);
    for (struct part *part = parts; part < parts + count; part++) {
        buffer_append(analysis->writer->out, part->text.data, part->text.size);
        merge_remarks(&analysis->warnings, &part->analysis.warnings);
        merge_remarks(&analysis->omissions, &part->analysis.omissions);
        buffer_close(&part->text);
    }
    return ok;
}

bool analysis_write(struct writer *writer, const struct study *study,
                    const struct observations *observations, analysis_section *const *sections,
                    const struct remarks *warnings, struct error *err)
{
    struct analysis analysis = {study, observations, writer, {.budget = study->memory_bytes}};
    if (warnings)
        analysis.warnings = *warnings;
    bool ok = settle_outcome(&analysis, err) && rank_scores(&analysis, err);
    if (ok) {
        judge_size(&analysis);
        judge_bands(&analysis);
        write_counts(&analysis);
        ok = run_sections(&analysis, sections, err);
    }
    write_remarks(writer, "warnings", "code", &analysis.warnings);
    write_remarks(writer, "omitted", "what", &analysis.omissions);
    arena_close(&analysis.arena);
    return ok;
}
