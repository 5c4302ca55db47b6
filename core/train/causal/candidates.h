/* A table's columns as the variables of a graph, less those that cannot be. */
#pragma once

#include "core/train/causal/sample.h"
#include "core/train/dataset.h"

/* Each list ends with NULL. */
struct column_choice {
    const char *const *only; /* empty for every column that is not an identifier */
    const char *const *ignored, *const *categorical;
};

struct omission {
    const char *column, *reason;
};

struct candidates {
    struct dataset people; /* those whose outcome is known, without predictors */
    /* The outcome, and then the rest by name, so that the file's order cannot matter. */
    struct predictor *variables;
    struct measures measures; /* the same again */
    struct omission *omissions;
    size_t omission_count;
};

enum { OUTCOME_VARIABLE = 0 };

/* Notes each column that it leaves out, and each rare category, whose cells become missing. */
MUST_USE bool candidates_read(struct training *training, const struct frame *frame,
                              const struct outcome_columns *outcome,
                              const struct column_choice *choice, struct arena *arena,
                              struct candidates *columns, struct error *err);

/* The people for whom the listed variables are all known, with those as predictors. */
MUST_USE bool candidates_dataset(struct training *training, const struct candidates *columns,
                                 const size_t *chosen, size_t count, struct arena *arena,
                                 struct dataset *data, struct error *err);
