/* Lists on the command line. */
#pragma once

#include "core/lists/list.h"
#include "core/lists/mapping.h"
#include "server/program/options.h"

/* The options of any command that maps a table to a model's inputs. */
struct mapping_flags {
    struct text_list columns, values, constants, missing;
    const char *decimal;
    struct option_row rows[6];
};

/* Returns the table for a usage. */
const struct option_row *mapping_flags_declare(struct mapping_flags *flags);
/* After options_parse. */
struct mapping_options mapping_flags_options(const struct mapping_flags *flags);

/* Scores every patient to standard output. Standard error gets the unused columns, a progress bar
 * if it is a terminal, and the counts. */
MUST_USE bool print_list(const struct list_source *source, const struct model *model,
                         enum table_format format, struct error *err);
