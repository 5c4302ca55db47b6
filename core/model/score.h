/* The one scoring path. It takes no lock and does no I/O. */
#pragma once

#include "core/model/patient.h"

/* Stored in the audit log, so the numbers never change. */
enum status {
    STATUS_SCORED = 0,
    STATUS_ESTIMATED = 1, /* outputs that rest on an estimate of something unknown */
    STATUS_BOUNDED = 2,
    STATUS_NOT_APPLICABLE = 3,
    STATUS_INVALID = 4, /* the patient's problems say why */
};

extern const char *const status_names[];

/* Arrays are in the patient's arena, and those of outputs are in the model's order. */
struct result {
    enum status status;
    const double *outputs;     /* when scored or estimated */
    const struct span *bounds; /* when something that matters is unknown */
    bool bounds_exact;         /* if not, the bounds hold but may be wider than need be */
    const char *band;          /* or NULL */
    const struct input **ask;  /* most decisive first */
    size_t ask_count;
    const struct rule **warnings;
    size_t warning_count;
    const struct rule *exclusion;    /* when not applicable */
    struct pathway_report *pathways; /* those that move the score most, or NULL */
    const double *values;            /* of every node, for explaining the outputs */
};

/* Adds to the patient's problems any contradiction and any missing input that the result needs.
 * False only if memory ran out. */
MUST_USE bool score_patient(struct patient *patient, struct result *result, struct error *err);

/* Only the part of that which refuses each absent input that the result needs. It never searches.
 */
MUST_USE bool score_find_absent(struct patient *patient, struct error *err);

/* Whether scoring may have to search for bounds, which can take milliseconds. */
bool score_may_search(const struct patient *patient);
