/* A FHIR date or dateTime, as the stretch of time that it could mean: "1961" is a whole year. */
#pragma once

#include "core/model/patient.h"

struct period {
    int64_t first_ms, last_ms;
};

MUST_USE bool period_parse(const char *text, struct period *period);

/* The fewest and the most years from the period to an instant, counting in days of UTC. They are
 * whole on an anniversary. */
struct span years_since(struct period period, int64_t until_ms);
