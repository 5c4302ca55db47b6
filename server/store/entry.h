/* One entry of the audit log, and how entries are chained. docs/audit-log.md gives the bytes. */
#pragma once

#include "core/base/writer.h"
#include "server/store/secret.h"

enum {
    ENTRY_FORMAT = 1,
    ENTRY_HASH_BYTES = 32,
    ENTRY_ID_BYTES = 32,
    RETRY_BYTES = 2 * LOOKUP_BYTES
};

/* A model version, as the log names it. The row holds the id; the chain covers the rest. */
struct version_name {
    int64_t id;
    const char *model;
    int64_t number;
    unsigned char sha256[32];
};

/* Pointers are borrowed, and NULL (or 0) where there is nothing to say. */
struct entry {
    int64_t number, time_ms, format; /* set when it is appended */
    const char *client;
    int64_t key;
    const char *action, *status;
    const struct version_name *version;
    const char *detail; /* a JSON object, in the clear: never patient data */

    /* What erasure removes. The chain covers only their digest. */
    struct bytes subject; /* keyed hash */
    struct bytes retry;   /* keyed hashes of the idempotency key and of the request */
    struct bytes part;    /* encrypted */
    bool has_digest, erased;
    unsigned char digest[ENTRY_HASH_BYTES];

    unsigned char hash[ENTRY_HASH_BYTES];
};

/* Encrypts `plain` as the entry's patient part and indexes it under the client's `subject`, which
 * may be NULL. Set client and retry first. */
MUST_USE bool entry_seal(struct entry *entry, const struct secret *secret, const char *subject,
                         const struct buffer *plain, struct arena *arena, struct error *err);

/* The same, for the subject of another client than the entry's. */
MUST_USE bool entry_seal_for(struct entry *entry, const struct secret *secret, const char *client,
                             const char *subject, const struct buffer *plain, struct arena *arena,
                             struct error *err);

void entry_subject_hash(const struct secret *secret, const char *client, const char *subject,
                        unsigned char hash[LOOKUP_BYTES]);

/* Sets the digest from subject, retry and part, if there is any of them. */
void entry_digest(struct entry *entry);

/* The hash that the entry should have after `previous`, which is all zeros for the first. */
void entry_chain(const struct entry *entry, const unsigned char previous[ENTRY_HASH_BYTES],
                 unsigned char hash[ENTRY_HASH_BYTES]);

/* Whether it records that this action was carried out, and not refused. */
bool entry_is_done(const struct entry *entry, const char *action);

/* The caller owns the result, which is JSON's null if the detail is absent or not JSON. Only a
 * shortage of memory fails, so that it is never taken for an edit. */
MUST_USE json_t *entry_parse_detail(const char *detail, struct error *err);

/* The id that clients see: the number, and a tag from the hash so that after a restore an old id
 * cannot name another patient. */
void entry_id(const struct entry *entry, char id[ENTRY_ID_BYTES]);
/* 0 if the text is not shaped like an id. */
int64_t entry_id_number(const char *id);

/* The part in the clear, into an open object: enough to verify the chain. */
void entry_write(struct writer *writer, const struct entry *entry);
