/* The audit log's part in the clear, a page at a time or whole; its signed head; its check. */
#pragma once

#include "server/api/request.h"

request_step audit_get, audit_export_get, audit_head_get, audit_verify_post;
