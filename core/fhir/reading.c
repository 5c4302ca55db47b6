#include "core/fhir/reading.h"

#include "core/base/text.h"

void reading_note(struct reading *reading, const char *text)
{
    struct chart *chart = reading->chart;
    for (size_t i = 0; i < chart->note_count; i++)
        if (chart->notes[i].text == text)
            return;
    if (chart->note_count < CHART_MAX_NOTES)
        chart->notes[chart->note_count++] = (struct note){reading->resource, text};
}

static struct view member_at(struct view json, const char *path)
{
    const char *dot = strchr(path, '.');
    if (!dot)
        return view_member(json, path);
    char outer[32] = "";
    memcpy(outer, path, (size_t)(dot - path));
    return view_member(view_member(json, outer), dot + 1);
}

bool reading_date(const struct reading *reading, struct view json, const char *const *keys,
                  struct period *date, struct error *err)
{
    const struct resource *resource = reading->resource;
    *date = UNDATED;
    for (; *keys; keys++) {
        const struct view member = member_at(json, *keys);
        if (view_type(member) > VIEW_NULL)
            return period_parse(view_text(member), date) ||
                   fail(err, ERR_INVALID, "",
                        "%s of %s/%s must be a date such as 2024-03-18 or 2024-03-18T09:30:00Z",
                        *keys, resource->type, resource->id ? resource->id : "(no id)");
    }
    return true;
}

static bool is_same_word(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

void finding_offer(struct finding *finding, const struct finding *offer)
{
    if (!finding->source || offer->when.first_ms > finding->when.first_ms) {
        const char *input = finding->input;
        *finding = *offer;
        finding->input = input;
    } else if (offer->when.first_ms == finding->when.first_ms) {
        finding->span = (struct span){fmin(finding->span.low, offer->span.low),
                                      fmax(finding->span.high, offer->span.high)};
        if (!is_same_word(finding->word, offer->word))
            finding->word = NULL;
    }
}

struct span quantity_read(struct view quantity, const struct unit *units)
{
    const char *code = view_member_text(quantity, "code");
    const char *comparator = view_member_text(quantity, "comparator");
    const char *unit = code ? code : view_member_text(quantity, "unit");
    const bool bare = view_type(quantity) == VIEW_NUMBER;
    unit = unit ? unit : "";
    while (units->text && !text_matches(unit, strlen(unit), units->text))
        units++;
    const double value =
        view_number(bare ? quantity : view_member(quantity, "value")) * units->factor;
    if (!units->text || !isfinite(value))
        return ANY_VALUE;
    if (!comparator)
        return exactly(value);
    return (struct span){*comparator == '>' ? value : -INFINITY,
                         *comparator == '<' ? value : INFINITY};
}
