/* The logistic artefact, amended with the graph, the estimates and the inputs that those need. */
#include "core/base/document.h"
#include "core/base/member.h"
#include "core/train/causal/estimator.h"

#include <math.h>

struct amendment {
    const struct training *training;
    const struct causal *causal;
    const struct candidates *columns;
    struct estimator *estimators; /* for each predictor */
    /* By variable. */
    bool *is_input;
    struct spread *spreads;
    double *typical;
    struct writer writer;
};

static void write_variables(struct amendment *amendment)
{
    struct writer *writer = &amendment->writer;
    const size_t folds = amendment->training->folds;
    write_array(writer, "variables");
    for (size_t v = 0; v < amendment->columns->measures.count; v++) {
        write_object(writer, NULL);
        write_text(writer, "name", amendment->columns->variables[v].name);
        write_text(writer, "role",
                   v == OUTCOME_VARIABLE                     ? "outcome"
                   : amendment->causal->discovery.blanket[v] ? "predictor"
                   : amendment->is_input[v]                  ? "parent"
                                                             : "other");
        if (folds && v != OUTCOME_VARIABLE)
            write_integer(writer, "folds_chosen",
                          (int64_t)causal_times_chosen(amendment->causal, folds, v));
        write_object_end(writer);
    }
    write_array_end(writer);
}

/* Each is turned so that it reads -->, o->, <-> or o-o. */
static void write_edges(struct amendment *amendment)
{
    struct writer *writer = &amendment->writer;
    const struct discovery *discovery = &amendment->causal->discovery;
    const struct pag *pag = &discovery->pag;
    write_array(writer, "edges");
    for (size_t from = 0; from < pag->count; from++) {
        for (size_t to = 0; to < pag->count; to++) {
            const uint8_t near = PAG_MARK(pag, to, from), far = PAG_MARK(pag, from, to);
            if (!far || near > far || (near == far && from > to))
                continue;
            char marks[4];
            pag_spell(pag, from, to, marks);
            write_object(writer, NULL);
            write_text(writer, "from", amendment->columns->variables[from].name);
            write_text(writer, "marks", marks);
            write_text(writer, "to", amendment->columns->variables[to].name);
            write_number(writer, "stability", discovery->stability[from * pag->count + to]);
            write_object_end(writer);
        }
    }
    write_array_end(writer);
}

static void write_parents(struct amendment *amendment)
{
    struct writer *writer = &amendment->writer;
    write_object(writer, "estimated_from");
    for (size_t i = 0; i < amendment->causal->data.predictor_count; i++) {
        const struct estimator *estimator = &amendment->estimators[i];
        write_array(writer, amendment->causal->data.predictors[i].name);
        for (size_t parent = 1; parent < estimator->count; parent++)
            write_text(writer, NULL, estimator->data.predictors[parent].name);
        write_array_end(writer);
    }
    write_object_end(writer);
}

static void write_graph(struct amendment *amendment)
{
    static const char *const types[EDGE_TYPES] = {"numbers", "mixed", "categories"};
    struct writer *writer = &amendment->writer;
    const struct candidates *columns = amendment->columns;
    const struct discovery *discovery = &amendment->causal->discovery;
    write_object(writer, "graph");
    write_integer(writer, "rows", (int64_t)columns->people.rows);
    write_integer(writer, "subsamples", STEPS_SUBSAMPLES);
    write_object(writer, "penalties");
    for (size_t type = 0; type < EDGE_TYPES; type++)
        write_number(writer, types[type], discovery->settings.penalties[type]);
    write_object_end(writer);
    write_number(writer, "alpha", discovery->settings.alpha);
    write_number(writer, "outcome_p", discovery->outcome_p);
    write_variables(amendment);
    write_edges(amendment);
    write_parents(amendment);
    write_object(writer, "left_out");
    for (size_t i = 0; i < columns->omission_count; i++)
        write_text(writer, columns->omissions[i].column, columns->omissions[i].reason);
    write_object_end(writer);
    write_object_end(writer);
}

/* Declares the parents, and adds to the predictors' declarations. */
static void write_inputs(struct amendment *amendment)
{
    struct writer *writer = &amendment->writer;
    const struct causal *causal = amendment->causal;
    write_object(writer, "inputs");
    for (size_t i = 0; i < causal->data.predictor_count; i++) {
        write_object(writer, causal->data.predictors[i].name);
        if (amendment->estimators[i].count)
            estimator_write(writer, &amendment->estimators[i]);
        write_object_end(writer);
    }
    for (size_t v = 0; v < amendment->columns->measures.count; v++)
        if (amendment->is_input[v] && !causal->discovery.blanket[v])
            predictor_write_declaration(writer, &amendment->columns->variables[v],
                                        &amendment->spreads[v]);
    write_object_end(writer);
}

/* A typical patient, but for one predictor that is unknown. */
static void write_check(struct amendment *amendment, const struct estimator *estimator)
{
    struct writer *writer = &amendment->writer;
    const struct regression *regression = &amendment->causal->regression;
    const size_t unknown = estimator->variables[0];
    const struct spread *spread = &amendment->spreads[unknown];
    const double estimate = estimator_apply(estimator, amendment->typical);
    if (!(estimate >= spread->min && estimate <= spread->max) ||
        (spread->levels && !(spread->levels >> (size_t)estimate & 1)))
        return;
    write_object(writer, NULL);
    write_object(writer, "inputs");
    for (size_t v = 0; v < amendment->columns->measures.count; v++) {
        if (v == unknown)
            write_null(writer, amendment->columns->variables[v].name);
        else if (amendment->is_input[v])
            predictor_write_value(writer, &amendment->columns->variables[v], amendment->typical[v]);
    }
    write_object_end(writer);
    double linear = regression->fit.coefficients[0], expected[COUNT_OF(regression->outputs.names)];
    for (size_t j = 0; j < regression->fit.columns; j++) {
        const size_t v = amendment->causal->predictors[regression->data.predictor_of[j]];
        linear += regression->fit.coefficients[fit_index(&regression->fit, 0, j)] *
                  dataset_term_value(&regression->data.terms[j],
                                     v == unknown ? estimate : amendment->typical[v]);
    }
    outputs_evaluate(&regression->outputs, linear, expected);
    artefact_write_expected(writer, regression->outputs.names, expected, regression->outputs.count);
    write_object_end(writer);
}

static bool write_checks(struct amendment *amendment, const struct buffer *artefact,
                         struct error *err)
{
    const json_t *check;
    json_t *document = document_parse(artefact->data, artefact->size, SIZE_MAX, err);
    if (!document)
        return false;
    write_array(&amendment->writer, "checks");
    MEMBER_EACH (check, member_at(document, "checks"))
        write_json(&amendment->writer, NULL, check);
    json_decref(document);
    for (size_t i = 0; i < amendment->causal->data.predictor_count; i++)
        if (amendment->estimators[i].count)
            write_check(amendment, &amendment->estimators[i]);
    write_array_end(&amendment->writer);
    return true;
}

/* A patient whose category is unknown could be in one that the model refuses, and then gets no
 * estimate. */
static bool refuses_a_level(const struct predictor *predictor, const struct spread *spread)
{
    for (size_t level = 0; predictor->levels && predictor->levels[level]; level++)
        if (!(spread->levels >> level & 1))
            return true;
    return false;
}

static bool prepare(struct amendment *amendment, struct arena *arena, struct error *err)
{
    const struct causal *causal = amendment->causal;
    const struct candidates *columns = amendment->columns;
    const size_t count = columns->measures.count;
    if (!ARENA_NEW(arena, amendment->estimators, causal->data.predictor_count, err) ||
        !ARENA_NEW(arena, amendment->is_input, count, err) ||
        !ARENA_NEW(arena, amendment->spreads, count, err) ||
        !ARENA_NEW(arena, amendment->typical, count, err))
        return false;
    for (size_t v = 0; v < count; v++)
        amendment->spreads[v] = predictor_spread(&columns->variables[v], columns->people.rows);
    for (size_t i = 0; i < causal->data.predictor_count; i++) {
        struct estimator *estimator = &amendment->estimators[i];
        const size_t v = causal->predictors[i];
        amendment->spreads[v] = predictor_spread(&causal->data.predictors[i], causal->data.rows);
        amendment->is_input[v] = true;
        if (!refuses_a_level(&causal->data.predictors[i], &amendment->spreads[v]) &&
            !estimator_fit(causal, v, arena, estimator, err))
            return false;
        for (size_t parent = 1; parent < estimator->count; parent++)
            amendment->is_input[estimator->variables[parent]] = true;
    }
    for (size_t v = 0; v < count; v++)
        amendment->typical[v] = predictor_probe(&columns->variables[v], &amendment->spreads[v], 0);
    return true;
}

static bool amend(struct amendment *amendment, struct buffer *artefact, struct error *err)
{
    struct writer *writer = &amendment->writer;
    write_object(writer, NULL);
    write_object(writer, "about");
    write_object(writer, "training");
    write_graph(amendment);
    write_object_end(writer);
    write_object_end(writer);
    write_inputs(amendment);
    if (!write_checks(amendment, artefact, err))
        return false;
    write_object_end(writer);
    const char *patch = buffer_string(writer->out);
    return buffer_check(writer->out, err) && artefact_amend(artefact, patch, err);
}

bool causal_write(const struct training *training, const struct causal *causal, struct arena *arena,
                  struct buffer *out, struct error *err)
{
    struct buffer patch = {0};
    struct amendment amendment = {training, causal, causal->columns, .writer.out = &patch};
    const bool ok = prepare(&amendment, arena, err) &&
                    regression_write(training, &causal->regression, NULL, out, err) &&
                    amend(&amendment, out, err);
    buffer_close(&patch);
    return ok;
}
