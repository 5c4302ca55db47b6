/* Finds the entries that are sealed under a subject.
 *
 * A random key in an index would dirty a page of its own in every commit. So the log is cut into
 * generations, each indexed in one step once it is complete, and the rest is searched in the log.
 */
#pragma once

#include "server/store/journal.h"

enum { GENERATION_ENTRIES = 16384 };

/* Fills `numbers` (int64_t, newest first) with some entries below *below that have one of `hashes`,
 * which lie end to end, and lowers *below past them. Call it until *below is 0. */
MUST_USE bool subjects_find(struct database *database, struct bytes hashes, int64_t *below,
                            struct buffer *numbers, struct error *err);

/* Indexes the next generation if it is complete, and sets *indexed to how many there then are.
 * Nothing may be erased meanwhile. */
MUST_USE bool subjects_index_next(struct journal *journal, struct database *reader,
                                  int64_t *indexed, struct error *err);

/* On the writing thread, in a transaction. The numbers rise. */
MUST_USE bool subjects_forget(struct database *database, const int64_t *numbers, size_t count,
                              struct error *err);
