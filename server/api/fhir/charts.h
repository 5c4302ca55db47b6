/* From a chart that has been read to patients who can be scored. */
#pragma once

#include "core/fhir/chart.h"
#include "server/api/scores/scoring.h"

/* The native request that says the same, which the request owns. `user` may be NULL. */
MUST_USE json_t *chart_request(struct request *request, const struct chart *chart, const char *user,
                               struct error *err);

/* Opens a patient, and reads that request into it. */
MUST_USE bool chart_patient(struct request *request, const struct chart *chart, json_t *native,
                            const struct model *model, struct patient *patient, struct error *err);

/* Why the record rules out this model, or NULL. */
const char *chart_exclusion(const struct chart *chart, const struct version *version,
                            const struct model *model);
