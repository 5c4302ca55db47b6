/* A model's history: uploading, listing, downloading and activating its versions. */
#pragma once

#include "server/api/request.h"

request_step versions_get, version_post, artefact_get, active_put;
