/* A patient and their result as the bytes that the audit log encrypts (docs/audit-log.md).
 *
 * Inputs, outputs and bands are stored by their place in the model, which never changes, so a
 * record is read with the model that made it. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/score.h"

void record_pack(struct buffer *out, const struct patient *patient, const struct result *result);

struct record {
    const char *engine; /* the release that scored it */
    struct patient patient;
    struct result result; /* as stored: warnings have only their codes, and there are no values */
};

MUST_USE bool record_unpack(struct record *record, const struct model *model, const void *bytes,
                            size_t size, struct arena *arena, struct error *err);

/* Scores the stored patient again, into `fresh`, and takes from it what was not stored: the prose
 * and the contributions. The stored numbers stay as they are. */
MUST_USE bool record_explain(struct record *record, struct result *fresh, struct error *err);
