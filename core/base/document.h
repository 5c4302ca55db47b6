/* Parses JSON from outside, within limits, and names the place of any fault. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>

enum { DOCUMENT_MAX_DEPTH = 48 };

/* The caller owns the result (json_decref). A byte-order mark is skipped and a repeated key is
 * refused. max_values bounds memory, which the size of the text does not: jansson takes up to
 * 250 bytes for a value. */
MUST_USE json_t *document_parse(const char *text, size_t size, size_t max_values,
                                struct error *err);
