/* The time, and its one written form: RFC 3339 in UTC, to the millisecond. */
#pragma once

#include "core/base/writer.h"

enum { SECOND_MS = 1000, DAY_MS = 24 * 60 * 60 * SECOND_MS };

/* Since 1970. */
int64_t clock_now_ms(void);
/* Since an arbitrary moment; never set back. */
int64_t clock_elapsed_us(void);

void write_time(struct writer *writer, const char *key, int64_t time_ms);

/* Reads all of the text as an RFC 3339 time, or as a date, which is midnight UTC. */
MUST_USE bool time_parse(const char *text, int64_t *time_ms);
