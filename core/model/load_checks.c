/* An artefact's `checks` and `example`: its own test cases, which it must pass at every load. */
#include "core/model/genotypes.h"
#include "core/model/loader.h"

#include <math.h>

enum { MAX_CHECKS = 200 };

static bool score_inputs(const struct loader *loader, const struct place *inputs,
                         const struct place *copies, struct arena *arena, struct result *result)
{
    struct patient patient;
    if (!patient_open(&patient, loader->model, arena, loader->err) ||
        !patient_read_inputs(&patient, inputs->json, NULL, loader->err) ||
        (copies && !genotypes_set_pattern(&patient, copies, loader->err)) ||
        !score_patient(&patient, result, loader->err))
        return false;
    if (result->status == STATUS_INVALID)
        return place_fail(inputs, loader->err, "%s %s", patient.problems->error.field,
                          patient.problems->error.detail);
    if (result->status == STATUS_NOT_APPLICABLE)
        return place_fail(inputs, loader->err, "the model does not apply to these inputs");
    return result->outputs || place_fail(inputs, loader->err, "must not leave the result unknown");
}

static bool check_output(const struct loader *loader, const struct place *expected,
                         const struct result *result, double tolerance)
{
    const struct output *output = model_output(loader->model, expected->key);
    double wanted;
    if (!output)
        return place_fail(expected, loader->err, "is not one of the outputs");
    if (!place_read(expected, FIELD_NUMBER, &wanted, loader->err))
        return false;
    const double got = result->outputs[output - loader->model->outputs];
    return fabs(got - wanted) <= tolerance ||
           place_fail(expected, loader->err,
                      "the check fails: it expects %.12g within %g, and the model gives %.12g",
                      wanted, tolerance, got);
}

static bool run_check(const struct loader *loader, const struct place *check, struct arena *arena)
{
    struct place inputs, copies, outputs;
    const char *band = NULL, *source;
    double tolerance = 1e-9;
    const struct field fields[] = {
        {"inputs", FIELD_OBJECT, &inputs, true},
        {"copies", FIELD_ARRAY, &copies},
        {"outputs", FIELD_OBJECT, &outputs, true},
        {"band", FIELD_TEXT, &band},
        {"tolerance", FIELD_NUMBER, &tolerance},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    struct result result;
    if (!place_read_fields(check, fields, loader->err) ||
        !score_inputs(loader, &inputs, copies.json ? &copies : NULL, arena, &result))
        return false;
    if (place_count(&outputs) == 0)
        return place_fail(&outputs, loader->err, "must give at least one expected value");
    for (struct place expected = {0}; place_next(&outputs, &expected);)
        if (!check_output(loader, &expected, &result, tolerance))
            return false;
    return !band || (result.band && strcmp(band, result.band) == 0) ||
           place_fail(check, loader->err,
                      "the check fails: it expects band %s, and the model gives %s", band,
                      result.band ? result.band : "none");
}

bool run_checks(struct loader *loader)
{
    if (place_count(&loader->checks) == 0)
        return place_fail(&loader->checks, loader->err, "must hold at least one check");
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct result result;
    bool passed = load_at_most(loader, &loader->checks, MAX_CHECKS);
    for (struct place check = {0}; passed && place_next(&loader->checks, &check);) {
        passed = run_check(loader, &check, &arena);
        arena_reset(&arena);
    }
    passed = passed && (!loader->example.json ||
                        score_inputs(loader, &loader->example, NULL, &arena, &result));
    arena_close(&arena);
    return passed;
}
