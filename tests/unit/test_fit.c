#include "core/stats/cholesky.h"
#include "core/stats/fit.h"
#include "core/stats/random.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 300 };
enum { AGE, MARKER, SMOKER, NOISE, SHIFT, SIZE, CANCER, TYPE, MONTHS, DIED, SPARE, COLUMNS };

static double cohort[COLUMNS][ROWS];
static const double *columns[] = {cohort[AGE], cohort[MARKER], cohort[SMOKER], cohort[NOISE],
                                  cohort[SPARE]};
static const char *const names[] = {"age", "marker", "smoker", "noise", "spare"};
static const char *const families[] = {"linear", "logistic", "multinomial", "cox", "weibull"};
static json_t *expected;
static struct arena arena = {.budget = ARENA_UNLIMITED};
static struct error err;

static void load(void)
{
    FILE *file = fopen("tests/fixtures/fits/cohort.csv", "r");
    char line[200];
    cr_assert(file && fgets(line, sizeof line, file));
    for (size_t i = 0; i < ROWS; i++) {
        char *at = fgets(line, sizeof line, file);
        for (size_t j = 0; j < SPARE; j++, at++)
            cohort[j][i] = strtod(at, &at);
    }
    fclose(file);
    expected = json_load_file("tests/fixtures/fits/expected.json", 0, NULL);
}

static void unload(void)
{
    json_decref(expected);
    arena_close(&arena);
}

TestSuite(fit, .init = load, .fini = unload);

static struct fit_problem problem_for(enum fit_family family, size_t predictors)
{
    static const size_t outcomes[] = {SIZE, CANCER, TYPE, DIED, DIED};
    return (struct fit_problem){{ROWS, predictors, columns, names},
                                {family, cohort[outcomes[family]], cohort[MONTHS], 3}};
}

static struct fit fitted(const struct fit_problem *problem)
{
    struct fit fit;
    cr_assert(fit_model(problem, &arena, &fit, &err), "%s", err.detail);
    return fit;
}

static void expect_refusal(const struct fit_problem *problem, const char *words)
{
    struct fit fit;
    const char *family = families[problem->response.family];
    cr_assert_not(fit_model(problem, &arena, &fit, &err), "%s: %s", family, words);
    cr_expect(strstr(err.detail, words), "%s: %s", family, err.detail);
}

static double item(const json_t *object, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

static void expect_as_in_r(const struct fit *fit, const char *group)
{
    const char *family = families[fit->family];
    const json_t *r = json_object_get(json_object_get(expected, group), family);
    cr_assert_eq(fit->size, json_array_size(json_object_get(r, "coefficients")));
    cr_expect_float_eq(fit->log_likelihood, json_number_value(json_object_get(r, "log_likelihood")),
                       1e-8, "%s", family);
    for (size_t i = 0; i < fit->size; i++) {
        const double error = fit_standard_error(fit, i);
        cr_expect_float_eq(fit->coefficients[i], item(r, "coefficients", i), 1e-6 * error, "%s %zu",
                           family, i);
        for (size_t j = 0; j < fit->size; j++)
            cr_expect_float_eq(fit->covariance[i * fit->size + j],
                               item(r, "covariance", i * fit->size + j),
                               1e-6 * error * fit_standard_error(fit, j), "%s", family);
    }
}

Test(fit, agrees_with_r)
{
    for (enum fit_family family = 0; family < COUNT_OF(families); family++) {
        struct fit_problem problem = problem_for(family, 4);
        struct fit fit = fitted(&problem);
        expect_as_in_r(&fit, "plain");
        if (family == FIT_MULTINOMIAL)
            continue;
        problem.offset = cohort[SHIFT];
        fit = fitted(&problem);
        expect_as_in_r(&fit, "offset");
    }
}

Test(fit, reaches_the_same_answer_from_any_start)
{
    for (enum fit_family family = 0; family < COUNT_OF(families); family++) {
        struct fit_problem problem = problem_for(family, 4);
        const struct fit cold = fitted(&problem);
        problem.start = cold.coefficients;
        for (int round = 0; round < 4; round++) {
            const struct fit warm = fitted(&problem);
            expect_as_in_r(&warm, "plain");
            for (size_t i = 0; i < cold.size; i++)
                cold.coefficients[i] *= -7;
        }
    }
}

Test(fit, takes_rows_in_any_order_and_twice)
{
    size_t rows[2 * ROWS];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = i * 7 % ROWS;
    for (enum fit_family family = 0; family < COUNT_OF(families); family++) {
        struct fit_problem problem = problem_for(family, 4);
        problem.rows = rows;
        problem.row_count = ROWS;
        const struct fit once = fitted(&problem);
        expect_as_in_r(&once, "plain");
        problem.row_count = COUNT_OF(rows);
        if (family != FIT_COX)
            cr_expect_float_eq(fitted(&problem).log_likelihood, 2 * once.log_likelihood, 1e-8);
    }
}

Test(fit, gives_survival_as_survfit_does)
{
    const struct fit_problem problem = problem_for(FIT_COX, 4);
    const struct fit fit = fitted(&problem);
    struct baseline baseline;
    cr_assert(fit_baseline(&problem, &fit, &arena, &baseline, &err));
    double linear;
    fit_predict(&fit, 0, &problem.design, NULL, 1, &linear);
    const json_t *r = json_object_get(expected, "first_row_survival");
    for (size_t i = 0; i < 3; i++)
        cr_expect_float_eq(
            exp(-baseline_hazard(&baseline, item(r, "months", i)) * exp(linear - baseline.centre)),
            item(r, "survival", i), 1e-9);
}

Test(fit, names_a_constant_or_collinear_column_unless_lenient)
{
    for (enum fit_family family = 0; family < COUNT_OF(families); family++) {
        for (int collinear = 0; collinear < 2; collinear++) {
            for (size_t i = 0; i < ROWS; i++)
                cohort[SPARE][i] = 0.1 + collinear * (cohort[AGE][i] / 3 - cohort[NOISE][i]);
            struct fit_problem problem = problem_for(family, 5), without = problem_for(family, 4);
            expect_refusal(&problem, collinear ? "'spare' is collinear" : "'spare' has the same");
            problem.lenient = true;
            const struct fit fit = fitted(&problem), smaller = fitted(&without);
            cr_expect_eq(fit.rank, smaller.rank);
            cr_expect_float_eq(fit.log_likelihood, smaller.log_likelihood, 1e-8);
            cr_expect_eq(fit.coefficients[fit_index(&fit, 0, 4)], 0);
        }
    }
}

Test(fit, names_a_column_that_separates_even_a_few_rows)
{
    for (enum fit_family family = FIT_LOGISTIC; family < COUNT_OF(families); family++) {
        struct fit_problem problem = problem_for(family, 5);
        for (size_t few = 20; few <= ROWS; few += ROWS - 20) {
            for (size_t i = 0; i < ROWS; i++)
                cohort[SPARE][i] = i < few && problem.response.values[i] == 0;
            problem.lenient = false;
            expect_refusal(&problem, "'spare' separates");
            problem.lenient = true;
            cr_expect(fitted(&problem).separated);
        }
    }
}

/* At the maximum, the residuals are orthogonal to every column. */
Test(fit, solves_the_score_equations_of_a_wide_model_or_names_what_separates)
{
    enum { WIDTH = 50 };
    static double values[WIDTH][ROWS];
    const double *wide[WIDTH];
    const char *labels[WIDTH];
    struct random random = random_stream(1, 0);
    for (size_t j = 0; j < WIDTH; j++) {
        wide[j] = values[j];
        labels[j] = j ? "noise" : "first";
        for (size_t i = 0; i < ROWS; i++)
            values[j][i] = random_normal(&random) + cohort[SMOKER][i];
    }
    struct fit_problem problem = problem_for(FIT_LOGISTIC, 0);
    problem.design = (struct design){ROWS, WIDTH, wide, labels};
    const struct fit fit = fitted(&problem);
    double linear[ROWS];
    fit_predict(&fit, 0, &problem.design, NULL, ROWS, linear);
    for (size_t j = 0; j < WIDTH; j++) {
        double score = 0;
        for (size_t i = 0; i < ROWS; i++)
            score += values[j][i] * (cohort[CANCER][i] - 1 / (1 + exp(-linear[i])));
        cr_expect_float_eq(score, 0, 1e-9);
    }
    for (size_t i = 0; i < ROWS; i++)
        values[0][i] = i < 20 && cohort[CANCER][i] == 0;
    expect_refusal(&problem, "'first' separates");
}

Test(fit, does_not_take_an_outlier_for_separation)
{
    memcpy(cohort[SPARE], cohort[SHIFT], sizeof cohort[SPARE]);
    cohort[SPARE][0] = 99999;
    for (enum fit_family family = 0; family < COUNT_OF(families); family++) {
        const struct fit_problem problem = problem_for(family, 5);
        cr_expect_not(fitted(&problem).separated);
    }
}

Test(fit, fits_no_predictors)
{
    double cases = 0;
    for (size_t i = 0; i < ROWS; i++)
        cases += cohort[CANCER][i];
    struct fit_problem problem = problem_for(FIT_LOGISTIC, 0);
    cr_expect_float_eq(fitted(&problem).coefficients[0], log(cases / (ROWS - cases)), 1e-12);
    problem = (struct fit_problem){{3}, {FIT_COX, (double[]){1, 1, 0}, (double[]){1, 2, 3}}};
    cr_expect_float_eq(fitted(&problem).log_likelihood, -log(3 * 2), 1e-12);
}

Test(fit, refuses_outcomes_that_teach_nothing)
{
    struct fit_problem problem = problem_for(FIT_COX, 4);
    problem.response.values = cohort[SPARE];
    expect_refusal(&problem, "no events");
    problem.response.family = FIT_LOGISTIC;
    expect_refusal(&problem, "no row has outcome 1");
    cohort[MONTHS][5] = 0;
    problem = problem_for(FIT_WEIBULL, 4);
    expect_refusal(&problem, "above zero");
    cohort[NOISE][9] = NAN;
    expect_refusal(&problem, "'noise' has a value that is missing");
}

Test(cholesky, inverts_a_matrix_worked_by_hand)
{
    double matrix[] = {2, 0, 0, -1, 2, 0, 0, -1, 2}, inverse[9];
    const double quarters[] = {3, 2, 1, 2, 4, 2, 1, 2, 3};
    cr_assert_eq(cholesky_factor(matrix, 3), 3);
    cholesky_invert(matrix, 3, inverse);
    for (size_t i = 0; i < 9; i++)
        cr_expect_float_eq(inverse[i], quarters[i] / 4, 1e-15);
}
