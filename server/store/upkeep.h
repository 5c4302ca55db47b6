/* What a store needs done in the background: indexing subjects, expiry, and finishing a purge. It
 * reads on a thread of its own and writes through the journal, in steps that hold up no score. */
#pragma once

#include "server/store/store.h"

/* Patient data expires after `retention_ms`, or never if that is 0. */
MUST_USE struct upkeep *upkeep_open(struct store *store, int64_t retention_ms, struct error *err);
void upkeep_close(struct upkeep *upkeep);
