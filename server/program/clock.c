#include "server/program/clock.h"

#include <time.h>

static int64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t clock_now_ms(void)
{
    return read_us(CLOCK_REALTIME) / 1000;
}

int64_t clock_elapsed_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

void write_time(struct writer *writer, const char *key, int64_t time_ms)
{
    /* Many replies in a row fall in the same second. */
    static _Thread_local time_t seconds;
    static _Thread_local char text[48];
    static _Thread_local size_t seconds_length;
    if (!seconds_length || seconds != time_ms / SECOND_MS) {
        struct tm parts = {0};
        seconds = time_ms / SECOND_MS;
        gmtime_r(&seconds, &parts);
        seconds_length = strftime(text, sizeof text - sizeof "000Z", "%FT%T.", &parts);
    }
    const int fraction = (int)(time_ms % SECOND_MS);
    size_t length = seconds_length;
    for (int unit = 100; unit; unit /= 10)
        text[length++] = (char)('0' + fraction / unit % 10);
    text[length++] = 'Z';
    write_text_span(writer, key, text, length);
}
