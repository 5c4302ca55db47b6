/* Moves a stored patient to another version of a model, as if the same request had been sent to
 * that one. Inputs that it has no use for are left behind. */
#pragma once

#include "core/model/patient.h"

/* Never changes once open, so threads may share it. */
struct transfer {
    const struct model *from, *to;
    const struct input **sources; /* for each input of `to`, that of `from`, or NULL */
    bool has_new_inputs;
    bool same_genetic_facts; /* so that stored sums can stand in for calls that were not kept */
    bool has_new_variants;
};

MUST_USE bool transfer_open(struct transfer *transfer, const struct model *from,
                            const struct model *to, struct arena *arena, struct error *err);

/* `moved` is in the stored patient's arena. A value that `to` cannot take, or would take in another
 * unit, becomes a problem on it. False only if memory ran out. */
MUST_USE bool transfer_patient(const struct transfer *transfer, const struct patient *stored,
                               struct patient *moved, struct error *err);
