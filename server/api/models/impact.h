/* What another version would make of past results: in sum for admins, and by subject for auditors.
 */
#pragma once

#include "server/api/request.h"

request_step impact_post, recall_post;
