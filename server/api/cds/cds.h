/* CDS Hooks: one patient-view service, for lung screening (docs/cds-hooks.md). */
#pragma once

#include "server/api/request.h"

request_step cds_discovery_get, cds_screening_post, cds_feedback_post;
