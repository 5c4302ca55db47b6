/* A thread that does one job now and then. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

/* Returns the milliseconds to wait before it is called again. */
typedef int64_t ticker_job(void *context);

/* The first call is at once. */
MUST_USE struct ticker *ticker_open(ticker_job *job, void *context, struct error *err);
/* Waits for a call in progress. */
void ticker_close(struct ticker *ticker);
