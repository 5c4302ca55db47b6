#include "core/train/causal/report.h"

#include "core/base/member.h"
#include "core/base/place.h"
#include "core/report/summary.h"
#include "core/train/causal/picture.h"

static const char *join(struct summary *summary, const json_t *texts)
{
    const char *joined = "";
    const json_t *text;
    MEMBER_EACH (text, texts)
        joined = summary_print(summary, "%s%s%s", joined, text_index ? ", " : "",
                               json_string_value(text));
    return joined;
}

static void add_findings(struct summary *summary, const json_t *training)
{
    const json_t *predictors = member_at(training, "settings.predictors");
    const char *outcome = member_text(training, "settings.outcome");
    if (strcmp(member_text(summary->evaluation, "about.evidence"), "synthetic") == 0)
        summary_say(summary, BLOCK_WARNING,
                    "The data are synthetic. Nothing here is about patients.");
    if (json_array_size(predictors) == 0)
        summary_say(summary, BLOCK_WARNING,
                    "No predictor was found. The graph ties no variable to %s.", outcome);
    else
        summary_say(summary, BLOCK_PARAGRAPH,
                    "The graph ties %s to %s. These are the model's predictors.", outcome,
                    join(summary, predictors));
    if (member_at(training, "performance.cross_validated"))
        summary_say(summary, BLOCK_PARAGRAPH,
                    "With the graph and the model learnt afresh in each of %lld folds, the AUC on "
                    "the people left out is %s. On the model's own rows it is %s.",
                    member_integer(training, "folds"),
                    summary_estimate(summary, training, "performance.cross_validated", AS_DECIMAL),
                    summary_estimate(summary, training, "performance.apparent", AS_DECIMAL));
}

static void add_caveats(struct summary *summary)
{
    summary_say(summary, BLOCK_HEADING, "What such a graph can and cannot show");
    summary_say(summary, BLOCK_PARAGRAPH,
                "It shows which variables stay associated when others are held fixed, and so which "
                "ones carry the information about the outcome in this table. It allows for common "
                "causes that were not measured.");
    summary_say(summary, BLOCK_PARAGRAPH,
                "It cannot show that changing a variable would change anyone's risk. The marks are "
                "hypotheses. They assume no feedback, roughly linear effects, and that people were "
                "not chosen for the table by its variables, which is untrue of most screening and "
                "case-control samples. With a few hundred rows or fewer, arrowheads are often "
                "wrong, and a missing edge may only mean too little data.");
}

static void add_model(struct summary *summary, const json_t *training)
{
    const struct place terms = {(json_t *)member_at(training, "coefficients")};
    const struct place parents = {(json_t *)member_at(training, "graph.estimated_from")};
    if (place_count(&parents) == 0)
        return;
    summary_say(summary, BLOCK_HEADING, "The model");
    summary_table(summary, "Term", "Weight", "Odds ratio (95% CI)", "P");
    for (struct place term = {0}; place_next(&terms, &term);)
        summary_row(summary, term.key, summary_number(summary, term.json, "weight", AS_SCORE),
                    summary_estimate(summary, term.json, "odds_ratio", AS_RATIO),
                    summary_number(summary, term.json, "odds_ratio.p", AS_P));
    summary_say(summary, BLOCK_NOTE,
                "Fitted on %lld people, %lld with the outcome. The same people chose the terms, so "
                "the intervals and P values flatter them.",
                member_integer(training, "rows"), member_integer(training, "events"));
    summary_table(summary, "If this is unknown", "It is estimated from");
    for (struct place input = {0}; place_next(&parents, &input);)
        summary_row(summary, input.key,
                    json_array_size(input.json) ? join(summary, input.json)
                                                : "nothing: the reply has bounds alone");
}

static void add_choices(struct summary *summary, const json_t *training)
{
    const long long folds = member_integer(training, "folds");
    const json_t *variable;
    bool any = false;
    for (long long times = folds; folds && times >= 0; times--) {
        MEMBER_EACH (variable, member_at(training, "graph.variables")) {
            const bool used = strcmp(member_text(variable, "role"), "predictor") == 0;
            if (member_integer(variable, "folds_chosen") != times || !(times || used))
                continue;
            if (!any) {
                summary_say(summary, BLOCK_HEADING, "How often each variable was chosen");
                summary_table(summary, "Variable", "Folds", "In the model");
            }
            any = true;
            summary_row(summary, member_text(variable, "name"),
                        summary_print(summary, "%lld of %lld", times, folds), used ? "yes" : "no");
        }
    }
}

static void add_edges(struct summary *summary, const json_t *graph)
{
    const json_t *edge;
    summary_say(summary, BLOCK_HEADING, "Edges and settings");
    if (member_at(graph, "edges.0"))
        summary_table(summary, "Edge", "Subsamples that had it");
    MEMBER_EACH (edge, member_at(graph, "edges"))
        summary_row(summary,
                    summary_print(summary, "%s %s %s", member_text(edge, "from"),
                                  member_text(edge, "marks"), member_text(edge, "to")),
                    summary_print(summary, "%.0f%%", 100 * member_number(edge, "stability")));
    summary_say(summary, BLOCK_NOTE,
                "MGM-FCI-MAX. Its %lld subsamples are smaller than the table, so they often miss a "
                "weak edge that is real. Penalties: %.3g between numbers, %.3g between a "
                "number and a category, %.3g between categories. Tests at P = %g.",
                member_integer(graph, "subsamples"), member_number(graph, "penalties.numbers"),
                member_number(graph, "penalties.mixed"),
                member_number(graph, "penalties.categories"), member_number(graph, "alpha"));
}

void causal_write_page(const json_t *artefact, struct buffer *out)
{
    const json_t *training = member_at(artefact, "about.training"), *note;
    const json_t *graph = member_at(training, "graph");
    struct summary summary = {artefact};
    summary.title =
        summary_print(&summary, "Causal graph: %s",
                      member_text(artefact, member_at(artefact, "title") ? "title" : "name"));
    summary.subtitle =
        summary_print(&summary, "%lld people, %zu variables", member_integer(graph, "rows"),
                      json_array_size(member_at(graph, "variables")));
    add_findings(&summary, training);
    summary_figure(&summary, picture_graph, graph);
    summary_figure(&summary, picture_legend, graph);
    add_caveats(&summary);
    add_model(&summary, training);
    add_choices(&summary, training);
    if (member_at(artefact, "about.notes.0"))
        summary_say(&summary, BLOCK_HEADING, "Notes");
    MEMBER_EACH (note, member_at(artefact, "about.notes"))
        summary_say(&summary, BLOCK_PARAGRAPH, "%s", json_string_value(note));
    add_edges(&summary, graph);
    summary_write_page(&summary, out);
    out->failed |= summary.failed;
    summary_close(&summary);
}
