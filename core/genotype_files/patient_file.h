/* A patient's genotypes from a file. */
#pragma once

#include "core/genotype_files/genotype_file.h"
#include "core/model/genotypes.h"

/* Reads a request as patient_read_request does, except that it may be NULL or lack `inputs`, and
 * then the genotypes of the file's one sample. A model that takes none ignores the file. */
MUST_USE bool patient_read_with_file(struct patient *patient, json_t *request,
                                     const json_t *vocabulary, struct genotype_source source,
                                     struct error *err);
