/* The artefacts that ship with oncorisk, and the vocabulary of inputs that they share. */
#pragma once

#include "core/base/embedded.h"
#include "core/model/model.h"

/* One file, NAME.json, for each shipped model. */
extern const struct embedded_file catalogue_files[];

/* NULL if no shipped model has this name. */
const struct embedded_file *catalogue_find(const char *name);

/* An object with a member for each input's name. The caller owns it. */
MUST_USE json_t *vocabulary_open(struct error *err);
