/* The stored bytes of artefacts. A large one is kept in pieces, since one commit of it all would
 * hold up every score behind it. */
#pragma once

#include "server/store/journal.h"

/* Stores the pieces of a file but for its last, and sets *stored to their size. The rest goes in
 * with the version. */
MUST_USE bool artefacts_add_pieces(struct journal *journal, const unsigned char *sha256, int file,
                                   size_t size, size_t *stored, struct error *err);

/* Deletes the pieces of uploads that never finished. Only before the journal is open. */
MUST_USE bool artefacts_sweep(struct database *database, struct error *err);

/* Private pages of memory, which the caller unmaps. */
struct artefact_pages {
    void *data; /* NULL if the version has no artefact */
    size_t size;
};

MUST_USE bool artefacts_read(struct database *database, const struct version_name *version,
                             struct artefact_pages *pages, struct error *err);
void artefact_pages_close(struct artefact_pages *pages);
