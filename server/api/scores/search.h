/* POST /v1/scores/search */
#pragma once

#include "server/api/request.h"

request_step search_post;
