/* New versions: an artefact in the request's body, or one that the daemon fetches. */
#pragma once

#include "server/api/request.h"

request_step version_post, fetch_post;
