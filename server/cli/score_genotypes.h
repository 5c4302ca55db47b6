/* What the command line says of a file of genotypes. */
#pragma once

#include "core/genetics/options.h"
#include "server/program/options.h"

#include <jansson.h>

struct genotype_flags {
    const char *path;
    struct genotype_words words;
    struct genotype_options options;
    bool json;
    struct option_row rows[9];
};

/* Returns the table for a usage. */
const struct option_row *genotype_flags_declare(struct genotype_flags *flags);

/* After options_parse: completes flags->options, or exits on a mistake. */
void genotype_flags_check(struct genotype_flags *flags, const char *command);

/* Adds those that were given to a request's `genotype_options`. */
MUST_USE bool genotype_flags_apply(const struct genotype_flags *flags, json_t *request,
                                   struct error *err);
