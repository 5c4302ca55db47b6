/* The time, and its one written form: RFC 3339 in UTC, to the millisecond. */
#pragma once

#include "core/base/calendar.h"
#include "core/base/writer.h"

/* Since 1970. */
int64_t clock_now_ms(void);
/* Since an arbitrary moment; never set back. */
int64_t clock_elapsed_us(void);

void write_time(struct writer *writer, const char *key, int64_t time_ms);
