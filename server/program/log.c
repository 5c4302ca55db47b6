#include "server/program/log.h"

#include "server/program/clock.h"

#include <stdio.h>

struct writer *log_begin(struct log_line *line, const char *level, const char *event)
{
    *line = (struct log_line){.writer.out = &line->text};
    write_object(&line->writer, NULL);
    write_time(&line->writer, "time", clock_now_ms());
    write_text(&line->writer, "level", level);
    write_text(&line->writer, "event", event);
    return &line->writer;
}

void log_end(struct log_line *line)
{
    write_object_end(&line->writer);
    buffer_byte(&line->text, '\n');
    fputs(buffer_string(&line->text), stderr);
    buffer_close(&line->text);
}

void log_message(const char *level, const char *event, const char *message)
{
    struct log_line line;
    write_optional_text(log_begin(&line, level, event), "message", message);
    log_end(&line);
}
