/* Pathways as sets of genes, from a GMT file: on each line a name, a description, then the genes.
 */
#pragma once

#include "core/train/name_index.h"

struct index_list {
    const uint32_t *items;
    size_t count;
};

struct gene_sets {
    const char **names;
    struct index_list *genes; /* of each set, without repeats */
    size_t count;
    const char **gene_names; /* of every gene that is in a set */
    size_t gene_count;
    struct name_index by_gene_name;
};

MUST_USE bool gene_sets_read(const char *path, struct arena *arena, struct gene_sets *sets,
                             struct error *err);
