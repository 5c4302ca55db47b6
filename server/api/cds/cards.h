/* What the screening service says. */
#pragma once

#include "core/fhir/chart.h"
#include "server/api/scores/scoring.h"

struct screening {
    struct chart chart;
    bool has_conditions;     /* the client sent all of the patient's diagnoses */
    struct scoring criteria; /* has no version if the patient was not scored */
    struct scoring risk;     /* likewise */
    struct {
        bool age;
        bool history; /* on anything but the amount smoked */
    } failed;
};

/* Fills `failed`, once the criteria have been scored. */
MUST_USE bool screening_find_failures(struct screening *screening, struct error *err);

/* Whether the criteria leave it worth working out the risk. */
bool screening_wants_risk(const struct screening *screening);

/* No card or one, into an open array. The criteria's entry comes first, then the risk's. */
void cards_write(struct writer *writer, const struct screening *screening,
                 const struct entry *entries);

/* The id of the score behind a card. False if the text is not a card's uuid. */
MUST_USE bool card_score_id(const char *uuid, char id[ENTRY_ID_BYTES]);

/* The code, in memory that lasts, if it is one of the override reasons on our cards; else NULL. */
const char *card_override_reason(const char *code);
