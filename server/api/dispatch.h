/* Takes each request through its stages: admitted, handled on its lane, recorded, answered. */
#pragma once

#include "server/api/service.h"

struct application dispatch_application(struct service *service);
