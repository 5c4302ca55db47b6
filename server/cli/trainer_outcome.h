/* The options of the trainers that fit one outcome of a table: which columns hold it, and what the
 * model is to say of it. */
#pragma once

#include "core/train/outputs.h"
#include "core/train/performance.h"
#include "server/cli/trainer.h"

enum outcome_option_set { OUTCOME_BINARY = 1, OUTCOME_TIMED = 2 };

struct outcome_options {
    struct option_row options[16];
    struct outcome_columns columns;
    struct output_plan outputs; /* these three are set by outcome_options_read */
    struct band_plan bands;
    struct table_options table;
    const char *predictions;
    const char *missing, *decimal, *years, *cuts, *band_names;
    bool finds_cuts; /* set by a trainer that does: `bands` may then lack its cuts or its names */
    int64_t bootstraps;
};

/* Fills options[] with --outcome, --case, --missing, --decimal, --cuts, --bands, --bootstrap,
 * --predictions, and with those of each set that is named in `sets`. */
void outcome_options_open(struct outcome_options *options, unsigned sets);
/* After options_parse and trainer_start. */
MUST_USE bool outcome_options_read(struct outcome_options *options, struct trainer *trainer,
                                   struct error *err);

/* Writes the --predictions file, if one was asked for: each row's id or line, outcome, `values` (by
 * row, then name) and held-out score. */
MUST_USE bool predictions_save(const struct outcome_options *options, const struct dataset *data,
                               const char *const *names, size_t count, const double *values,
                               const struct performance *performance, struct error *err);
/* The same for a fit's outputs, from performance->fitted. */
MUST_USE bool predictions_save_outputs(const struct outcome_options *options,
                                       struct trainer *trainer, const struct dataset *data,
                                       const struct outputs *outputs,
                                       const struct performance *performance, struct error *err);

/* For bands on a probability, whose cuts must lie between 0 and 1. */
MUST_USE bool outcome_check_probability_cuts(const struct band_plan *bands, struct error *err);
