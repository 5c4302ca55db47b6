/* The audit log's part in the clear, a page at a time. */
#pragma once

#include "server/api/request.h"

request_step audit_get;
