/* A score on its way into the audit log, and on its way back out. Every interface uses these. */
#pragma once

#include "core/model/record.h"
#include "server/api/request.h"

struct scoring {
    struct version *version;
    struct patient patient;
    struct result result;
};

/* The version that may score for this caller: the active one, or number `version_text`. */
MUST_USE struct version *scoring_version(struct request *request, const char *model,
                                         const char *version_text, struct error *err);

/* Makes `entry` the record of a result. `scratch` saves a malloc for each of many. */
MUST_USE bool scoring_seal(const struct store *store, const struct scoring *scoring,
                           struct entry *entry, struct buffer *scratch, struct arena *arena,
                           struct error *err);

/* Adds the result's entry to the request. */
MUST_USE bool scoring_record(struct request *request, const struct scoring *scoring,
                             struct error *err);

/* Scores the patient, and records the result. */
MUST_USE bool scoring_run(struct request *request, struct scoring *scoring, struct error *err);

/* True if there is a result to show. If not, the error and the request's problems say why. */
MUST_USE bool scoring_has_result(struct request *request, const struct scoring *scoring,
                                 struct error *err);

/* The members of a native reply, into an open object. */
void scoring_write(struct writer *writer, const struct scoring *scoring, const struct entry *entry);

/* Whether the entry has this id, and is the caller's to read. */
bool scoring_may_read(const struct request *request, const char *id, const struct entry *entry);

/* The score with this id, if the caller may read it. */
MUST_USE bool scoring_find(struct request *request, const char *id, struct entry *entry,
                           struct error *err);

/* The same for one of many, whose copy goes into another arena than the request's. */
MUST_USE bool scoring_find_in(struct request *request, const char *id, struct entry *entry,
                              struct arena *arena, struct error *err);

/* Decrypts an entry and explains its result. `fresh` is the result of scoring it again today. */
MUST_USE bool scoring_recall(struct request *request, const struct entry *entry,
                             struct scoring *scoring, struct result *fresh, struct error *err);

/* Records that the patient's data in `entry` was shown to the caller. */
MUST_USE bool scoring_note_read(struct request *request, const struct entry *entry,
                                struct error *err);
