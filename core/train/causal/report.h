/* What people read of a causal model. Both are made from the artefact, so neither can disagree
 * with it. Failure sticks to the buffer. */
#pragma once

#include "core/base/buffer.h"

#include <jansson.h>

void causal_write_page(const json_t *artefact, struct buffer *out);
/* The whole graph, for Graphviz. */
void causal_write_dot(const json_t *artefact, struct buffer *out);
