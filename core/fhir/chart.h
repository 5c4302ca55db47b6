/* What a set of FHIR R4 resources says about one patient, in the vocabulary's terms
 * (docs/fhir.md). What it does not say is unknown.
 *
 * A chart lives in its arena and borrows the JSON. Start from (struct chart){arena, vocabulary},
 * add resources, then read it. */
#pragma once

#include "core/base/view.h"
#include "core/fhir/codes.h"
#include "core/fhir/period.h"

enum { CHART_MAX_FINDINGS = 128, CHART_MAX_NOTES = 32 };

struct resource {
    struct resource *next;
    struct view json;
    const char *type;
    const char *id, *full_url; /* or NULL */
};

struct finding {
    const char *input;
    enum input_type type;
    const struct resource *source; /* NULL if nothing was found */
    struct span span; /* all that it could be; an index among its words if a category */
    const char *word; /* in place of the span, for a category outside the table */
    struct period when;
};

/* Something that a reader of the result should know. The text holds no patient's value. */
struct note {
    const struct resource *about;
    const char *text;
};

struct chart {
    struct arena *arena;
    const json_t *vocabulary;
    struct resource *resources, *last;

    const struct resource *patient;
    struct period as_of;
    bool deceased;
    const struct resource *lung_cancer; /* a diagnosis of the patient's own, or NULL */
    bool smoking_conflict;    /* the latest status is "never", and an earlier one is not */
    bool smoking_outdated;    /* smoked for over a year after the amount was recorded */
    struct finding *findings; /* those of enum item, then any that are named directly */
    size_t finding_count;
    struct note notes[CHART_MAX_NOTES];
    size_t note_count;
};

/* Adds a resource, or all those in a Bundle. */
MUST_USE bool chart_add(struct chart *chart, struct view json, struct error *err);

/* Reads what was added as it stood on `date`, or now if that is NULL. `patient_id` may be NULL if
 * there is only one Patient. */
MUST_USE bool chart_read(struct chart *chart, const char *patient_id, const char *date,
                         int64_t now_ms, struct error *err);

/* An `inputs` object, which the caller owns. What is not known exactly is null in it. */
MUST_USE json_t *chart_inputs(const struct chart *chart, struct error *err);

/* Confines the unknown inputs of a patient who was read from chart_inputs to what the chart does
 * prove, such as "at least one relative". */
void chart_narrow(const struct chart *chart, struct patient *patient);
