/* The audit log's part in the clear, a page at a time or whole, and its signed head. */
#pragma once

#include "server/api/request.h"

request_step audit_get, audit_export_get, audit_head_get;
