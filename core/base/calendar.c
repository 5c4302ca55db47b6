#include "core/base/calendar.h"

#include <string.h>
#include <time.h>

static bool take_digits(const char **text, int count, int *value)
{
    *value = 0;
    for (; count && **text >= '0' && **text <= '9'; count--)
        *value = *value * 10 + *(*text)++ - '0';
    return count == 0;
}

static bool take_one_of(const char **text, const char *characters)
{
    const bool found = **text && strchr(characters, **text);
    *text += found;
    return found;
}

/* What follows the seconds: a fraction and the zone, as milliseconds to add. */
static bool take_rest(const char **text, int64_t *rest_ms)
{
    int digit, hours, minutes;
    if (take_one_of(text, "."))
        for (int unit = 100; take_digits(text, 1, &digit); unit /= 10)
            *rest_ms += (int64_t)digit * unit;
    if (take_one_of(text, "Zz"))
        return true;
    const int64_t sign = **text == '-' ? 1 : -1;
    if (!take_one_of(text, "+-") || !take_digits(text, 2, &hours) || !take_one_of(text, ":") ||
        !take_digits(text, 2, &minutes))
        return false;
    *rest_ms += sign * (hours * 60 + minutes) * 60 * SECOND_MS;
    return hours < 24 && minutes < 60;
}

bool time_parse(const char *text, int64_t *time_ms)
{
    struct tm parts = {0};
    int64_t rest_ms = 0;
    if (!take_digits(&text, 4, &parts.tm_year) || !take_one_of(&text, "-") ||
        !take_digits(&text, 2, &parts.tm_mon) || !take_one_of(&text, "-") ||
        !take_digits(&text, 2, &parts.tm_mday))
        return false;
    if (take_one_of(&text, "Tt ") &&
        !(take_digits(&text, 2, &parts.tm_hour) && take_one_of(&text, ":") &&
          take_digits(&text, 2, &parts.tm_min) && take_one_of(&text, ":") &&
          take_digits(&text, 2, &parts.tm_sec) && take_rest(&text, &rest_ms)))
        return false;
    parts.tm_year -= 1900;
    parts.tm_mon--;
    /* timegm carries 30 February over into March, which shows that it was no date. */
    const struct tm typed = parts;
    *time_ms = (int64_t)timegm(&parts) * SECOND_MS + rest_ms;
    return !*text && parts.tm_mon == typed.tm_mon && parts.tm_mday == typed.tm_mday &&
           parts.tm_hour == typed.tm_hour && parts.tm_min == typed.tm_min;
}

/* Any time of day that follows is passed over. */
static bool parse_as(const char *text, const char *format, int64_t *day)
{
    struct tm parts = {0};
    const char *rest = strptime(text, format, &parts);
    const int typed_day = parts.tm_mday;
    const bool has_time = rest && (*rest == ' ' || *rest == 'T') && strchr(rest, ':');
    *day = (int64_t)timegm(&parts) * SECOND_MS / DAY_MS;
    return rest && (!*rest || has_time) && parts.tm_year >= 0 && parts.tm_mday == typed_day;
}

bool date_parse(const char *text, const char *field, int64_t *day, struct error *err)
{
    static const char *const formats[] = {
        "%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
        "%b %d, %Y", "%b %d %Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
    };
    bool found = strlen(text) == strlen("20270131") && parse_as(text, "%Y%m%d", day);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        int64_t reading;
        if (!parse_as(text, formats[i], &reading))
            continue;
        if (found && reading != *day)
            return fail(err, ERR_INVALID, field,
                        "could have the day or the month first: write it as 2027-01-31");
        found = true;
        *day = reading;
    }
    return found || fail(err, ERR_INVALID, field, "must be a date, such as 2027-01-31");
}

void date_format(int64_t day, char text[DATE_TEXT_BYTES])
{
    const time_t seconds = day * (DAY_MS / SECOND_MS);
    struct tm parts;
    if (!gmtime_r(&seconds, &parts) || !strftime(text, DATE_TEXT_BYTES, "%Y-%m-%d", &parts))
        text[0] = 0;
}
