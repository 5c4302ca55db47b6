/* POST /v1/erasures */
#pragma once

#include "server/api/request.h"

request_step erasure_post;
