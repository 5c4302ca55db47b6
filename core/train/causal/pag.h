/* A partial ancestral graph: what holds in every causal structure, hidden causes included, that
 * has the same independences. */
#pragma once

#include "core/base/arena.h"

enum mark {
    MARK_NONE,   /* there is no edge */
    MARK_CIRCLE, /* undecided */
    MARK_TAIL,   /* this end is a cause of the other */
    MARK_ARROW,  /* this end is not a cause of the other */
};

struct pag {
    size_t count;
    uint8_t *marks; /* count x count */
};

/* The mark at `to` on the edge between the two. */
#define PAG_MARK(pag, from, to) ((pag)->marks[(from) * (pag)->count + (to)])

/* With circles at both ends of each pair in joined[count * count], or of every pair if NULL. */
MUST_USE bool pag_open(struct pag *pag, size_t count, const bool *joined, struct arena *arena,
                       struct error *err);

/* Whether the edge could be from --> to. */
static inline bool pag_may_point(const struct pag *pag, size_t from, size_t to)
{
    return PAG_MARK(pag, from, to) != MARK_NONE && PAG_MARK(pag, from, to) != MARK_TAIL &&
           PAG_MARK(pag, to, from) != MARK_ARROW;
}

/* Three characters, such as "o->". */
void pag_spell(const struct pag *pag, size_t from, size_t to, char text[4]);

/* Sets blanket[count] for the Markov blanket: the target's neighbours, and whatever a path of
 * colliders leads to. Without hidden causes those are its children's other parents. */
void pag_blanket(const struct pag *pag, size_t target, bool *blanket);
