/* One patient's record put to every active model that is not synthetic. */
#pragma once

#include "server/api/scores/scoring.h"

struct assessment {
    struct scoring *scorings; /* one for each model, those without a result included */
    size_t count;
    bool has_inputs;
};

/* Reads a request, {"subject", "user", "inputs"}, for each model, and scores none yet. Not on the
 * event loop. */
MUST_USE bool assessment_read(struct request *request, json_t *body, struct assessment *assessment,
                              struct error *err);

/* Scores with each, and adds to the request an entry for each that has a result, in order. A value
 * that a shipped model finds impossible fails the whole call: the record itself is then wrong. */
MUST_USE bool assessment_run(struct request *request, struct assessment *assessment,
                             struct error *err);

/* Why a model gave no result, into an open object. */
void assessment_write_reason(struct writer *writer, const struct scoring *scoring);
