/* Each sample's weighted sums, and an account of the variants that went into them. */
#pragma once

#include "core/genetics/panel.h"

/* Stored in the audit log in this order. Every variant is matched, absent or unusable; the next
 * three are among the matched, and the imputed are among the rest. */
enum count {
    COUNT_MATCHED,
    COUNT_ABSENT,
    COUNT_UNUSABLE,
    COUNT_FLIPPED,
    COUNT_AMBIGUOUS,
    COUNT_ASSUMED_REFERENCE,
    COUNT_IMPUTED,
    COUNT_KINDS,
};
extern const char *const count_names[];

struct account {
    uint32_t counts[COUNT_KINDS];
};

struct sample_tally {
    struct account account;
    /* For each of the sums, its lowest and highest: the same unless a missing variant is bounded.
     */
    double (*sums)[2];
};

/* One for each sample, in the arena. */
MUST_USE struct sample_tally *panel_tally(const struct panel *panel, size_t threads,
                                          struct arena *arena, struct error *err);

/* Whether enough of the model's variants were usable for it to score. */
static inline bool account_covers(const struct account *account, const struct genetics *genetics)
{
    return (double)account->counts[COUNT_MATCHED] / (double)genetics->variants.count >=
           genetics->min_coverage;
}
