/* Names as people type them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether text is the name but for ASCII letter case, spaces, hyphens and underscores. A range
 * keeps its hyphen: I-II is not III, nor 1-9 19. */
bool text_matches(const char *text, size_t length, const char *name);

/* Finds the known name closest to a mistyped one. Start from (struct nearest){.typed = text},
 * offer each name, then read `name`: it stays NULL if none was close. */
struct nearest {
    const char *typed;
    const char *name;
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);

/* Length of the UTF-8 character at text, or 0 if the bytes are not one. */
size_t text_character_bytes(const char *text, size_t length);

/* Reads all of the text as exactly `size` bytes in hexadecimal. */
bool hex_parse(const char *text, unsigned char *bytes, size_t size);
