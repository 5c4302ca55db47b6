/* Times as milliseconds since 1970. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

enum { SECOND_MS = 1000, DAY_MS = 24 * 60 * 60 * SECOND_MS };

/* Reads all of the text as an RFC 3339 time, or as a date, which is midnight UTC. */
MUST_USE bool time_parse(const char *text, int64_t *time_ms);
