/* Which version of a model scores. */
#pragma once

#include "server/api/request.h"

request_step active_get, active_put;
