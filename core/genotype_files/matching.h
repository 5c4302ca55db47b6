/* A file's sites, matched to a model's variants. */
#pragma once

#include "core/genetics/panel.h"
#include "core/genotype_files/genotype_file.h"

/* Opens, fills and finishes the panel, which is of use while the file is open. Close it whatever
 * the result. */
MUST_USE bool panel_from_file(struct panel *panel, const struct genetics *genetics,
                              struct genotype_file *file, const struct genotype_options *options,
                              size_t budget, struct error *err);
