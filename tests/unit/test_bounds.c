/* Bounds against brute force, for every shipped model, on seeded patients. */
#include "core/catalogue/catalogue.h"
#include "core/model/card.h"
#include "core/model/score.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum { PATIENTS = 24, MAX_UNKNOWN = 3, MAX_POINTS = 3000 };

struct trial {
    const struct model *model;
    struct arena arena;
    unsigned short seed[3];
    struct fact facts[1000];
    size_t unknown[MAX_UNKNOWN], unknown_count;
    struct result bounded;
    struct span seen[MODEL_MAX_OUTPUTS];
};

static struct result score(struct trial *trial, struct arena *arena)
{
    struct patient patient;
    struct result result;
    struct error err;
    if (!patient_open(&patient, trial->model, arena, &err))
        cr_assert_fail("%s", err.detail);
    memcpy(patient.facts, trial->facts, trial->model->input_count * sizeof *patient.facts);
    if (!score_patient(&patient, &result, &err))
        cr_assert_fail("%s", err.detail);
    return result;
}

static void give(struct trial *trial, size_t slot, double value)
{
    trial->facts[slot] = (struct fact){FACT_GIVEN, {value, value}};
}

/* The model's example, with some of its inputs redrawn while it still scores. */
static void draw_patient(struct trial *trial)
{
    const struct model *model = trial->model;
    struct patient example;
    struct error err;
    cr_assert(patient_open(&example, model, &trial->arena, &err) &&
              patient_read_inputs(&example, model_example(model), NULL, &err));
    memcpy(trial->facts, example.facts, model->input_count * sizeof *example.facts);
    for (size_t draw = 0; draw < 3 * model->input_count; draw++) {
        const size_t slot = (size_t)nrand48(trial->seed) % model->input_count;
        const struct input *input = &model->inputs[slot];
        const struct fact before = trial->facts[slot];
        give(trial, slot, round(input->min + erand48(trial->seed) * (input->max - input->min)));
        if (before.state != FACT_GIVEN || !score(trial, &trial->arena).outputs)
            trial->facts[slot] = before;
    }
}

static void forget_some(struct trial *trial, size_t wanted)
{
    trial->unknown_count = 0;
    for (int tries = 0; tries < 100 && trial->unknown_count < wanted; tries++) {
        const size_t slot = (size_t)nrand48(trial->seed) % trial->model->input_count;
        const struct input *input = &trial->model->inputs[slot];
        if (trial->facts[slot].state == FACT_GIVEN) {
            trial->facts[slot] = (struct fact){FACT_UNKNOWN, {input->min, input->max}};
            trial->unknown[trial->unknown_count++] = slot;
        }
    }
}

static void check_completion(struct trial *trial)
{
    const struct model *model = trial->model;
    const struct result *bounded = &trial->bounded;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    const struct result result = score(trial, &arena);
    if (bounded->band && result.status != STATUS_INVALID && result.band != bounded->band)
        cr_assert_fail("%s: the band is not that of every completion", model->name);
    for (size_t i = 0; result.outputs && i < model->output_count; i++) {
        const double value = result.outputs[i], slack = 1e-12 * fabs(value);
        if (value < bounded->bounds[i].low - slack || value > bounded->bounds[i].high + slack)
            cr_assert_fail("%s: %.17g is outside [%.17g, %.17g]", model->name, value,
                           bounded->bounds[i].low, bounded->bounds[i].high);
        trial->seen[i] =
            (struct span){fmin(trial->seen[i].low, value), fmax(trial->seen[i].high, value)};
    }
    arena_close(&arena);
}

/* Walks a grid over the unknown inputs, and returns whether it held every value that they have. */
static bool walk_grid(struct trial *trial, size_t depth)
{
    if (depth == trial->unknown_count) {
        check_completion(trial);
        return true;
    }
    const struct input *input = &trial->model->inputs[trial->unknown[depth]];
    const double range = input->max - input->min;
    const double most = floor(pow(MAX_POINTS, 1.0 / (double)trial->unknown_count));
    bool complete = input->type != INPUT_NUMBER && range <= fmax(most, 20);
    /* Where it can, the grid takes in every whole number, since that is where steps fall. */
    const int steps = (int)(complete ? range : most > range ? range * floor(most / range) : most);
    for (int step = 0; step <= steps; step++) {
        const double value = input->min + range * step / steps;
        give(trial, trial->unknown[depth], input->type == INPUT_NUMBER ? value : round(value));
        complete &= walk_grid(trial, depth + 1);
    }
    return complete;
}

static void check_tightness(const struct trial *trial, bool complete)
{
    for (size_t i = 0; i < trial->model->output_count; i++) {
        const struct span bounds = trial->bounded.bounds[i], seen = trial->seen[i];
        const double size = fmax(fabs(bounds.low), fabs(bounds.high));
        /* A grid of 3,000 points on one input comes within a hundredth of its extremes. */
        const double slack = (complete ? 1e-12 : 1e-2) * size;
        if (!trial->bounded.bounds_exact || seen.low - bounds.low > slack ||
            bounds.high - seen.high > slack)
            cr_assert_fail("%s, %s unknown: [%.12g, %.12g] is wider than [%.12g, %.12g]",
                           trial->model->name, trial->model->inputs[trial->unknown[0]].name,
                           bounds.low, bounds.high, seen.low, seen.high);
    }
}

static bool run_trial(struct trial *trial, size_t unknown_count)
{
    draw_patient(trial);
    forget_some(trial, unknown_count);
    trial->bounded = score(trial, &trial->arena);
    if (trial->bounded.status != STATUS_BOUNDED)
        return false;
    for (size_t i = 0; i < trial->model->output_count; i++)
        trial->seen[i] = (struct span){INFINITY, -INFINITY};
    const bool complete = walk_grid(trial, 0);
    if (complete || trial->unknown_count == 1)
        check_tightness(trial, complete);
    return true;
}

Test(bounds, hold_every_completion_and_are_no_wider_than_they_need_be)
{
    for (const struct embedded_file *file = catalogue_files; file->name; file++) {
        struct error err;
        struct model *model = model_open(file->data, file->size, &err);
        cr_assert(model, "%s: %s", file->name, err.detail);
        struct trial trial = {model, {.budget = ARENA_UNLIMITED}, {7, 8, 9}};
        size_t bounded = 0;
        const size_t patients = model->genetics ? 0 : PATIENTS; /* none here has genotypes */
        for (size_t patient = 0; patient < patients; patient++) {
            bounded += run_trial(&trial, 1 + patient % MAX_UNKNOWN);
            arena_close(&trial.arena);
        }
        cr_expect_geq(bounded, patients / 4, "%s", model->name);
        model_close(model);
    }
}
