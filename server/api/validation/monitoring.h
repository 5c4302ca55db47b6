/* A model's record on this site's own patients, from the scores and outcomes in the audit log. */
#pragma once

#include "server/api/request.h"

request_step monitoring_get;
