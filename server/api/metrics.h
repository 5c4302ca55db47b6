/* Figures for Prometheus. Labels are route patterns and model names, never a client's text. On
 * the event loop only. */
#pragma once

#include "server/api/routes.h"

MUST_USE struct metrics *metrics_open(struct error *err);
void metrics_close(struct metrics *metrics);

/* `route` is NULL for a request that matched none. */
void metrics_count(struct metrics *metrics, const struct route *route, unsigned status,
                   int64_t duration_us);

request_step metrics_get;
