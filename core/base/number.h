/* Numbers to text and back, exactly and without regard to locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NUMBER_TEXT_BYTES = 32 };

/* Writes the shortest text that reads back as `value`, with a NUL, and returns its length. */
size_t number_format(double value, char text[NUMBER_TEXT_BYTES]);

/* Reads all of the text as one finite decimal number, with an optional sign and exponent. */
__attribute__((warn_unused_result)) bool number_parse(const char *text, size_t length,
                                                      double *value);
