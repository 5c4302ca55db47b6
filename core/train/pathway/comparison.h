/* The paper's Table 3 and Figure 2: the twelve models on people that they never saw. */
#pragma once

#include "core/stats/odds.h"
#include "core/train/pathway/learn.h"

enum { DECILES = 10 };

struct rung_performance {
    struct estimate auc, kappa;
    struct estimate auc_gain, reclassification; /* over the binomial model with SNPs */
};

struct comparison {
    size_t people, cases;
    struct rung_performance rungs[RUNG_COUNT][FORM_COUNT];
    /* Of the last model. Ties can leave fewer than ten groups. */
    struct odds_group deciles[FORM_COUNT][DECILES];
    size_t decile_counts[FORM_COUNT];
};

extern const char *const form_names[FORM_COUNT];

/* On the test cohort. */
MUST_USE bool comparison_on_test(const struct predictors *predictors, const struct learnt *learnt,
                                 struct comparison *comparison, struct error *err);

/* On the training cohort, with everything learnt again without each fold. */
MUST_USE bool comparison_in_folds(const struct ladder_settings *settings,
                                  const struct predictors *predictors, struct people people,
                                  struct comparison *comparison, struct error *err);

/* The splits that choose the sizes inside one of those folds. */
size_t comparison_resamplings(const struct ladder_settings *settings);

/* As members of an open object. */
void comparison_write(struct writer *writer, const struct comparison *comparison);
