/* FCI-MAX (Raghu et al. 2018): from a skeleton and a test of independence to a partial ancestral
 * graph. Every step reads one state of the graph and writes the next, so the order of the variables
 * does not matter. */
#pragma once

#include "core/train/causal/pag.h"

enum { FCI_MAX_DEPTH = 7 };

/* The P value of "a and b are independent given these". */
typedef double independence_test(void *context, size_t a, size_t b, const size_t *given,
                                 size_t count);

struct fci_plan {
    independence_test *test;
    void *context;
    double alpha; /* a P value above this is independence */
    size_t depth; /* the most variables to condition on, up to FCI_MAX_DEPTH */
    size_t pool;  /* the most to choose them from: those most associated with both of the pair */
};

/* Each starts from the graph of pag_open. */

/* Only the first step, which removes each edge whose ends some of their neighbours separate. */
MUST_USE bool fci_thin(const struct fci_plan *plan, struct pag *pag, struct error *err);
MUST_USE bool fci_max(const struct fci_plan *plan, struct pag *pag, struct error *err);
