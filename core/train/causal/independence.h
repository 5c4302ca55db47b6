/* Likelihood-ratio tests of whether two variables are independent given others (Sedgewick 2019).
 *
 * One of the two is regressed on the others, with and without the second: linearly if either is a
 * number, and otherwise by multinomial logistic regression. A test uses the rows in which all its
 * variables are known. One thread at a time. */
#pragma once

#include "core/train/causal/sample.h"

struct independence {
    const struct sample *sample;
    struct remembered_test *memory;
    struct arena scratch;
    bool rough; /* set it to test categories by least squares too, which is far quicker */
    bool failed;
};

MUST_USE bool independence_open(struct independence *tests, const struct sample *sample,
                                struct arena *arena, struct error *err);
/* False if memory ran out during any test. */
MUST_USE bool independence_close(struct independence *tests, struct error *err);

/* The P value. `context` is a struct independence. Where nothing can be tested, the answer is 1 if
 * nothing is given, and otherwise 0: a set that fixes a variable does not separate it. */
double independence_p(void *context, size_t a, size_t b, const size_t *given, size_t count);
