/* What the readers of each type of resource share. */
#pragma once

#include "core/fhir/chart.h"

#include <math.h>

#define ANY_VALUE ((struct span){-INFINITY, INFINITY})
/* Before every date, so that any dated statement is the later. */
#define UNDATED ((struct period){INT64_MIN, INT64_MIN})

/* What only the whole of a record settles. */
struct reading {
    struct chart *chart;
    const struct resource *resource;   /* being read */
    struct finding floors[ITEM_COUNT]; /* proved by a diagnosis, whatever is said elsewhere */
    unsigned kin_with_cancer, kin_with_lung_cancer;
    bool ever_smoked;
    struct period last_smoking; /* the latest status of current smoker */
};

static inline struct span exactly(double value)
{
    return (struct span){value, value};
}

void reading_note(struct reading *reading, const char *text);

/* Reads the first of these members, which end with NULL, that has a date. "A.b" is b within A. */
MUST_USE bool reading_date(const struct reading *reading, struct view json, const char *const *keys,
                           struct period *date, struct error *err);

/* Keeps the later of the finding and the offer, or all that either allows if neither is later. */
void finding_offer(struct finding *finding, const struct finding *offer);

/* A Quantity in the first of these units; ANY_VALUE if it is in none of them. */
struct span quantity_read(struct view quantity, const struct unit *units);

typedef bool resource_reader(struct reading *reading, struct error *err);
resource_reader person_read, observation_read, condition_read, relative_read;

/* Each runs once, after every resource has been read. */
void observations_settle(struct reading *reading);
void conditions_settle(struct reading *reading);
