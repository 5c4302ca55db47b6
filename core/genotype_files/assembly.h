/* Which assembly of the genome a file is on: what its header says, and what its rows show. */
#pragma once

#include "core/genetics/site.h"

/* The build that a line of prose or a path names. BUILD_UNKNOWN if it names none, or several. */
enum build assembly_named_in(struct slice text);

/* The build on which a chromosome has this length. */
enum build assembly_of_length(uint8_t chromosome, uint32_t length);

/* Start from {0}. */
struct assembly_clues {
    bool overruns[BUILD_COUNT];          /* a site lies past the end of its chromosome */
    unsigned landmarks[BUILD_OTHER + 1]; /* well-known SNPs, by the build that has them there */
};

void assembly_observe(struct assembly_clues *clues, const struct site *site);

/* Whether the rows fit another build better than this one. */
bool assembly_contradicts(const struct assembly_clues *clues, enum build build);
