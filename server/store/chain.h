/* Checks a log's entries, in order, wherever they are read from. An error names the bad entry.
 *
 * Start from a struct chain with its first three members set. */
#pragma once

#include "server/store/anchor.h"

struct chain {
    const struct anchor *anchors; /* by rising number */
    size_t anchor_count;
    /* Whether all the entries are read as they are now. An export that was taken in pieces still
     * shows, in an early one, what was erased later. */
    bool current;

    struct head head; /* the last entry so far */
    int64_t erased;
    size_t anchors_passed;

    struct buffer unexplained; /* a bit for each erased entry that no later one has yet covered */
    int64_t expired_through, first_with_data;
};

MUST_USE bool chain_add(struct chain *chain, struct entry *entry, struct error *err);

/* After the last entry: fails if a signed head lies beyond it. */
MUST_USE bool chain_check_end(const struct chain *chain, struct error *err);

/* Fails if an entry up to `last` is erased, and no erasure or expiry has covered it. */
MUST_USE bool chain_check_erasures(const struct chain *chain, int64_t last, struct error *err);

void chain_close(struct chain *chain);

/* ERR_INVALID, worded "entry NUMBER …"; false. */
void entry_error(struct error *err, int64_t number, const char *format, ...) PRINTF_LIKE(3);
#define fail_entry(...) (entry_error(__VA_ARGS__), error_false())
