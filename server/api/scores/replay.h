/* A past result, computed again on its own version. */
#pragma once

#include "server/api/request.h"

request_step replay_post;
