#include "server/api/routes.h"

#include "server/api/audit/audit.h"
#include "server/api/audit/erasures.h"
#include "server/api/cds/cds.h"
#include "server/api/fhir/fhir.h"
#include "server/api/genotype_body.h"
#include "server/api/health.h"
#include "server/api/inference/inference.h"
#include "server/api/keys.h"
#include "server/api/lists/batches.h"
#include "server/api/lists/preview.h"
#include "server/api/metrics.h"
#include "server/api/models/activation.h"
#include "server/api/models/impact.h"
#include "server/api/models/models.h"
#include "server/api/models/uploads.h"
#include "server/api/models/versions.h"
#include "server/api/public.h"
#include "server/api/scores/assess.h"
#include "server/api/scores/replay.h"
#include "server/api/scores/scores.h"
#include "server/api/scores/search.h"
#include "server/api/validation/evaluate.h"
#include "server/api/validation/monitoring.h"
#include "server/api/validation/outcomes.h"

enum { ROLES_READ_MODELS = ROLE_SCORE | ROLE_AUDIT | ROLE_ADMIN };

#define SMALL_JSON KIB(64)

const struct route routes[] = {
    {"POST", "/v1/models/{name}/score", ROLE_SCORE, score_post, LANE_LOOP, MIB(1), "version",
     "score", score_repeat, .form = score_form},
    {"POST", "/v1/scores/search", ROLE_SCORE | ROLE_AUDIT, search_post, LANE_QUICK, SMALL_JSON,
     .action = "search"},
    {"POST", "/v1/assess", ROLE_SCORE, assess_post, LANE_QUICK, SMALL_JSON, NULL, ACTION_ASSESS,
     assess_repeat},
    {"GET", "/v1/scores/{id}", ROLE_SCORE | ROLE_AUDIT, score_get, .action = "read"},
    {"POST", "/v1/scores/{id}/replay", ROLE_SCORE | ROLE_AUDIT, replay_post, LANE_QUICK, SMALL_JSON,
     .action = "replay"},

    {"POST", "/v1/models/{name}/batch", ROLE_SCORE, batch_post, LANE_SLOW, MIB(4096),
     "version column value set missing decimal build strand absent hard_calls", "batch",
     batch_repeat, .form = batch_form, .repeatable = "column value set missing"},
    {"POST", "/v1/models/{name}/batch/preview", ROLE_SCORE | ROLE_ADMIN, preview_post, LANE_SLOW,
     MIB(4), "version column value set missing decimal", .repeatable = "column value set missing"},
    {"GET", "/v1/batches/{id}", ROLE_SCORE | ROLE_AUDIT, batch_get, LANE_SLOW, .action = "read"},

    {"POST", "/v1/models/{name}/evaluate", ROLE_SCORE | ROLE_ADMIN, evaluate_post, LANE_SLOW,
     MIB(1024),
     "version outcome case time time_unit horizon against against_version type by design cuts top "
     "bootstrap seed format column value set missing decimal",
     "evaluate", .repeatable = "column value set missing"},
    {"POST", "/v1/scores/{id}/outcome", ROLE_SCORE, outcome_post, LANE_QUICK, SMALL_JSON,
     .action = "outcome"},
    {"GET", "/v1/scores/{id}/outcome", ROLE_SCORE | ROLE_AUDIT, outcome_get, .action = "read"},
    {"POST", "/v1/outcomes", ROLE_SCORE, outcomes_post, LANE_SLOW, MIB(1024), .action = "outcome"},
    {"GET", "/v1/models/{name}/monitoring", ROLE_SCORE | ROLE_AUDIT, monitoring_get, LANE_SLOW,
     .query = "version client horizon_years recent_days from to", .action = "monitor"},

    {"GET", "/v1/models", ROLES_READ_MODELS, models_get},
    {"GET", "/v1/models/{name}", ROLES_READ_MODELS, model_get, .query = "version"},
    {"GET", "/v1/models/{name}/versions", ROLES_READ_MODELS, versions_get},
    {"POST", "/v1/models/{name}/versions", ROLE_ADMIN, version_post, LANE_SLOW,
     MIB(ARTEFACT_MAX_MIB), "dry_run", "upload"},
    {"POST", "/v1/models/{name}/versions/fetch", ROLE_ADMIN, fetch_post, LANE_SLOW, SMALL_JSON,
     "dry_run", "upload"},
    {"GET", "/v1/models/{name}/versions/{version}/difference", ROLE_ADMIN | ROLE_AUDIT,
     difference_get, LANE_SLOW, .query = "from"},
    {"POST", "/v1/models/{name}/versions/{version}/withdraw", ROLE_ADMIN, withdraw_post, LANE_QUICK,
     SMALL_JSON, .action = "withdraw"},
    {"GET", "/v1/models/{name}/versions/{version}/artefact", ROLE_ADMIN | ROLE_AUDIT, artefact_get,
     LANE_SLOW},
    {"POST", "/v1/models/{name}/versions/{version}/impact", ROLE_ADMIN | ROLE_AUDIT, impact_post,
     LANE_SLOW, SMALL_JSON, "from", "impact"},
    {"POST", "/v1/models/{name}/versions/{version}/recall", ROLE_AUDIT, recall_post, LANE_SLOW,
     SMALL_JSON, "to", "recall"},
    {"GET", "/v1/models/{name}/active", ROLES_READ_MODELS, active_get},
    {"PUT", "/v1/models/{name}/active", ROLE_ADMIN, active_put, LANE_QUICK, SMALL_JSON, "dry_run",
     "activate"},

    {"GET", "/v1/audit", ROLE_AUDIT, audit_get, .query = "after before limit order"},
    {"GET", "/v1/audit/head", ROLE_AUDIT | ROLE_ADMIN, audit_head_get},
    {"POST", "/v1/audit/verify", ROLE_AUDIT, audit_verify_post, LANE_SLOW, SMALL_JSON,
     .action = "verify"},
    {"GET", "/v1/audit/export", ROLE_AUDIT, audit_export_get, LANE_SLOW, .query = "after action",
     .action = "export"},
    {"POST", "/v1/erasures", ROLE_ADMIN, erasure_post, LANE_SLOW, MIB(1), .action = "erase"},

    {"GET", "/v1/keys", ROLE_ADMIN, keys_get},
    {"POST", "/v1/keys", ROLE_ADMIN, key_post, LANE_QUICK, SMALL_JSON, .action = "create_key"},
    {"GET", "/v1/keys/current", ROLES_ALL, current_key_get, LANE_LOOP},
    {"DELETE", "/v1/keys/{id}", ROLE_ADMIN, key_delete, .action = "revoke_key"},

    {"GET", "/fhir/metadata", ROLES_PUBLIC, fhir_metadata_get, LANE_LOOP, .query = "_format",
     .write_error = fhir_error},
    {"POST", "/fhir/$assess", ROLE_SCORE, fhir_assess_post, LANE_LOOP, MIB(64), "model _format",
     ACTION_ASSESS, .write_error = fhir_error},
    {"GET", "/fhir/RiskAssessment/{id}", ROLE_SCORE | ROLE_AUDIT, fhir_risk_get, .query = "_format",
     .action = "read", .write_error = fhir_error},

    {"GET", "/cds-services", ROLES_PUBLIC, cds_discovery_get, LANE_LOOP, .write_error = fhir_error},
    {"POST", "/cds-services/lung-screening", ROLE_SCORE, cds_screening_post, LANE_LOOP, MIB(16),
     .action = "advise", .write_error = fhir_error, .takes_jwt = true},
    {"POST", "/cds-services/lung-screening/feedback", ROLE_SCORE, cds_feedback_post, LANE_QUICK,
     MIB(1), .action = "feedback", .write_error = fhir_error, .takes_jwt = true},

    {"GET", "/v2", ROLES_PUBLIC, inference_server_get, LANE_LOOP, .write_error = inference_error},
    {"GET", "/v2/", ROLES_PUBLIC, inference_server_get, LANE_LOOP, .write_error = inference_error},
    {"GET", "/v2/health/live", ROLES_PUBLIC, inference_live_get, LANE_LOOP,
     .write_error = inference_error},
    {"GET", "/v2/health/ready", ROLES_PUBLIC, inference_ready_get, LANE_LOOP,
     .write_error = inference_error},
    {"GET", "/v2/models/{name}", ROLES_READ_MODELS, inference_model_get,
     .write_error = inference_error},
    {"GET", "/v2/models/{name}/ready", ROLES_READ_MODELS, inference_model_ready_get,
     .write_error = inference_error},
    {"POST", "/v2/models/{name}/infer", ROLE_SCORE, inference_post, LANE_LOOP, MIB(64),
     .action = "score", .write_error = inference_error},
    {"GET", "/v2/models/{name}/versions/{version}", ROLES_READ_MODELS, inference_model_get,
     .write_error = inference_error},
    {"GET", "/v2/models/{name}/versions/{version}/ready", ROLES_READ_MODELS,
     inference_model_ready_get, .write_error = inference_error},
    {"POST", "/v2/models/{name}/versions/{version}/infer", ROLE_SCORE, inference_post, LANE_LOOP,
     MIB(64), .action = "score", .write_error = inference_error},

    {"GET", "/healthz", ROLES_PUBLIC, health_get, LANE_LOOP},
    {"GET", "/readyz", ROLES_PUBLIC, ready_get, LANE_LOOP},
    {"GET", "/metrics", ROLE_METRICS, metrics_get, LANE_LOOP},
    {"GET", "/", ROLES_PUBLIC, public_file_get, LANE_LOOP},
    {"GET", "/console/{file}", ROLES_PUBLIC, public_file_get, LANE_LOOP},
    {"GET", "/openapi.yaml", ROLES_PUBLIC, public_file_get, LANE_LOOP},
    {0},
};
