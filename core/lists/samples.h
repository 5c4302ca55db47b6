/* The samples of a genotype file as a source of patients, each joined to its row of covariates. */
#pragma once

#include "core/genotype_files/genotype_file.h"
#include "core/lists/list_file.h"

struct sample_files {
    struct genotype_source genotypes;
    struct genotype_options options;
    size_t budget;                         /* of memory, for the calls and for the covariates */
    const struct table_source *covariates; /* or NULL */
    struct list_limits limits;
};

/* Reads both files, and sums every sample's weights. */
MUST_USE struct list_source *samples_open(const struct sample_files *files, struct mapping *mapping,
                                          struct error *err);
/* What `read` and `locate` take for the sample that this row of the covariates names, counting from
 * 0. NULL if it names none. */
const void *samples_of_row(const struct list_source *source, uint64_t row);
void samples_close(struct list_source *source);
