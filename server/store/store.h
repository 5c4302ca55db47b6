/* A data folder, open for writing. Only one process has it so at a time. */
#pragma once

#include "server/store/journal.h"
#include "server/store/keys.h"

#include <pthread.h>

struct store {
    const char *folder;
    struct secret secret;
    struct keys *keys;
    struct versions *versions;
    struct journal *journal;

    /* Held for each step of an erasure, and by whatever must not overlap one. */
    pthread_mutex_t erasing;
    int64_t last_erasure; /* the number of its entry, if there has been one since the start */
    atomic_bool unpurged; /* erased data may still be in the files */

    struct database *writer; /* the journal's */
    int lock;
};

/* Creates the folder, its secret and its database if there are none. A wrong or missing secret, or
 * a newer schema, fails before anything is changed. `secret_path` may be NULL, for the folder's
 * own secret.key. */
MUST_USE struct store *store_open(const char *folder, const char *secret_path, struct error *err);
void store_close(struct store *store);
