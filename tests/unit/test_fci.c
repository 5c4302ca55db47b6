/* FCI-MAX with a perfect test: d-separation in a known graph. Variables are letters. Capitals are
 * observed, and lower-case ones hidden. */
#include "core/stats/random.h"
#include "core/train/causal/fci.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

enum { NODES = 16, HIDDEN_FROM = 12, SEEN = 8 };

struct dag {
    size_t seen;
    unsigned parents[NODES];
};

static struct arena arena = {.budget = ARENA_UNLIMITED};
static struct error err;

static void release(void)
{
    arena_close(&arena);
}

TestSuite(fci, .fini = release);

static unsigned ancestors(const struct dag *dag, unsigned nodes)
{
    for (size_t round = 0; round < NODES; round++)
        for (size_t v = 0; v < NODES; v++)
            nodes |= nodes >> v & 1 ? dag->parents[v] : 0;
    return nodes;
}

/* Lauritzen's criterion: a path in the moral graph of the ancestors. */
static bool connected(const struct dag *dag, size_t a, size_t b, unsigned given)
{
    const unsigned relevant = ancestors(dag, 1U << a | 1U << b | given);
    unsigned reached = 1U << a;
    for (size_t round = 0; round < NODES; round++) {
        for (size_t v = 0; v < NODES; v++) {
            const unsigned family = (1U << v | dag->parents[v]) & ~given;
            reached |= relevant >> v & 1 && family & reached ? family : 0;
        }
    }
    return reached >> b & 1;
}

static double oracle(void *dag, size_t a, size_t b, const size_t *given, size_t count)
{
    unsigned set = 0;
    for (size_t i = 0; i < count; i++)
        set |= 1U << given[i];
    return !connected(dag, a, b, set);
}

static struct pag learn(struct dag *dag)
{
    struct pag pag;
    cr_assert(pag_open(&pag, dag->seen, NULL, &arena, &err));
    cr_assert(fci_max(&(struct fci_plan){oracle, dag, 0.5, FCI_MAX_DEPTH, NODES}, &pag, &err));
    return pag;
}

static size_t node_of(char letter)
{
    return (size_t)(letter >= 'a' ? HIDDEN_FROM + letter - 'a' : letter - 'A');
}

/* "AB aB" is A --> B and a --> B. */
static void expect_pag(const char *arrows, const char *expected)
{
    struct dag dag = {0};
    for (const char *at = arrows; at < arrows + strlen(arrows); at += 3)
        dag.parents[node_of(at[1])] |= 1U << node_of(at[0]);
    for (const char *at = arrows; *at; at++)
        if (*at >= 'A' && *at <= 'Z' && node_of(*at) >= dag.seen)
            dag.seen = node_of(*at) + 1;
    const struct pag pag = learn(&dag);
    char found[200] = "", marks[4];
    for (size_t a = 0; a < dag.seen; a++) {
        for (size_t b = a + 1; b < dag.seen; b++) {
            pag_spell(&pag, a, b, marks);
            if (PAG_MARK(&pag, a, b))
                snprintf(found + strlen(found), sizeof found - strlen(found), "%s%c%s%c",
                         found[0] ? " " : "", (int)('A' + a), marks, (int)('A' + b));
        }
    }
    cr_expect_str_eq(found, expected, "%s gave %s", arrows, found);
}

Test(fci, a_chain_and_a_fork_cannot_be_told_apart)
{
    expect_pag("AB BC", "Ao-oB Bo-oC");
    expect_pag("BA BC", "Ao-oB Bo-oC");
}

Test(fci, a_collider_gets_arrowheads_and_orients_what_follows)
{
    expect_pag("AB CB", "Ao->B B<-oC");
    expect_pag("AC BC CD", "Ao->C Bo->C C-->D");
}

Test(fci, a_hidden_confounder_gives_an_edge_with_two_heads)
{
    expect_pag("AB aB aC DC", "Ao->B B<->C C<-oD");
}

/* A, B, C, D discriminates C, which either causes D or shares a hidden cause with it. */
Test(fci, a_discriminating_path_settles_a_shielded_triple)
{
    expect_pag("AB CB BD CD", "Ao->B B<-oC B-->D C-->D");
    expect_pag("AB aB aC bC bD BD", "Ao->B B<->C B-->D C<->D");
}

Test(fci, a_common_cause_of_a_colliders_parents_points_at_it)
{
    expect_pag("AB AC BD CD AD", "Ao-oB Ao-oC Ao->D Bo->D Co->D");
}

Test(fci, an_uncovered_path_gives_a_tail)
{
    expect_pag("AB AC BD CD", "Ao-oB Ao-oC B-->D C-->D");
}

/* The example in Spirtes, Glymour and Scheines: only B, C and D together separate A from E, and C
 * is next to neither. */
Test(fci, a_set_beyond_the_neighbours_removes_an_edge)
{
    expect_pag("aA aB bD bE CB CD BE DA", "A<->B A<--D B<-oC B-->E Co->D D<->E");
}

static struct dag random_dag(uint64_t seed)
{
    struct random random = random_stream(seed, 0);
    struct dag dag = {SEEN};
    for (size_t b = 0; b < SEEN; b++)
        for (size_t a = 0; a < b; a++)
            dag.parents[b] |= (unsigned)(random_uniform(&random) < 0.25) << a;
    for (size_t hidden = HIDDEN_FROM; hidden < NODES; hidden++)
        for (int child = 0; child < 2; child++)
            dag.parents[random_below(&random, SEEN)] |= 1U << hidden;
    return dag;
}

Test(fci, every_edge_mark_and_blanket_of_a_random_graph_is_true)
{
    const unsigned all = (1U << SEEN) - 1;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct dag dag = random_dag(seed);
        const struct pag pag = learn(&dag);
        for (size_t a = 0; a < SEEN; a++) {
            bool blanket[SEEN];
            pag_blanket(&pag, a, blanket);
            for (size_t b = 0; b < SEEN; b++) {
                const unsigned pair = 1U << a | 1U << b, mark = PAG_MARK(&pag, a, b);
                const bool causes = ancestors(&dag, 1U << a) >> b & 1;
                const bool joined = connected(&dag, a, b, ancestors(&dag, pair) & all & ~pair);
                if (a != b &&
                    ((mark != MARK_NONE) != joined || mark == (causes ? MARK_ARROW : MARK_TAIL) ||
                     blanket[b] != connected(&dag, a, b, all & ~pair)))
                    cr_assert_fail("seed %d, from %zu to %zu", (int)seed, a, b);
            }
        }
    }
}

struct unreliable {
    struct dag dag;
    size_t order[SEEN];
};

/* Wrong one time in ten, and with a P value of its own for each question. */
static double unreliable_test(void *context, size_t a, size_t b, const size_t *given, size_t count)
{
    const struct unreliable *test = context;
    unsigned set = 0;
    for (size_t i = 0; i < count; i++)
        set |= 1U << test->order[given[i]];
    a = test->order[a];
    b = test->order[b];
    struct random random = random_stream(1U << a | 1U << b, set);
    const bool dependent = connected(&test->dag, a, b, set) != (random_uniform(&random) < 0.1);
    return random_uniform(&random) / 2 + (dependent ? 0 : 0.5);
}

Test(fci, the_order_of_variables_does_not_matter_even_when_tests_err)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct unreliable test = {random_dag(seed), {0, 1, 2, 3, 4, 5, 6, 7}};
        const struct fci_plan plan = {unreliable_test, &test, 0.5, 2, 4};
        struct random random = random_stream(seed, 1);
        struct pag plain, shuffled;
        cr_assert(pag_open(&plain, SEEN, NULL, &arena, &err) && fci_max(&plan, &plain, &err));
        random_shuffle(&random, test.order, SEEN);
        cr_assert(pag_open(&shuffled, SEEN, NULL, &arena, &err) && fci_max(&plan, &shuffled, &err));
        for (size_t a = 0; a < SEEN; a++)
            for (size_t b = 0; b < SEEN; b++)
                if (PAG_MARK(&shuffled, a, b) != PAG_MARK(&plain, test.order[a], test.order[b]))
                    cr_assert_fail("seed %d", (int)seed);
    }
}
