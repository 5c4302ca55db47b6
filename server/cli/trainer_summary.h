/* What a trainer found, for the person who ran it. */
#pragma once

#include "core/base/buffer.h"

/* Prints the gist of an artefact's about.training on standard error. */
void print_training_summary(const struct buffer *artefact);
