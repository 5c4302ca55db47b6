#include "core/fhir/reading.h"

#include "core/base/calendar.h"
#include "core/base/text.h"

enum { CIGARETTES_IN_A_PACK = 20, LONGEST_LIFE_YEARS = 150 };

static const char *const date_keys[] = {
    "effectiveDateTime",     "effectiveInstant", "effectivePeriod.end",
    "effectivePeriod.start", "issued",           NULL};

static struct view first_member(struct view json, const char *const *keys)
{
    struct view member = {0};
    while (*keys && view_type(member) <= VIEW_NULL)
        member = view_member(json, *keys++);
    return member;
}

static struct view value_of(struct view part)
{
    static const char *const keys[] = {
        "valueQuantity", "valueCodeableConcept", "valueBoolean", "valueInteger", "valueDateTime",
        "valueString",   "valueRange",           "valueRatio",   "valuePeriod",  NULL};
    return first_member(part, keys);
}

static struct span read_amount(struct view value, const struct unit *units)
{
    const struct view low = view_member(value, "low"), high = view_member(value, "high");
    if (!low.document && !high.document)
        return quantity_read(value, units);
    return (struct span){quantity_read(low, units).low, quantity_read(high, units).high};
}

static struct span read_coded(const struct reading *reading, const struct observable *row,
                              struct view value)
{
    struct period date;
    if (row->form == FORM_QUANTITY)
        return read_amount(value, row->units);
    if (row->form == FORM_DATE) {
        if (!period_parse(view_text(value), &date) || date.first_ms > reading->chart->as_of.last_ms)
            return ANY_VALUE;
        const struct span ago = years_since(date, reading->chart->as_of.first_ms);
        return (struct span){fmax(ago.low, 0), fmax(ago.high, 0)};
    }
    const struct answer *answer = CODE_FIND(row->answers, value);
    struct span span = answer ? answer->span : ANY_VALUE;
    if (row->form == FORM_YES_OR_NO && view_type(value) == VIEW_BOOL)
        span = exactly(view_is_true(value));
    if (row->form == FORM_YES_OR_NO && items[row->item].type == INPUT_INTEGER && span.low == 1)
        span.high = INFINITY; /* yes, but how many? */
    return span;
}

static const char *named_input(struct view concept)
{
    VIEW_EACH(coding, view_member(concept, "coding"))
    if (view_member_is(coding, "system", INPUT_CODE_SYSTEM))
        return view_member_text(coding, "code");
    return NULL;
}

static struct finding *finding_named(struct chart *chart, const char *input, struct error *err)
{
    for (size_t i = 0; i < chart->finding_count; i++)
        if (strcmp(chart->findings[i].input, input) == 0)
            return &chart->findings[i];
    if (chart->finding_count == CHART_MAX_FINDINGS) {
        fail(err, ERR_TOO_LARGE, "", "a record may give up to %d inputs", CHART_MAX_FINDINGS);
        return NULL;
    }
    chart->findings[chart->finding_count].input = input;
    return &chart->findings[chart->finding_count++];
}

/* The value of an observation whose code is an input's name. */
static void read_named(const struct chart *chart, const struct finding *finding, struct view value,
                       struct finding *offer)
{
    const size_t index = (size_t)(finding - chart->findings);
    const char *word = view_text(value);
    const json_t *declaration = json_object_get(chart->vocabulary, finding->input);
    const char *unit = json_string_value(json_object_get(declaration, "unit"));
    offer->span = ANY_VALUE;
    offer->type = INPUT_NUMBER;
    if (index < ITEM_COUNT && items[index].words) {
        offer->type = INPUT_CATEGORY;
        for (size_t i = 0; word && items[index].words[i]; i++)
            if (text_matches(word, strlen(word), items[index].words[i]))
                offer->span = exactly((double)i);
    } else if (word) {
        offer->word = word;
    } else if (view_type(value) == VIEW_BOOL) {
        offer->type = INPUT_BOOLEAN;
        offer->span = exactly(view_is_true(value));
    } else {
        const bool in_years = unit && strcmp(unit, "year") == 0;
        offer->span = read_amount(
            value, (struct unit[]){{"", 1}, {unit, 1}, {in_years ? "a" : NULL, 1}, {0}});
    }
}

/* Whether the observation is of a stretch of time, longer than a day, that is over. */
static bool has_ended(const struct reading *reading)
{
    const struct view period = view_member(reading->resource->json, "effectivePeriod");
    struct period start, end;
    return period_parse(view_member_text(period, "end"), &end) &&
           end.last_ms < reading->chart->as_of.first_ms &&
           (!period_parse(view_member_text(period, "start"), &start) ||
            end.first_ms - start.first_ms > DAY_MS);
}

static void follow_smoking(struct reading *reading, struct finding *status)
{
    reading->ever_smoked |= status->span.low >= FORMER_SMOKER;
    if (status->span.low == CURRENT_SMOKER &&
        status->when.first_ms > reading->last_smoking.first_ms)
        reading->last_smoking = status->when;
    /* "Smoked from 1980 to 2005" does not say what they do now. */
    if (status->span.low == CURRENT_SMOKER && has_ended(reading))
        status->span.low = FORMER_SMOKER;
}

static bool is_valid(struct reading *reading)
{
    const struct view json = reading->resource->json;
    if (!view_member_text(json, "status"))
        reading_note(reading, "An observation with no status was left out.");
    return view_type(view_member(json, "focus")) <= VIEW_NULL &&
           (view_member_is(json, "status", "final") || view_member_is(json, "status", "amended") ||
            view_member_is(json, "status", "corrected"));
}

/* A state whose period has yet to end holds from its start, as one with no end does. An amount
 * does not, since it takes in what is still to come. */
static bool read_when(const struct reading *reading, bool is_state, struct period *when,
                      struct error *err)
{
    const struct view json = reading->resource->json;
    struct period start;
    if (!reading_date(reading, json, date_keys, when, err))
        return false;
    if (is_state && when->first_ms > reading->chart->as_of.last_ms &&
        period_parse(view_member_text(view_member(json, "effectivePeriod"), "start"), &start))
        *when = start;
    /* In a history of periods, one ends on the day that the next begins, and gives way to it. */
    if (is_state && has_ended(reading))
        when->first_ms--;
    return true;
}

/* The observation itself, or one of its components. */
static bool read_part(struct reading *reading, struct view part, struct error *err)
{
    struct chart *chart = reading->chart;
    const struct view code = view_member(part, "code");
    const struct observable *row = CODE_FIND(observables, code);
    const char *input = row ? NULL : named_input(code);
    if (!row && !input)
        return true;
    const struct view value = value_of(part);
    struct finding offer = {.source = reading->resource};
    if (view_type(value) <= VIEW_NULL || !is_valid(reading))
        return true;
    if (!read_when(reading, row && row->item == ITEM_SMOKING, &offer.when, err))
        return false;
    if (offer.when.first_ms > chart->as_of.last_ms)
        return true;
    struct finding *finding = row ? &chart->findings[row->item] : finding_named(chart, input, err);
    if (!finding)
        return false;
    if (row) {
        offer.type = items[row->item].type;
        offer.span = read_coded(reading, row, value);
    } else {
        read_named(chart, finding, value, &offer);
    }
    /* A former smoker's "none a day" says nothing of the years when they smoked. */
    if (row && row->item == ITEM_CIGARETTES && offer.span.high == 0)
        return true;
    if (finding == &chart->findings[ITEM_SMOKING])
        follow_smoking(reading, &offer);
    finding_offer(finding, &offer);
    return true;
}

bool observation_read(struct reading *reading, struct error *err)
{
    if (!read_part(reading, reading->resource->json, err))
        return false;
    VIEW_EACH(component, view_member(reading->resource->json, "component"))
    if (!read_part(reading, component, err))
        return false;
    return true;
}

static void note_on(struct reading *reading, const struct finding *finding, const char *text)
{
    reading->resource = finding->source;
    reading_note(reading, text);
}

static void forget(struct finding *finding)
{
    *finding = (struct finding){finding->input};
}

static bool is(const struct finding *finding, double value)
{
    return finding->source && finding->span.low == value && finding->span.high == value;
}

static bool is_exact(const struct finding *finding)
{
    return is(finding, finding->span.low);
}

static bool is_of_a_later_day(const struct finding *finding, const struct finding *other)
{
    return finding->when.first_ms / DAY_MS > other->when.first_ms / DAY_MS;
}

/* Pack-years never fall, so a newer history that gives fewer only shows that they have cut down. */
static void settle_pack_years(struct chart *chart)
{
    struct finding *total = &chart->findings[ITEM_PACK_YEARS];
    struct finding *daily = &chart->findings[ITEM_CIGARETTES];
    const struct finding *duration = &chart->findings[ITEM_YEARS_SMOKED];
    if (!is_exact(daily) || !is_exact(duration))
        return;
    const double derived = daily->span.low * duration->span.low / CIGARETTES_IN_A_PACK;
    if (is_of_a_later_day(duration, total) && derived > total->span.high)
        forget(total); /* to be derived from the newer history */
    else if (total->source && !is_exact(total) && derived < total->span.low)
        forget(daily); /* or too few would be derived in place of the range */
}

/* The latest time at which the record shows that they still smoked. */
static int64_t smoked_until_ms(const struct reading *reading)
{
    const struct chart *chart = reading->chart;
    const struct finding *quit = &chart->findings[ITEM_YEARS_QUIT];
    if (is(&chart->findings[ITEM_SMOKING], CURRENT_SMOKER))
        return chart->as_of.first_ms;
    if (quit->source && fabs(quit->span.high) < LONGEST_LIFE_YEARS)
        return chart->as_of.first_ms - (int64_t)(quit->span.high * DAYS_A_YEAR * DAY_MS);
    return reading->last_smoking.first_ms;
}

/* Whether they quit after they were last seen to smoke. A status over a period may outlast the
 * date, and a date that was still to come when it was recorded is only a plan. */
static bool has_quit_since(const struct chart *chart, const struct finding *status,
                           const struct finding *quit)
{
    const int64_t today_ms = chart->as_of.first_ms;
    return is(status, CURRENT_SMOKER) && quit->source && status->when.first_ms != INT64_MIN &&
           quit->when.first_ms != INT64_MIN &&
           view_type(view_member(status->source->json, "effectivePeriod")) <= VIEW_NULL &&
           quit->span.high < years_since(status->when, today_ms).low &&
           quit->span.high >= years_since(quit->when, today_ms).low;
}

static void settle_smoking(struct reading *reading)
{
    struct chart *chart = reading->chart;
    struct finding *status = &chart->findings[ITEM_SMOKING],
                   *quit = &chart->findings[ITEM_YEARS_QUIT];
    if (is(status, NEVER_SMOKED) && reading->ever_smoked) {
        chart->smoking_conflict = true;
        note_on(reading, status, "The latest smoking status is never, but an earlier one is not.");
    }
    if (has_quit_since(chart, status, quit))
        status->span = exactly(FORMER_SMOKER);
    /* A date of quitting is void once they have smoked again, even if it is copied forward. */
    const struct period smoked = reading->last_smoking;
    const bool relapsed = smoked.first_ms > quit->when.last_ms ||
                          (quit->source && smoked.first_ms != INT64_MIN &&
                           years_since(smoked, chart->as_of.first_ms).high < quit->span.low);
    if (quit->source && (relapsed || !is(status, FORMER_SMOKER)))
        forget(quit);

    const struct finding *dose = &chart->findings[ITEM_PACK_YEARS];
    dose = dose->source ? dose : &chart->findings[ITEM_YEARS_SMOKED];
    if (dose->source && dose->when.first_ms != INT64_MIN &&
        smoked_until_ms(reading) > dose->when.last_ms + (int64_t)366 * DAY_MS) {
        chart->smoking_outdated = true;
        note_on(reading, dose,
                "The amount smoked was recorded over a year ago, and has grown since.");
    }
}

void observations_settle(struct reading *reading)
{
    struct chart *chart = reading->chart;
    for (const struct finding *at = chart->findings; at < chart->findings + chart->finding_count;
         at++)
        if (at->source && !at->word && isinf(at->span.low) && isinf(at->span.high))
            note_on(reading, at,
                    "The latest observation of an input has a unit or a value that is not "
                    "understood, so that input is unknown.");
    settle_pack_years(chart);
    settle_smoking(reading);
    struct finding *bmi = &chart->findings[ITEM_BMI];
    const struct finding *height = &chart->findings[ITEM_HEIGHT],
                         *weight = &chart->findings[ITEM_WEIGHT];
    if (is_exact(height) && is_exact(weight) && is_of_a_later_day(weight, bmi))
        forget(bmi); /* to be derived from the newer weight */
}
