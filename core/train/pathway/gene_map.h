/* Which variants may affect each gene: those inside it, and those that change its expression. */
#pragma once

#include "core/train/pathway/builds.h"
#include "core/train/pathway/gene_sets.h"
#include "core/train/pathway/lookup.h"

struct gene_map_files {
    const char *genes;
    const char *eqtl;     /* or NULL */
    uint32_t flank_bases; /* on either side of a gene, counted as inside it */
};

/* A list for each gene of the sets, of those variants that are `wanted`, rising. */
MUST_USE struct index_list *gene_map_read(struct gene_map_files files, const struct gene_sets *sets,
                                          const struct lookup *lookup, const bool *wanted,
                                          struct build_witness *witness, struct arena *arena,
                                          struct error *err);
