/* Lists of patients, scored with an audit entry for each row. */
#pragma once

#include "server/api/request.h"

request_step batch_post, batch_get;
bool batch_repeat(struct request *request, const struct entry *original, struct error *err);
