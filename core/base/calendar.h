/* Times as milliseconds since 1970. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

#define DAYS_A_YEAR 365.25

enum { SECOND_MS = 1000, DAY_MS = 24 * 60 * 60 * SECOND_MS };

/* Reads all of the text as an RFC 3339 time, or as a date, which is midnight UTC. */
MUST_USE bool time_parse(const char *text, int64_t *time_ms);

/* A date as people type it, in days since 1970. 03/04/2027 could be either of two, and is refused.
 * The error names `field`. */
MUST_USE bool date_parse(const char *text, const char *field, int64_t *day, struct error *err);

enum { DATE_TEXT_BYTES = sizeof "2027-01-31" };
void date_format(int64_t day, char text[DATE_TEXT_BYTES]);
