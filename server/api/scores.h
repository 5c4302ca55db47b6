/* Scoring one patient, and reading that result again. */
#pragma once

#include "server/api/request.h"

request_step score_post, score_get;
bool score_repeat(struct request *request, const struct entry *original, struct error *err);
