/* The patient's diagnoses and their relatives'. A diagnosis proves a least value and never a
 * greatest, since no list of them says that it is complete. */
#include "core/fhir/reading.h"

enum { EARLY_ONSET_YEARS = 60 };

static void prove(struct reading *reading, enum item item, int least)
{
    struct finding *floor = &reading->floors[item];
    const bool boolean = items[item].type == INPUT_BOOLEAN;
    if (!floor->source || least > floor->span.low)
        *floor = (struct finding){items[item].input,
                                  items[item].type,
                                  reading->resource,
                                  {least, boolean ? 1 : INFINITY}};
}

static unsigned diseases_in(struct view concept)
{
    unsigned diseases = 0;
    VIEW_EACH(coding, view_member(concept, "coding"))
    {
        const struct diagnosis *row = coding_find(diagnoses, sizeof *diagnoses, coding);
        diseases |= row ? row->diseases : 0;
    }
    return diseases;
}

static bool is_confirmed(struct view condition)
{
    const struct view status = view_member(condition, "verificationStatus");
    VIEW_EACH(coding, view_member(status, "coding"))
    if (view_member_is(coding, "code", "confirmed"))
        return true;
    return view_type(status) <= VIEW_NULL;
}

static void deny_cancer_in_family(struct reading *reading, struct period when)
{
    static const enum item counts[] = {ITEM_LUNG_CANCER_RELATIVES, ITEM_CANCER_RELATIVES,
                                       ITEM_SMOKING_CANCER_RELATIVES};
    const struct finding none = {NULL, INPUT_INTEGER, reading->resource, exactly(0), NULL, when};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        finding_offer(&reading->chart->findings[counts[i]], &none);
}

bool condition_read(struct reading *reading, struct error *err)
{
    static const char *const date_keys[] = {"onsetDateTime", "onsetPeriod.start", "recordedDate",
                                            NULL};
    static const struct {
        enum disease disease;
        enum item item;
    } proofs[] = {
        {HAS_COPD, ITEM_COPD},           {HAS_EMPHYSEMA, ITEM_EMPHYSEMA},
        {HAS_PNEUMONIA, ITEM_PNEUMONIA}, {HAS_HAY_FEVER, ITEM_HAY_FEVER},
        {HAS_CANCER, ITEM_PRIOR_CANCER}, {HAS_LUNG_CANCER_IN_FAMILY, ITEM_LUNG_CANCER_RELATIVES},
    };
    const struct view json = reading->resource->json;
    const unsigned diseases = diseases_in(view_member(json, "code"));
    struct period onset;
    if (!diseases || !is_confirmed(json))
        return true;
    if (!reading_date(reading, json, date_keys, &onset, err))
        return false;
    if (onset.first_ms > reading->chart->as_of.last_ms)
        return true;
    for (size_t i = 0; i < COUNT_OF(proofs); i++)
        if (diseases & proofs[i].disease)
            prove(reading, proofs[i].item, 1);
    if (diseases & HAS_LUNG_CANCER)
        reading->chart->lung_cancer = reading->resource;
    if (diseases & HAS_LUNG_CANCER_IN_FAMILY)
        reading_note(reading, "A family history of lung cancer is taken to be in a parent, sibling "
                              "or child, which its code does not say.");
    if (diseases & HAS_NO_CANCER_IN_FAMILY)
        deny_cancer_in_family(reading, onset);
    return true;
}

/* Two entries for a brother may be one brother, so only different kinds of kin add up. */
static void count_relative(struct reading *reading, enum item item, unsigned *seen, unsigned kin)
{
    *seen |= kin;
    prove(reading, item, *seen ? __builtin_popcount(*seen) : 1);
}

bool relative_read(struct reading *reading, struct error *err)
{
    const struct view json = reading->resource->json;
    const struct relationship *relative =
        CODE_FIND(relationships, view_member(json, "relationship"));
    struct period recorded;
    if (!relative || view_member_is(json, "status", "entered-in-error"))
        return true;
    if (!reading_date(reading, json, (const char *[]){"date", NULL}, &recorded, err))
        return false;
    if (recorded.first_ms > reading->chart->as_of.last_ms)
        return true;
    VIEW_EACH(condition, view_member(json, "condition"))
    {
        const unsigned diseases = diseases_in(view_member(condition, "code"));
        if (diseases & HAS_CANCER)
            count_relative(reading, ITEM_CANCER_RELATIVES, &reading->kin_with_cancer,
                           relative->kin);
        if (!(diseases & HAS_LUNG_CANCER))
            continue;
        count_relative(reading, ITEM_LUNG_CANCER_RELATIVES, &reading->kin_with_lung_cancer,
                       relative->kin);
        if (quantity_read(view_member(condition, "onsetAge"), years).high < EARLY_ONSET_YEARS)
            prove(reading, ITEM_RELATIVE_UNDER_60, 1);
    }
    return true;
}

static void apply_floor(struct reading *reading, enum item item)
{
    const struct finding *floor = &reading->floors[item];
    struct finding *finding = &reading->chart->findings[item];
    if (!floor->source || (finding->source && finding->span.low >= floor->span.low))
        return;
    if (finding->source && finding->span.high < floor->span.low) {
        reading->resource = finding->source;
        reading_note(reading, "A denial was left out, since a diagnosis contradicts it.");
    }
    *finding = *floor;
}

void conditions_settle(struct reading *reading)
{
    /* The second of each is at least the first. */
    static const enum item implications[][2] = {
        {ITEM_EMPHYSEMA, ITEM_COPD},
        {ITEM_COPD, ITEM_LUNG_DISEASE},
        {ITEM_LUNG_CANCER_RELATIVES, ITEM_SMOKING_CANCER_RELATIVES},
        {ITEM_SMOKING_CANCER_RELATIVES, ITEM_CANCER_RELATIVES},
    };
    for (enum item item = 0; item < ITEM_COUNT; item++)
        apply_floor(reading, item);
    for (size_t i = 0; i < COUNT_OF(implications); i++) {
        const struct finding *cause = &reading->chart->findings[implications[i][0]];
        if (!cause->source || cause->span.low < 1)
            continue;
        reading->resource = cause->source;
        prove(reading, implications[i][1], (int)fmin(cause->span.low, INT16_MAX));
        apply_floor(reading, implications[i][1]);
    }
}
