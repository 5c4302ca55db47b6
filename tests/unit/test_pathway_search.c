/* The pathway trainer's two searches, against the slow way of getting the same answer. */
#include "core/stats/random.h"
#include "core/stats/roc.h"
#include "core/train/pathway/conditional.h"
#include "core/train/pathway/nested.h"

#include <criterion/criterion.h>
#include <math.h>

enum { ROWS = 1200, COLUMNS = 12, TRAINING = 900, SNPS = 3 };

static struct arena arena = {.budget = ARENA_UNLIMITED};
static struct error err;

static void finish(void)
{
    arena_close(&arena);
}

TestSuite(pathway_search, .fini = finish);

Test(pathway_search, nested_models_have_the_aucs_of_separate_fits)
{
    static double values[COLUMNS][ROWS], outcomes[ROWS], scores[ROWS];
    static uint8_t is_case[ROWS];
    static size_t rows[ROWS];
    const double *columns[COLUMNS];
    size_t widths[COLUMNS];
    struct random random = random_stream(7, 0);
    for (size_t i = 0; i < ROWS; i++) {
        double log_odds = 0;
        for (size_t j = 0; j < COLUMNS; j++) {
            /* Column 5 is twice column 4. */
            values[j][i] = j == 5 ? 2 * values[4][i]
                                  : (j ? 0.5 * values[j - 1][i] : 0) + random_normal(&random);
            log_odds += values[j][i] * ((double)(j % 3) - 1) / 2;
            columns[j] = values[j];
            widths[j] = j + 1;
        }
        outcomes[i] = is_case[i] = random_uniform(&random) < fit_expit(log_odds);
        rows[i] = i;
    }
    const struct nested_models models = {{ROWS, COLUMNS, columns}, is_case, widths, COLUMNS};
    const struct split split = {rows, rows + TRAINING, TRAINING, ROWS - TRAINING};
    struct algebra *algebra = algebra_open(&err);
    double aucs[COLUMNS];
    cr_assert(algebra && nested_aucs(algebra, &models, &split, aucs, &err), "%s", err.detail);
    algebra_close(algebra);
    for (size_t m = 0; m < COLUMNS; m++) {
        const struct fit_problem problem = {
            {ROWS, m + 1, columns}, {FIT_LOGISTIC, outcomes}, rows, TRAINING, .lenient = true};
        struct fit fit;
        struct roc roc;
        cr_assert(fit_model(&problem, &arena, &fit, &err));
        fit_predict(&fit, 0, &problem.design, split.test, split.test_count, scores);
        cr_assert(roc_make(scores, is_case + TRAINING, split.test_count, &roc, &arena, &err));
        cr_expect_float_eq(aucs[m], roc_auc(&roc).value, 3e-4, "model %zu", m);
    }
}

/* The first and the last SNP are independent, and the middle one has r = 1/2 with each. Returns a
 * bit for each that is selected. */
static unsigned select_among(double first, double middle, double last, uint64_t spacing)
{
    static const uint16_t copies[SNPS][8] = {
        {0, 0, 0, 0, 2, 2, 2, 2}, {0, 0, 0, 2, 0, 2, 2, 2}, {0, 0, 2, 2, 0, 0, 2, 2}};
    const double z[SNPS] = {first, middle, last};
    uint16_t dosages[SNPS][8];
    struct cohort_variant variants[SNPS];
    struct signal signals[SNPS];
    for (size_t v = 0; v < SNPS; v++) {
        for (size_t i = 0; i < 8; i++)
            dosages[v][i] = copies[v][i] * DOSAGE_ONE;
        variants[v] = (struct cohort_variant){.calls = {dosages[v], ROW_DOSAGES}};
        signals[v] = (struct signal){v, v, (uint64_t)1 << 32 | v * spacing, z[v]};
    }
    cr_assert(conditional_select(&(struct cohort){NULL, 8, variants, SNPS}, signals, SNPS, 0.001, 1,
                                 &err));
    return signals[0].selected << 2 | signals[1].selected << 1 | signals[2].selected;
}

/* Given one SNP, another's z is (z - r z') / sqrt(1 - r²), and P = 0.001 is at 3.29. */
Test(pathway_search, conditional_selection_follows_the_linkage)
{
    cr_expect_eq(select_among(10, 7.8, 0, 1000), 4);   /* 3.23 */
    cr_expect_eq(select_among(10, 7.9, 1, 1000), 6);   /* 3.35 */
    cr_expect_eq(select_among(10, 2.1, 0, 1000), 6);   /* -3.35: hidden until then */
    cr_expect_eq(select_among(10, 5, 0, 20000000), 6); /* too far apart to be linked */
    /* The strongest goes first, and leaves again: given both others it has (11 - 10) / sqrt(1/2).
     */
    cr_expect_eq(select_among(10, 11, 10, 1000), 5);
}
