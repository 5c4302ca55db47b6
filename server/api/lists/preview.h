/* How a list's columns would be read, before anyone is scored. */
#pragma once

#include "server/api/request.h"

request_step preview_post;
