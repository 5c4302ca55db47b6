/* One batch while a request works on it, and the steps that batches.c takes it through. */
#pragma once

#include "core/lists/list.h"
#include "server/api/scores/scoring.h"
#include "server/store/batches.h"

struct batch {
    struct request *request;
    struct version *version;
    const struct model *model;
    enum table_format format;
    const struct list_source *source;

    struct entry first;
    char row_detail[BATCH_DETAIL_BYTES];
    struct sheet sheet;
    struct tally tally; /* of the rows that are in the reply */
};

/* Sets the source and the format from the request's body and query. */
MUST_USE bool batch_read_body(struct batch *batch, struct error *err);

/* The reply is built in an unnamed file, and sent only once it is whole. */
MUST_USE bool batch_reply_open(struct batch *batch, struct error *err);
/* `unused` is what batch_unused_header gave, or NULL. */
MUST_USE bool batch_reply_finish(struct batch *batch, const char *unused, struct error *err);
void batch_unused_header(const char *const *names, struct buffer *header);

/* Adds to the reply the rows that have entries up to this one. */
MUST_USE bool batch_recall_rows(struct batch *batch, int64_t last_entry, struct error *err);

/* Scores the rest of the rows, and records the batch as complete or aborted. */
MUST_USE bool batch_score_rows(struct batch *batch, struct error *err);
