/* The undirected model and the tests of independence, against their definitions. */
#include "core/stats/distributions.h"
#include "core/stats/fit.h"
#include "core/stats/random.h"
#include "core/train/causal/independence.h"
#include "core/train/causal/mgm.h"

#include <criterion/criterion.h>
#include <math.h>

enum { ROWS = 200 };
enum { SIZE, VESSELS, SPICULATED, TYPE, NOISE, VARIABLES };

static double cells[VARIABLES][ROWS];
static const struct measure measures[] = {{cells[SIZE]},
                                          {cells[VESSELS]},
                                          {cells[SPICULATED], true},
                                          {cells[TYPE], true},
                                          {cells[NOISE]}};
static struct arena arena = {.budget = ARENA_UNLIMITED};
static struct error err;

static void draw(void)
{
    struct random random = random_stream(7, 0);
    for (size_t i = 0; i < ROWS; i++) {
        const double size = cells[SIZE][i] = random_normal(&random);
        cells[VESSELS][i] = 50 + 8 * size + 10 * random_normal(&random);
        cells[SPICULATED][i] = size + random_normal(&random) > 0.5;
        const double type = 0.5 * size + cells[SPICULATED][i] + random_normal(&random);
        cells[TYPE][i] = (type > 0) + (type > 1.2);
        cells[NOISE][i] = random_normal(&random);
    }
}

static void release(void)
{
    arena_close(&arena);
}

TestSuite(mgm, .init = draw, .fini = release);

static struct sample sample_of(const struct measure *items, size_t count, size_t rows)
{
    struct sample sample;
    cr_assert(sample_make((struct measures){items, count}, NULL, rows, &arena, &sample, &err));
    return sample;
}

static struct mgm fitted(const struct sample *sample, double numbers, double mixed,
                         double categories)
{
    struct mgm mgm;
    cr_assert(mgm_open(&mgm, sample, &arena, &err));
    cr_assert(mgm_fit(&mgm, (double[]){numbers, mixed, categories}, 1e-8, &err));
    return mgm;
}

/* The correlation is 0.5. With s = 0.5 - penalty / 2, the weight between two numbers is
 * s / (1 - s^2), and that between two balanced booleans is atanh(s). */
Test(mgm, a_lone_pair_has_the_weight_worked_out_by_hand)
{
    const double x[] = {0, 0, 0, 0, 1, 1, 1, 1}, y[] = {0, 0, 0, 1, 0, 1, 1, 1};
    const struct sample numbers = sample_of((struct measure[]){{x}, {y}}, 2, 8);
    const struct sample booleans = sample_of((struct measure[]){{x, true}, {y, true}}, 2, 8);
    struct mgm mgm = fitted(&numbers, 0.2, 9, 9);
    cr_expect_float_eq(mgm_strength(&mgm, 0, 1), 0.4 / (1 - 0.16), 1e-6);
    mgm = fitted(&booleans, 9, 9, 0.2);
    cr_expect_float_eq(mgm_strength(&mgm, 0, 1), atanh(0.4), 1e-6);
    mgm = fitted(&numbers, 1.001, 0.01, 0.01);
    cr_expect_eq(mgm_strength(&mgm, 0, 1), 0);
}

/* Straight from the conditional distributions, a row at a time. */
static double conditional_loss(const struct mgm *mgm, const struct sampled *own)
{
    const struct sample *sample = mgm->sample;
    double loss = 0, squares = 0, products = 0;
    for (size_t row = 0; row < ROWS; row++) {
        double pull[2] = {0}, total = 0;
        for (size_t f = 0; f < own->width; f++)
            for (size_t j = 0; j < sample->width; j++)
                pull[f] += mgm->weights[(own->first + f) * sample->width + j] *
                           (j == own->first + f ? 1 : sample_feature(sample, j)[row]);
        for (size_t k = 0; k < own->classes; k++) {
            double logit = 0;
            for (size_t f = 0; f < own->width; f++)
                logit += own->codes[k * own->width + f] * pull[f];
            total += exp(logit);
            loss -= own->values[row] == (double)k ? logit / ROWS : 0;
        }
        loss += own->classes ? log(total) / ROWS : 0;
        squares += pull[0] * pull[0] / ROWS;
        products += pull[0] * sample_feature(sample, own->first)[row] / ROWS;
    }
    double least = INFINITY;
    for (int step = 5000; step < 30000; step++) {
        const double precision = step / 1e4;
        least = fmin(least, (precision - 2 * products + squares / precision - log(precision)) / 2);
    }
    return own->classes ? loss : least;
}

static double objective(const struct mgm *mgm, const double *penalties)
{
    double sum = 0;
    for (size_t a = 0; a < VARIABLES; a++) {
        sum += conditional_loss(mgm, &mgm->sample->variables[a]);
        for (size_t b = 0; b < a; b++)
            sum += penalties[measures[a].categorical + measures[b].categorical] *
                   mgm_strength(mgm, a, b);
    }
    return sum;
}

Test(mgm, no_small_change_of_a_weight_improves_the_fit)
{
    const double penalties[] = {0.3, 0.25, 0.1};
    const struct sample sample = sample_of(measures, VARIABLES, ROWS);
    const struct mgm mgm = fitted(&sample, penalties[0], penalties[1], penalties[2]);
    const double best = objective(&mgm, penalties);
    for (size_t a = 0; a < VARIABLES; a++) {
        for (size_t b = 0; b < a + measures[a].categorical; b++) {
            const size_t i = sample.variables[a].first + sample.variables[a].width - 1;
            const size_t j = a == b ? i : sample.variables[b].first;
            double *weight = &mgm.weights[i * sample.width + j];
            const double found = *weight;
            for (int sign = -1; sign <= 1; sign += 2) {
                mgm.weights[j * sample.width + i] = *weight = found + 0.002 * sign;
                cr_expect_gt(objective(&mgm, penalties), best, "%zu and %zu", a, b);
            }
            mgm.weights[j * sample.width + i] = *weight = found;
        }
    }
    cr_expect_gt(mgm_strength(&mgm, SPICULATED, TYPE), 0);
    cr_expect_eq(mgm_strength(&mgm, NOISE, SIZE), 0);
}

/* Twice the log of the likelihood ratio for adding TYPE, as two indicators, to SIZE. */
static double ratio_for_type(enum fit_family family, size_t response, size_t rows)
{
    double second[ROWS], third[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        second[i] = cells[TYPE][i] == 1;
        third[i] = cells[TYPE][i] == 2;
    }
    struct fit_problem problem = {{rows, 1, (const double *[]){cells[SIZE], second, third}},
                                  {family, cells[response]}};
    struct fit without, with;
    cr_assert(fit_model(&problem, &arena, &without, &err));
    problem.design.columns = 3;
    cr_assert(fit_model(&problem, &arena, &with, &err));
    return 2 * (with.log_likelihood - without.log_likelihood);
}

static void expect_likelihood_ratios(size_t known_rows)
{
    const struct sample sample = sample_of(measures, VARIABLES, ROWS);
    const double rows = (double)known_rows;
    const double f = expm1(ratio_for_type(FIT_LINEAR, VESSELS, known_rows) / rows) * (rows - 4) / 2;
    const double chi_square = ratio_for_type(FIT_LOGISTIC, SPICULATED, known_rows);
    struct independence tests;
    cr_assert(independence_open(&tests, &sample, &arena, &err));
    cr_expect_float_eq(independence_p(&tests, TYPE, VESSELS, (size_t[]){SIZE}, 1),
                       f_upper(f, 2, rows - 4), 1e-9);
    cr_expect_float_eq(log(independence_p(&tests, TYPE, SPICULATED, (size_t[]){SIZE}, 1)),
                       -chi_square / 2, 1e-6);
    cr_assert(independence_close(&tests, &err));
}

Test(mgm, a_test_is_the_likelihood_ratio_of_two_regressions)
{
    expect_likelihood_ratios(ROWS);
}

Test(mgm, a_test_leaves_out_the_rows_that_lack_one_of_its_variables)
{
    for (size_t i = 150; i < ROWS; i++)
        cells[SIZE][i] = NAN;
    expect_likelihood_ratios(150);
}
