/* The daemon's log: one JSON object a line on standard error, from any thread. It never holds
 * anything that a client sent. */
#pragma once

#include "core/base/writer.h"

struct log_line {
    struct buffer text;
    struct writer writer;
};

/* level is "info", "warning" or "error". Add members through the writer, then call log_end. */
struct writer *log_begin(struct log_line *line, const char *level, const char *event);
void log_end(struct log_line *line);

void log_message(const char *level, const char *event, const char *message);
