/* Validating a model on a posted cohort. */
#pragma once

#include "core/evaluation/study.h"
#include "server/api/request.h"

request_step evaluate_post;

/* An empty study with the daemon's limits, which stops if the client goes away. */
struct study evaluate_study(struct request *request);
