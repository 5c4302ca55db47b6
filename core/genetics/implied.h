/* What a VCF implies of a variant beyond a record of its own: a gVCF's reference block, a
 * longer substitution that holds it, or a deletion across it. Part of a panel. */
#pragma once

#include "core/genetics/panel.h"

/* False for the usual record, which says nothing beyond its own two letters. */
static inline bool site_implies(const struct site *site, const struct genotype_options *options)
{
    const struct alleles *alleles = &site->alleles;
    return alleles->first_is_reference &&
           (options->absent_is_reference || site->surveyed || alleles->count != 2 ||
            alleles->items[0].length != 1 || alleles->items[1].length != 1);
}

/* Both need a build on which the model has positions. */
MUST_USE bool implied_add(struct panel *panel, const struct site *site, enum build build,
                          struct error *err);
MUST_USE bool implied_finish(struct panel *panel, enum build build, struct error *err);
