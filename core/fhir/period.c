#include "core/fhir/period.h"

#include "core/base/calendar.h"

#include <time.h>

static struct tm date_of(int64_t time_ms)
{
    const time_t seconds = time_ms / SECOND_MS - (time_ms % SECOND_MS < 0);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return (struct tm){.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
}

bool period_parse(const char *text, struct period *period)
{
    char date[] = "0000-01-01";
    const size_t length = text ? strlen(text) : 0;
    const bool is_year = length == strlen("YYYY"), is_month = length == strlen("YYYY-MM");
    if (is_year || is_month) {
        for (size_t i = 0; i < length; i++)
            date[i] = text[i];
        text = date;
    }
    if (!text || !time_parse(text, &period->first_ms))
        return false;
    period->last_ms = period->first_ms + (length == strlen(date) ? DAY_MS - 1 : 0);
    if (is_year || is_month) {
        struct tm next = date_of(period->first_ms);
        next.tm_mon += is_year ? 12 : 1;
        period->last_ms = (int64_t)timegm(&next) * SECOND_MS - 1;
    }
    return true;
}

static double anniversary_s(struct tm date, int years)
{
    date.tm_year += years;
    return (double)timegm(&date);
}

static double years_between(struct tm from, struct tm to)
{
    const bool early =
        to.tm_mon != from.tm_mon ? to.tm_mon < from.tm_mon : to.tm_mday < from.tm_mday;
    const int whole = to.tm_year - from.tm_year - early;
    const double last = anniversary_s(from, whole);
    return whole + (anniversary_s(to, 0) - last) / (anniversary_s(from, whole + 1) - last);
}

struct span years_since(struct period period, int64_t until_ms)
{
    const struct tm until = date_of(until_ms);
    const double most = years_between(date_of(period.first_ms), until);
    const bool one_day = period.last_ms - period.first_ms < DAY_MS;
    return (struct span){one_day ? most : years_between(date_of(period.last_ms), until), most};
}
