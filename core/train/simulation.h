/* Seeded synthetic cohorts with planted effects, for trying the trainers. */
#pragma once

#include "core/base/buffer.h"

struct simulation {
    uint64_t seed;
    size_t people;
    size_t features; /* variants or probes, in a cohort that has any number of them */
    bool no_effects; /* outcomes that have nothing to do with the predictors */
    /* Stores one of the cohort's files, and empties the buffer. */
    bool (*save)(const struct simulation *simulation, const char *name, struct buffer *contents,
                 struct error *err);
    const void *destination; /* for `save` */
};

/* Saves cohort.csv: the header, and what `add` appends for each person, counting from 1. */
MUST_USE bool simulation_save_table(const struct simulation *simulation, const char *header,
                                    void (*add)(const struct simulation *, size_t, struct buffer *),
                                    struct error *err);

typedef bool simulator(const struct simulation *simulation, struct error *err);

simulator simulate_logistic, simulate_cox, simulate_nodules, simulate_grs;
simulator simulate_pathway, simulate_prognostic;
