/* What another version would have made of stored results: of one, and of many in sum. */
#pragma once

#include "core/base/writer.h"
#include "core/model/record.h"
#include "core/model/transfer.h"

/* A result without what lives in its patient's arena. */
struct verdict {
    enum status status;
    const char *band; /* or NULL */
    double value;     /* of the primary output, or NaN */
};

enum shift_kind {
    SHIFT_NONE,    /* the same band, whatever the outputs */
    SHIFT_BAND,    /* another band, or none, or the model now applies or no longer does */
    SHIFT_OUTPUTS, /* other outputs or bounds, from a version that has no bands */
    SHIFT_REFUSED, /* the other version cannot score what was stored */
    SHIFT_ERASED,
};
extern const char *const shift_kind_names[];

enum { SHIFT_INPUT_BYTES = 72 };

struct shift {
    enum shift_kind kind;
    struct verdict before, after;
    char input[SHIFT_INPUT_BYTES];    /* if refused, the first input at fault; it may be empty */
    double deltas[MODEL_MAX_OUTPUTS]; /* by the other version's outputs; NaN without both values */
};

/* Scores the record's patient on transfer->to. False only if memory ran out. */
MUST_USE bool shift_find(const struct transfer *transfer, const struct record *record,
                         struct shift *shift, struct error *err);

/* Counts and sums only: nothing in it names a patient. One thread at a time. */
MUST_USE struct impact *impact_open(const struct transfer *transfer, struct arena *arena,
                                    struct error *err);
void impact_add(struct impact *impact, const struct shift *shift);
/* Into an open object. */
void impact_write(struct writer *writer, const struct impact *impact);
