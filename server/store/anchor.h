/* A signed head: the data set's word that its log had this hash at this entry. Kept outside the
 * data folder, it shows a cut tail or a rewritten log, which a chain alone cannot. */
#pragma once

#include "core/base/place.h"
#include "server/store/entries.h"

enum { PUBLIC_KEY_BYTES = 32, SIGNATURE_BYTES = 64 };

struct anchor {
    int64_t number, signed_at_ms;
    unsigned char hash[ENTRY_HASH_BYTES];
    unsigned char public_key[PUBLIC_KEY_BYTES];
    unsigned char signature[SIGNATURE_BYTES];
};

/* Signs the last entry that is on disk, and writes that as one object. */
MUST_USE bool anchor_write_current(struct writer *writer, struct database *database,
                                   const struct secret *secret, struct error *err);

/* Fails unless the signature is by the key that the head itself names. Whether that key is the
 * right one is for the caller to say. */
MUST_USE bool anchor_read(const struct place *object, struct anchor *anchor, struct error *err);
