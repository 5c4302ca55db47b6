/* The Patient resource, with the extensions of US Core. */
#include "core/fhir/reading.h"

#define US_CORE "http://hl7.org/fhir/us/core/StructureDefinition/us-core-"

static struct view extension(struct view json, const char *url)
{
    VIEW_EACH(item, view_member(json, "extension"))
    if (view_member_is(item, "url", url))
        return item;
    return (struct view){0};
}

static void offer(struct reading *reading, enum item item, struct span span)
{
    finding_offer(
        &reading->chart->findings[item],
        &(struct finding){NULL, items[item].type, reading->resource, span, NULL, UNDATED});
}

/* Several groups leave it open. False if none is known. */
static bool read_groups(struct reading *reading, struct view groups)
{
    bool found = false;
    VIEW_EACH(group, view_member(groups, "extension"))
    {
        const struct answer *race =
            coding_find(races, sizeof *races, view_member(group, "valueCoding"));
        if (race)
            offer(reading, ITEM_RACE, race->span);
        found |= race != NULL;
    }
    return found;
}

static void read_sex(struct reading *reading, struct view json)
{
    const struct view at_birth = extension(json, US_CORE "birthsex");
    if (view_member_is(at_birth, "valueCode", "F"))
        offer(reading, ITEM_SEX, exactly(FEMALE));
    else if (view_member_is(at_birth, "valueCode", "M"))
        offer(reading, ITEM_SEX, exactly(MALE));
    else
        for (int sex = FEMALE; sex <= MALE; sex++)
            if (view_member_is(json, "gender", items[ITEM_SEX].words[sex]))
                offer(reading, ITEM_SEX, exactly(sex));
}

bool person_read(struct reading *reading, struct error *err)
{
    struct chart *chart = reading->chart;
    const struct view json = reading->resource->json;
    struct period birth, death;
    if (!reading_date(reading, json, (const char *[]){"birthDate", NULL}, &birth, err) ||
        !reading_date(reading, json, (const char *[]){"deceasedDateTime", NULL}, &death, err))
        return false;
    chart->deceased = view_is_true(view_member(json, "deceasedBoolean"));
    if (death.first_ms != INT64_MIN && death.first_ms <= chart->as_of.last_ms) {
        chart->deceased = true;
        chart->as_of = death;
    }
    if (birth.first_ms != INT64_MIN) {
        const struct span age = years_since(birth, chart->as_of.first_ms);
        offer(reading, ITEM_AGE, (struct span){floor(age.low), floor(age.high)});
    }
    read_sex(reading, json);
    /* The models count Hispanic people of any race as one group. */
    if (!read_groups(reading, extension(json, US_CORE "ethnicity")))
        read_groups(reading, extension(json, US_CORE "race"));
    return true;
}
