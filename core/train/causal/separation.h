/* The search for sets that make two variables independent, which the steps of fci.h share. */
#pragma once

#include "core/train/causal/fci.h"

struct separator {
    double p; /* 0 until one is found */
    uint16_t members[FCI_MAX_DEPTH];
    uint8_t count;
    bool is_best; /* of all that the pair's neighbours offer */
};

struct separation {
    const struct fci_plan *plan;
    struct pag *pag;
    bool any_will_do; /* no marks will be wanted, so the first separator is as good as the best */
    struct separator *separators; /* count x count; see separation_of */
    struct arena arena;
};

static inline struct separator *separation_of(const struct separation *separation, size_t a,
                                              size_t b)
{
    return &separation->separators[(a < b ? a : b) * separation->pag->count + (a < b ? b : a)];
}

/* Tries each set of `least` to `most` of the variables v with candidates[v], other than a and b,
 * and keeps the one with the largest P value above alpha as the pair's separator. */
void separation_try(const struct separation *separation, size_t a, size_t b,
                    const uint8_t *candidates, size_t least, size_t most);

enum role { ROLE_UNKNOWN, ROLE_COLLIDER, ROLE_SEPARATES };

/* What `middle` is on a path between two variables that have no edge, going by whether the
 * separator with the largest P value holds it. Unknown if nothing separates them. */
enum role separation_role(const struct separation *separation, size_t a, size_t middle, size_t b);
