/* The files compiled into the daemon, which anyone may fetch. */
#pragma once

#include "server/api/request.h"

/* Serves the file that the path's last part names, or else the console's page. */
request_step public_file_get;
