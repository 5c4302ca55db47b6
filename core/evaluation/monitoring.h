/* How a model's versions have done on the patients that they scored (docs/validation.md). */
#pragma once

#include "core/base/writer.h"
#include "core/evaluation/observations.h"

/* A date typed anywhere on earth is within this of the date in UTC. */
enum { ZONE_DAYS = 1 };

enum fate { FATE_UNKNOWN, FATE_EVENT_FREE, FATE_EVENT };

/* Days count from 1970. */
struct past_score {
    unsigned char subject[16]; /* all zeros if the score named none */
    int64_t number;            /* rises with time */
    double value;              /* NaN if the result had no outputs */
    int32_t version, day, fate_day;
    uint16_t band;
    uint8_t fate;
};

struct monitoring {
    struct past_score *scores; /* of one model, in all its versions */
    size_t count;
    int64_t today, recent_days;
    double horizon_years; /* 0 for each version's own */
    struct study limits;
};

/* Puts each subject's scores together, and gives them all what is known of that subject: the
 * earliest event, or else the latest follow-up. */
void monitoring_join_subjects(const struct monitoring *monitoring);

/* After that: one version's members, into an open object. */
MUST_USE bool monitoring_write(struct writer *writer, const struct monitoring *monitoring,
                               struct score_source version, struct error *err);
