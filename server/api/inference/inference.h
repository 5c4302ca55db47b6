/* The Open Inference Protocol over REST (docs/inference-protocol.md). */
#pragma once

#include "server/api/routes.h"

request_step inference_server_get, inference_live_get, inference_ready_get;
request_step inference_model_get, inference_model_ready_get, inference_post;

error_writer inference_error;
