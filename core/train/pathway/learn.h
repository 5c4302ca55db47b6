/* Learns all six models, binomial and multinomial, from some people, and scores everyone. Nothing
 * about the others' outcomes is looked at. */
#pragma once

#include "core/train/pathway/ladder.h"

enum form { FORM_BINOMIAL, FORM_MULTINOMIAL, FORM_COUNT };

/* By person. */
struct prediction {
    double *score;
    uint8_t *positive;  /* at or above the cut nearest the corner of the learners' ROC curve */
    uint8_t *likeliest; /* the disease; multinomial only */
};

struct learnt_rung {
    struct arena arena;
    struct rung_size size;
    double combination[SUBTYPE_COUNT]; /* the paper's a, b and c */
    struct fit fits[FORM_COUNT];
    struct matrix probabilities; /* of each subtype */
    struct prediction predictions[FORM_COUNT];
    double cuts[FORM_COUNT];
};

struct learnt {
    struct arena arena;
    struct projection projections[PROJECTION_COUNT];
    struct learnt_rung rungs[RUNG_COUNT];
};

/* From each subtype's log odds against no cancer to its probability, in place, row by row. */
void subtype_probabilities(const struct matrix *log_odds);
/* The paper's S: a, b and c times those. */
void subtype_score(const struct matrix *probabilities, const double combination[SUBTYPE_COUNT],
                   double *scores);

/* Call learnt_close afterwards, even on failure. */
MUST_USE bool ladder_learn(const struct ladder_settings *settings,
                           const struct predictors *predictors, struct people people,
                           struct learnt *learnt, struct error *err);
void learnt_close(struct learnt *learnt);
