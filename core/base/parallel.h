/* Spreads independent tasks over threads. A task's result must depend on its index alone, so that
 * the answer is the same on any number of threads. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>

/* `worker` is below the thread count, for indexing scratch space. */
typedef bool parallel_task(void *context, size_t index, size_t worker, struct error *err);

/* The processors that this process may use. */
size_t parallel_processors(void);

/* Runs tasks 0 to count - 1 on up to `threads` threads, the caller's among them. After a failure
 * no more are started, and err is that of the lowest index that failed. */
MUST_USE bool parallel_for(size_t count, size_t threads, parallel_task *task, void *context,
                           struct error *err);
