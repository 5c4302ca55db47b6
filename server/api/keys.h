/* Creating, listing and revoking API keys. */
#pragma once

#include "server/api/request.h"

request_step keys_get, key_post, current_key_get, key_delete;
