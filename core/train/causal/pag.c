#include "core/train/causal/pag.h"

#include "core/train/causal/sample.h"

bool pag_open(struct pag *pag, size_t count, const bool *joined, struct arena *arena,
              struct error *err)
{
    pag->count = count;
    if (!ARENA_NEW(arena, pag->marks, count * count, err))
        return false;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            if (a != b && (!joined || joined[a * count + b]))
                PAG_MARK(pag, a, b) = MARK_CIRCLE;
    return true;
}

void pag_spell(const struct pag *pag, size_t from, size_t to, char text[4])
{
    text[0] = " o-<"[PAG_MARK(pag, to, from)];
    text[1] = '-';
    text[2] = " o->"[PAG_MARK(pag, from, to)];
    text[3] = '\0';
}

void pag_blanket(const struct pag *pag, size_t target, bool *blanket)
{
    size_t queue[SAMPLE_MAX_VARIABLES], queued = 1;
    bool entered[SAMPLE_MAX_VARIABLES] = {0}; /* by an arrowhead, so a path may collide there */
    queue[0] = target;
    entered[target] = true;
    for (size_t v = 0; v < pag->count; v++)
        blanket[v] = false;
    for (size_t next = 0; next < queued; next++) {
        const size_t at = queue[next];
        for (size_t v = 0; v < pag->count; v++) {
            if (at == target ? !PAG_MARK(pag, v, at) : PAG_MARK(pag, v, at) != MARK_ARROW)
                continue;
            blanket[v] = v != target;
            if (PAG_MARK(pag, at, v) == MARK_ARROW && !entered[v]) {
                entered[v] = true;
                queue[queued++] = v;
            }
        }
    }
}
