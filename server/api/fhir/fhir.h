/* FHIR R4 (docs/fhir.md). */
#pragma once

#include "server/api/routes.h"
#include "server/api/scores/scoring.h"

request_step fhir_metadata_get, fhir_assess_post, fhir_risk_get;

/* An OperationOutcome. */
error_writer fhir_error;

/* Whether the Accept header prefers FHIR to plain JSON. */
bool fhir_is_preferred(const struct exchange *exchange);

/* Replies with a RiskAssessment, or fails if the scoring is a refusal. */
MUST_USE bool fhir_reply_with_risk(struct request *request, const struct scoring *scoring,
                                   const struct entry *entry, struct error *err);
