/* Scoring one patient, and reading that result again. */
#pragma once

#include "server/api/scores/scoring.h"

request_step score_post, score_get;
bool score_repeat(struct request *request, const struct entry *original, struct error *err);

/* A result that was recalled from the log, with its inputs, as one object. */
void score_write_past(struct writer *writer, const struct scoring *scoring,
                      const struct entry *entry);
