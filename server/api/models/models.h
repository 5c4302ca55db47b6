/* The list of models, and each one's card. */
#pragma once

#include "server/api/request.h"

request_step models_get, model_get;
